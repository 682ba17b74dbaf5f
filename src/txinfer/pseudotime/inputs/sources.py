"""Choosing the reader for what the user gave."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError, listing
from txinfer.pseudotime.inputs.expression import Expression, on_log_scale
from txinfer.pseudotime.inputs.tables import from_frame, from_table
from txinfer.pseudotime.settings import InputSettings

if TYPE_CHECKING:
    from anndata import AnnData

Source: TypeAlias = "Path | pd.DataFrame | AnnData"


def is_annotated(source: Source) -> bool:
    return (
        source.suffix.lower() == ".h5ad" if isinstance(source, Path) else not isinstance(source, pd.DataFrame)
    )


def read_expression(source: Source, genes: Sequence[str], settings: InputSettings) -> Expression:
    return on_log_scale(_read(source, genes, settings.layer), settings.scale)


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
    given = _read(source, [column], None)
    times = pd.Series(given.values[0], given.cells).reindex(list(cells)).to_numpy()
    if np.isnan(times).all():
        raise InputError(
            f"'{column}' gives no time for cells such as {listing(cells[:3])}; "
            f"it names {listing(given.cells[:3])}",
            file=given.source,
            fix="Name the cells alike in both",
        )
    return times
