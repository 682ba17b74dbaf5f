"""A simulated cohort that is half arrays and half RNA-seq, and new RNA-seq samples to classify."""

from pathlib import Path

from txinfer.core.tables import write_matrix, write_table
from txinfer.core.work import working_in
from txinfer.platforms.simulate import Simulation, simulate

ARRAY, RNASEQ, NEW, LABELS = "array.tsv", "rnaseq.tsv", "new_samples.tsv", "labels.tsv"


def prepare(outdir: Path, seed: int) -> Simulation:
    truth = simulate(seed)
    with working_in(outdir, []) as work:
        work.parameters["seed"] = seed
        write_matrix(truth.array.iloc[:, :45], work.folder / ARRAY)
        write_matrix(truth.rnaseq.iloc[:, 45:90], work.folder / RNASEQ)
        write_matrix(truth.rnaseq.iloc[:, 90:], work.folder / NEW)
        write_table(truth.labels[:90], work.folder / LABELS)
    return truth
