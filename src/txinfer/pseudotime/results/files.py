"""The results, as Python holds them and as a folder does."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.report import REPORT
from txinfer.core.tables import write_table
from txinfer.pseudotime.results.store import SAVED_FIT

ANNOTATED, PLOTS = "annotated.h5ad", "plots"


@dataclass(frozen=True)
class Results:
    """Each table is the file of its name; `draws` and `consistency` are the arrays of an `.npz` file."""

    genes: pd.DataFrame
    gene_order: pd.DataFrame
    curves: pd.DataFrame
    predicted: pd.DataFrame
    diagnostics: pd.DataFrame
    draws: dict[str, Any]
    cells: pd.DataFrame | None = None
    consistency: dict[str, Any] | None = None
    """Both are None if the pseudotime was given."""


ALL_FILES = [
    *(f"{each.name}.{'npz' if each.name in ('draws', 'consistency') else 'tsv'}" for each in fields(Results)),
    SAVED_FIT,
    REPORT,
]


def write_rounded(table: pd.DataFrame, target: Path) -> None:
    write_table(table.round(5), target)


def write_results(folder: Path, results: Results) -> None:
    for name, content in vars(results).items():
        if isinstance(content, pd.DataFrame):
            write_rounded(content, folder / f"{name}.tsv")
        elif content is not None:
            np.savez(folder / f"{name}.npz", **content)
