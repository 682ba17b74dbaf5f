"""What `txinfer trophic predict` and `tpm` cost on tables the size of a real study."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from timing import TXINFER, check, finish, median_runs, run_once

from txinfer import trophic

PFAMS, FEATURES, CORE_GENES, TRAINING_ROWS = 7792, 183, 605, 387
SPECIES = 450
NOTEBOOK_OVER_BASELINE = 1.25  # timed by hand on the same files; the notebook copies its table several times


def write(path: Path, columns: dict, header: bool = True, delimiter: str = "\t") -> None:
    options = pyarrow.csv.WriteOptions(
        include_header=header, delimiter=delimiter, quoting_style="none", quoting_header="none"
    )
    pyarrow.csv.write_csv(pa.table(columns), path, options)


def simulated_tpm(rng: np.random.Generator, modes: np.ndarray) -> np.ndarray:
    """As in MarPRISM's example, 29% of the values are above zero. The first Pfams vary with the mode."""
    effects = np.random.default_rng(1).normal(0, 0.5, (3, PFAMS)) * (np.arange(PFAMS) < FEATURES)
    seen = np.where(np.arange(PFAMS) < FEATURES + CORE_GENES, 0.85, 0.227)
    values = rng.lognormal(effects[modes], 1.5) * (rng.random((len(modes), PFAMS)) < seen)
    return 7e5 * values / values.sum(axis=1, keepdims=True)


def pfam_names() -> list[str]:
    return [f"PF{number + 1:05d}" for number in range(PFAMS)]


def baseline_prediction(folder: Path) -> None:
    """MarPRISM's recipe with pandas, scikit-learn and XGBoost: read all, filter, scale, train and predict."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler
    from xgboost import XGBClassifier

    training, table = (pd.read_csv(folder / name, index_col=0) for name in ("training.csv", "table.csv"))
    features, core = ((folder / name).read_text().split() for name in ("features.txt", "core.txt"))
    table = table[(table[core] > 0).mean(axis=1) >= 0.7]
    model = make_pipeline(MinMaxScaler(), XGBClassifier(n_estimators=1000, max_depth=3, learning_rate=0.1))
    model.fit(training[features], pd.factorize(training["Trophic mode"], sort=True)[0])
    pd.Series(model.predict(table[features]), table.index).to_csv(folder / "baseline.csv")


def predict(folder: Path, rows: int) -> list[bool]:
    rng, names = np.random.default_rng(0), pfam_names()
    for name, count in (("training.csv", TRAINING_ROWS), ("table.csv", rows)):
        modes = rng.choice(3, count, p=[0.11, 0.22, 0.67])
        labels = {"Trophic mode": np.array(["Het", "Mix", "Phot"])[modes]} if name == "training.csv" else {}
        values = dict(zip(names, simulated_tpm(rng, modes).T, strict=True))
        write(folder / name, {"sample": [f"row{n}" for n in range(count)], **labels, **values}, delimiter=",")
    (folder / "features.txt").write_text("\n".join(names[:FEATURES]))
    (folder / "core.txt").write_text("\n".join(names[FEATURES : FEATURES + CORE_GENES]))
    trophic.train(
        folder / "training.csv",
        folder / "model",
        features=folder / "features.txt",
        core_genes=folder / "core.txt",
    )
    baseline, ours = median_runs(
        [sys.executable, __file__, "baseline", "--folder", folder],
        [
            *TXINFER,
            "trophic",
            "predict",
            folder / "table.csv",
            "--model",
            folder / "model",
            "-o",
            folder / "out",
        ],
    )
    print(f"{(folder / 'table.csv').stat().st_size / 1e6:.0f} MB\nbaseline: {baseline}\ntxinfer: {ours}")
    return [
        check("speed over the notebook, CPU", NOTEBOOK_OVER_BASELINE * baseline.cpu / ours.cpu, lowest=5),
        check("peak memory, MB", ours.megabytes, highest=500),
    ]


def write_contigs(folder: Path, contigs: int, samples: int) -> None:
    """Half of the proteins have a protist species, and a third a Pfam."""
    rng = np.random.default_rng(0)

    def text(values: np.ndarray) -> pa.Array:
        return pa.array(values).cast(pa.string())

    names = pc.binary_join_element_wise(
        "G1PA_S02C1_3um_TRINITY_DN", text(rng.permutation(contigs)), "_c0_g1_i1", ""
    )
    proteins = pc.binary_join_element_wise(names, text(rng.integers(1, 7, contigs)), "_")
    nodes = [(1, 1, "no rank", "root"), (2759, 1, "domain", "Eukaryota")]
    nodes += [(3000 + n, 2759, "species", f"Species {n}") for n in range(SPECIES)]
    pd.DataFrame(nodes, columns=["tax_id", "parent_id", "rank", "tax_name"]).to_csv(
        folder / "taxa.csv", index=False
    )
    taxids = np.where(
        rng.random(contigs) < 0.5, 3000 + rng.integers(0, SPECIES, contigs), rng.choice([0, 2759], contigs)
    )
    write(folder / "lca.tsv", {"id": proteins, "taxid": taxids, "e": np.full(contigs, 1e-20)}, header=False)
    hit = rng.choice(contigs, contigs // 2)
    accessions = pa.array(pfam_names()).take(rng.integers(0, PFAMS, len(hit)))
    fields = [proteins.take(hit), "- family", accessions, "1e-20", text(rng.integers(30, 900, len(hit)))]
    write(
        folder / "hits.tbl",
        {"line": pc.binary_join_element_wise(*fields, "0.1 1e-20 50.0 0.1 1.0 1 0 0 1 1 1 1 -", " ")},
        header=False,
    )
    lengths = rng.integers(300, 3000, contigs)
    for sample in range(samples):
        counts = (rng.lognormal(1, 2, contigs) * (rng.random(contigs) < 0.4)).round(4)
        (folder / f"counts/S{sample}").mkdir(parents=True)
        columns = {
            "target_id": names,
            "length": lengths,
            "eff_length": lengths - 180.25,
            "est_counts": counts,
            "tpm": counts,
        }
        write(folder / f"counts/S{sample}/abundance.tsv", columns)


def tpm(folder: Path, contigs: int, samples: int) -> list[bool]:
    write_contigs(folder, contigs, samples)
    inputs = [
        "--lca",
        folder / "lca.tsv",
        "--pfam-hits",
        folder / "hits.tbl",
        "--taxonomy",
        folder / "taxa.csv",
    ]
    cost = run_once([*TXINFER, "trophic", "tpm", folder / "counts", *inputs, "-o", folder / "out"])
    print(f"{contigs:,} contigs, {samples} samples: {cost}")
    return [check("peak memory, MB", cost.megabytes, highest=4000)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["predict", "tpm", "baseline"])
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--contigs", type=int, default=10_000_000)
    parser.add_argument("--samples", type=int, default=20)
    parser.add_argument("--folder", type=Path, help="keep the simulated files here")
    arguments = parser.parse_args()
    if arguments.part == "baseline":
        baseline_prediction(arguments.folder)
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(exist_ok=True)
        met = (
            predict(folder, arguments.rows)
            if arguments.part == "predict"
            else tpm(folder, arguments.contigs, arguments.samples)
        )
    finish(*met)


if __name__ == "__main__":
    main()
