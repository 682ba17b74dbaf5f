"""The result files, and reading them back."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from pathlib import Path

import pandas as pd

from txinfer.core.tables import read_result

TPM, TAXA, SAMPLES = "tpm.tsv", "taxa.tsv", "sample_summary.tsv"
COVERAGE = "coverage.tsv"
PREDICTIONS, MARPRISM_CSV = "predictions.tsv", "trophicPredictions.csv"
CONSENSUS, REPLICATES = "consensus.tsv", "replicates.tsv"

_COUNTS = ["contigs", "core_genes", "core_genes_found", "samples", "predictions", "n_het", "n_mix", "n_phot"]
_NUMBERS = ["coverage", "p_het", "p_mix", "p_phot", "support", "reads", "reads_in_protist_species"]


@dataclass(frozen=True)
class Results:
    """A folder's tables, as docs/trophic-output.md describes them. One that is not there is None."""

    predictions: pd.DataFrame | None
    consensus: pd.DataFrame | None
    replicates: pd.DataFrame | None
    coverage: pd.DataFrame | None
    taxa: pd.DataFrame | None
    sample_summary: pd.DataFrame | None


def read_results(folder: Path | str, skip: Collection[str] = ()) -> Results:
    """Open the folder that a run wrote. `tpm.tsv` is left on disk, since it may be very large."""
    paths = (Path(folder, f"{field.name}.tsv") for field in fields(Results))
    return Results(*(read_file(path) if path.exists() and path.name not in skip else None for path in paths))


def read_file(path: Path) -> pd.DataFrame:
    types = dict.fromkeys(pd.read_csv(path, sep="\t", nrows=0).columns, "string")
    types |= dict.fromkeys(_NUMBERS, "double") | dict.fromkeys(_COUNTS, "int64") | {"kept": "bool"}
    frame = read_result(path, types | ({"species": "int64"} if path.name == SAMPLES else {}))
    for column in frame.columns.intersection(["prediction", "consensus"]):
        frame[column] = frame[column].where(frame[column] != "NA")
    return frame
