"""Choosing the reader for what the user gave."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError, listing
from txinfer.pseudotime.inputs.expression import Expression, on_log_scale, with_blanks
from txinfer.pseudotime.inputs.tables import from_frame, from_table
from txinfer.pseudotime.settings import InputSettings

if TYPE_CHECKING:
    from anndata import AnnData

Source: TypeAlias = "Path | pd.DataFrame | AnnData"

log = logging.getLogger(__name__)


def is_annotated(source: Source) -> bool:
    return (
        source.suffix.lower() == ".h5ad" if isinstance(source, Path) else not isinstance(source, pd.DataFrame)
    )


def read_expression(source: Source, genes: Sequence[str], settings: InputSettings) -> Expression:
    if not isinstance(source, Path | pd.DataFrame) and not hasattr(source, "obs_names"):
        raise TypeError("the expression must be a file's path, a data frame or an AnnData")
    return with_blanks(on_log_scale(_read(source, genes, settings.layer), settings.scale), settings.blanks)


def _read(source: Source, genes: Sequence[str], layer: str | None) -> Expression:
    if is_annotated(source):
        from txinfer.pseudotime.inputs import annotated  # anndata is slow to import

        if isinstance(source, Path):
            return annotated.from_h5ad(source, genes, layer)
        return annotated.from_anndata(source, genes, layer)
    if layer:
        raise InputError("A table has no layers", fix="Leave out --layer, or give an .h5ad file")
    return from_table(source, genes) if isinstance(source, Path) else from_frame(source, genes)


def read_times(source: Source, column: str, cells: Sequence[str]) -> Floats:
    """A column of numbers about these cells, with NaN for a cell that it does not give."""
    if is_annotated(source):
        from txinfer.pseudotime.inputs import annotated

        source = annotated.observations(source)
    if isinstance(source, pd.DataFrame):  # scanpy gives an infinite time to a cell that it cannot reach
        source = source.replace([np.inf, -np.inf], np.nan)
    given = _read(source, [column], None)
    named = set(given.cells)
    times = pd.Series(given.values[0], given.cells).reindex(list(cells)).to_numpy()
    if np.isnan(times).all():
        raise InputError(
            f"'{column}' gives no time for cells such as {listing(cells[:3])}; "
            f"it names {listing(given.cells[:3])}",
            file=given.source,
            fix="Name the cells alike in both",
        )
    if absent := [cell for cell in cells if cell not in named]:
        log.warning("%s lacks %d of the cells, such as %s.", given.source, len(absent), listing(absent[:3]))
    return times
