"""Two small simulated data sets with a sheet, and how well a fit recovers their times."""

from pathlib import Path

import pandas as pd

from txinfer.core.tables import write_table
from txinfer.core.work import working_in
from txinfer.pseudotime.results.files import Results
from txinfer.pseudotime.simulate import Simulation, simulate

SHEET, MARKERS = "samples.tsv", "markers.tsv"
DATA_SETS = {"rna_seq": "deep", "qpcr": "baseline"}


def prepare(outdir: Path, seed: int) -> dict[str, Simulation]:
    """Write a table for each data set, their common markers and the sheet."""
    simulations = {name: simulate(seed, 150, 6, 1, experiment) for name, experiment in DATA_SETS.items()}
    with working_in(outdir, []) as work:
        work.parameters["seed"] = seed
        for name, simulation in simulations.items():
            write_table(simulation.expression.reset_index(), work.folder / f"{name}.tsv")
        write_table(pd.DataFrame(simulation.markers)[["gene", "kind"]], work.folder / MARKERS)
        rows = [{"sample": name, "expression": f"{name}.tsv", "markers": MARKERS} for name in DATA_SETS]
        write_table(pd.DataFrame(rows), work.folder / SHEET)
    return simulations


def recovery(results: Results, truth: Simulation) -> tuple[float, float, float]:
    """Spearman's correlation with the true times, and how often cells' and genes' intervals hold theirs."""
    cells, genes = results.cells, results.genes.set_index("gene").loc[truth.expression.columns]
    assert cells is not None
    return (
        cells["pseudotime"].corr(pd.Series(truth.cell_times), method="spearman"),
        ((cells["lower"] <= truth.cell_times) & (truth.cell_times <= cells["upper"])).mean(),
        ((genes["time_lower"] <= truth.gene_times) & (truth.gene_times <= genes["time_upper"])).mean(),
    )
