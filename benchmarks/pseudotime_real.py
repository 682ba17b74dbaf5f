"""Pseudotime against capture time, on four real panels and on random others from the same cells.

python benchmarks/pseudotime_real.py DATA_FOLDER
"""

import logging
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from timing import check, finish

from txinfer import pseudotime

FOLDER = Path(sys.argv[1]) / "pseudotime"
SEEDS = range(10)
PANELS = {
    "trapnell2014_myoblast": ("MYOG,MEF2C,MYH3", "CDK1,ID1", ""),
    "chu2016_endoderm": ("EOMES,GATA4,PRDM1", "POU5F1,NANOG,SOX2", "CDX1,MSX2"),
    "guo2010_embryo": ("Cdx2,Gata3,Krt8,Id2,DppaI,Tspan8", "Sox2,Nanog", ""),
    "kouno2013_thp1": ("MAFB,EGR2,PPARG,PPARD,PRDM1", "MYB,UHRF1,IRF8", ""),
}


def cells_of(name: str, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """The genes and the true time, shuffled, since the files are sorted by time."""
    table = pd.read_csv(FOLDER / f"{name}.csv", index_col=0).sample(frac=1, random_state=seed)
    if "lineage" in table:
        table = table[~table.pop("lineage").isin(["ICM", "EPI", "PE"])]
    return table.iloc[:, 1:].drop(columns="monocle_state", errors="ignore"), table.iloc[:, 0]


def spearman(results: pseudotime.Results, truth: pd.Series) -> float:
    return results.cells.set_index("cell")["pseudotime"].corr(truth, method="spearman")


def other_panel(name: str, seed: int) -> tuple[float, float]:
    """Ours and the signed sum of z-scores, on six genes that are not in the panel and do follow time."""
    table, truth = cells_of(name, seed)
    trends = table.drop(columns=",".join(PANELS[name]).split(","), errors="ignore").corrwith(
        truth, method="spearman"
    )
    signs = np.sign(trends[trends.abs() > 0.15].sample(frac=1, random_state=seed)[:6])
    genes = table[signs.index]
    results = pseudotime.fit(genes, up=signs.index[signs > 0], down=signs.index[signs < 0], engine="laplace")
    return spearman(results, truth), ((genes - genes.mean()) / genes.std() @ signs).corr(
        truth, method="spearman"
    )


logging.disable(logging.WARNING)
peers = pd.read_csv(FOLDER / "spearman_reference.csv", index_col=0)
peers = peers[["pc1", "dpt", "signed_z_sum", "ouija_model_default"]].max(axis=1)
met, means = [], []
for name, (up, down, transient) in PANELS.items():
    runs = []
    for seed in SEEDS:
        table, truth = cells_of(name, seed)
        results = pseudotime.fit(table, up=up, down=down, transient=transient, seed=seed)
        runs.append((spearman(results, truth), results.diagnostics["r_hat"].max()))
    correlations, r_hats = np.array(runs).T
    means.append(correlations.mean())
    met.append(check(f"{name}: lowest Spearman", correlations.min(), lowest=peers[name] - 0.03))
    met.append(check(f"{name}: highest R-hat, less 1", r_hats.max() - 1, highest=0.01))
    ours, summed = np.array([other_panel(name, seed) for seed in SEEDS]).T
    print(
        f"{name}: mean {means[-1]:.3f}; other panels {ours.mean():.3f}, z-scores {summed.mean():.3f}",
        flush=True,
    )
finish(*met, check("mean Spearman", np.mean(means), lowest=0.70))
