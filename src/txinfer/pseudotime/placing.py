"""New cells on a saved fit. A cell's result does not depend on the others."""

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError
from txinfer.pseudotime.inputs.expression import Expression
from txinfer.pseudotime.model.cells import cell_times
from txinfer.pseudotime.model.checks import OK
from txinfer.pseudotime.preparation import UNMEASURED
from txinfer.pseudotime.results.store import SavedFit
from txinfer.pseudotime.results.tables import cells_table

_FAR = 2.0
_ENOUGH_TO_JUDGE = 30


def place_cells(fit: SavedFit, expression: Expression, mass: float, threads: int | None) -> pd.DataFrame:
    limit, unit = fit.scaling.limit[:, np.newaxis], fit.scaling.unit[:, np.newaxis]
    share = (expression.values - limit) / (unit * fit.highest[:, np.newaxis])
    # Only a gene with a fixed limit of zero shows by a low value that the scale is another.
    is_far = ((share > _FAR) | (share < 1 - _FAR) | ((limit == 0) & (share < 0))).any(axis=0)
    is_measured = ~np.isnan(expression.values).all(axis=0)
    placed = is_measured & ~is_far
    if not placed.any() or is_far.mean() > 0.5:
        raise InputError(
            f"of {len(placed):,} cells, {is_far.sum():,} lie far outside the fit's range of expression "
            f"and {(~is_measured).sum():,} have no measured marker",
            file=expression.source,
            fix="Normalise these cells as the fitted ones were",
        )
    if placed.sum() >= _ENOUGH_TO_JUDGE and np.nanmax(share[:, placed]) < 1.1 / _FAR:
        cause = f"no marker in any cell reaches {1.1 / _FAR:.0%} of its range in the fit"
        raise InputError(
            cause, file=expression.source, fix="Normalise and log these cells as the fitted ones were"
        )
    scaled = fit.scaling.apply(expression.values[:, placed])
    times = cell_times(fit.model, fit.draws, scaled, fit.bins, mass, None, threads)[0]
    reasons = [UNMEASURED, "far outside the fit's range of expression"]
    status = np.select([~is_measured, is_far], reasons, "approximate" if fit.approximate else OK)
    return cells_table(expression.cells, placed, times, fit.span, status)
