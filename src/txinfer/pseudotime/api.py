"""The Python interface. Each function takes its command's long options, with `_` for `-`.

Expression may be a file, a data frame or an AnnData. Files are written only with `outdir`.
"""

from pathlib import Path
from typing import Any

import pandas as pd

from txinfer.core.settings import Where, as_path, from_keywords
from txinfer.pseudotime import steps
from txinfer.pseudotime.inputs.sources import is_annotated
from txinfer.pseudotime.results.files import Results as Results
from txinfer.pseudotime.settings import FitSettings, InputSettings, OutputSettings, PanelSettings

_FITTING = PanelSettings, InputSettings, FitSettings, OutputSettings


def fit(source: Any, outdir: Where | None = None, *, threads: int | None = None, **options: Any) -> Any:
    """Order the cells. Returns `Results`; or, for an AnnData, a copy with them in `obs` and `uns`."""
    source = as_path(source)
    results = steps.fit(source, as_path(outdir), from_keywords(options, *_FITTING), threads)
    return _annotated(source, results.cells, results.genes) if _is_anndata(source) else results


def timings(
    source: Any,
    outdir: Where | None = None,
    *,
    pseudotime: str | pd.Series,
    times: Any = None,
    threads: int | None = None,
    **options: Any,
) -> Results:
    """When genes switch or peak, on the time in the column `pseudotime` of `times`, or else of `source`.

    Returns `Results`, for an AnnData too.
    """
    if isinstance(pseudotime, pd.Series):
        times, pseudotime = pseudotime.to_frame("pseudotime"), "pseudotime"
    if not isinstance(pseudotime, str):
        raise TypeError("pseudotime must be a column's name, or a series indexed by cell")
    known = as_path(source if times is None else times), pseudotime
    return steps.fit(as_path(source), as_path(outdir), from_keywords(options, *_FITTING), threads, known)


def place(
    fit: Where, source: Any, outdir: Where | None = None, *, threads: int | None = None, **options: Any
) -> Any:
    """New cells on the fit in a folder. Returns their table; or, for an AnnData, a copy with it in `obs`."""
    source = as_path(source)
    settings = from_keywords(options, InputSettings, OutputSettings)
    cells = steps.place(Path(fit), source, as_path(outdir), settings, threads)
    return _annotated(source, cells, None) if _is_anndata(source) else cells


def _is_anndata(source: Any) -> bool:
    return not isinstance(source, Path) and is_annotated(source)


def _annotated(source: Any, cells: Any, genes: pd.DataFrame | None) -> Any:
    from txinfer.pseudotime.inputs.annotated import annotated_copy

    return annotated_copy(source, cells, genes)
