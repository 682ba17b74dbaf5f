"""From the expression as read to the problem that is fitted, with the reason for all that is left out."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from txinfer.core.arrays import Flags, Floats
from txinfer.core.errors import InputError, listing
from txinfer.pseudotime.inputs.expression import Expression, refuse_negative
from txinfer.pseudotime.inputs.panel import on_unit_time
from txinfer.pseudotime.markers import Marker
from txinfer.pseudotime.model.fit import Problem
from txinfer.pseudotime.model.priors import build_model
from txinfer.pseudotime.model.scaling import TRACE, Scaling, detection_limits, learn_scaling
from txinfer.pseudotime.settings import FitSettings

FEWEST_CELLS = 10
FEWEST_DETECTED = 3
UNMEASURED = "no marker was measured"


@dataclass(frozen=True)
class Prepared:
    problem: Problem
    scaling: Scaling
    expression: Expression
    """As it was read, with what is left out."""
    panel: list[Marker]
    left_out: dict[str, str]
    """Why each gene that is not fitted is not."""
    cells: Flags
    """Which are fitted."""
    span: tuple[float, float]
    """The first and last time, in the user's units."""

    def user_time(self, times: Floats) -> Floats:
        return self.span[0] + times * (self.span[1] - self.span[0])


def prepare(
    expression: Expression, panel: list[Marker], settings: FitSettings, times: Floats | None = None
) -> Prepared:
    panel = [
        dataclasses.replace(marker, gene=gene) for marker, gene in zip(panel, expression.genes, strict=True)
    ]
    cells = np.asarray(~np.isnan(expression.values).all(axis=0) & (times is None or ~np.isnan(times)))
    if cells.sum() < FEWEST_CELLS:
        cause = f"there are {cells.sum()} usable cells, and a fit needs {FEWEST_CELLS}"
        raise InputError(cause, file=expression.source, fix="Give more, or `place` these on another fit")
    values = expression.values[:, cells]
    if settings.published:
        refuse_negative(expression, "Ouija's model does not reach", "Leave out --preset published")
    left_out = {
        marker.gene: "not measured" if np.isnan(row).all() else "constant"
        for marker, row in zip(panel, values, strict=True)
        if np.isnan(row).all() or np.nanmin(row) == np.nanmax(row)
    }
    genes = np.array([marker.gene not in left_out for marker in panel])
    limits = np.full(len(panel), settings.detection_limit or 0.0)
    if settings.detection_limit is None and not settings.published and genes.any():
        limits[genes] = detection_limits(values[genes])
    for index in np.flatnonzero(genes & ((values > limits[:, np.newaxis]).sum(axis=1) < FEWEST_DETECTED)):
        genes[index], left_out[panel[index].gene] = False, f"detected in fewer than {FEWEST_DETECTED} cells"
    _require_genes(expression.source, int(genes.sum()), 2 if times is None else 1, left_out)
    cells[cells] = ~np.isnan(values[genes]).all(axis=0)
    values = expression.values[genes][:, cells]
    span = (0.0, 1.0) if times is None else (float(times[cells].min()), float(times[cells].max()))
    if times is not None and len(np.unique(times[cells])) < 3:
        raise InputError("The pseudotime has fewer than three different values", fix="Name another column")
    markers = on_unit_time([marker for marker in panel if marker.gene not in left_out], *span)
    scaling = learn_scaling(values, limits[genes], 0.0 if settings.published else TRACE)
    known = None if times is None else (times[cells] - span[0]) / (span[1] - span[0])
    problem = Problem(
        build_model(markers, settings.published, scaling), markers, scaling.apply(values), known
    )
    return Prepared(problem, scaling, expression, panel, left_out, cells, span)


def _require_genes(source: str, usable: int, needed: int, left_out: dict[str, str]) -> None:
    if usable < needed:
        reasons = f" ({listing(f'{gene}: {why}' for gene, why in left_out.items())})" if left_out else ""
        cause = f"{usable} of the markers can be used{reasons}, and at least {needed} must be"
        raise InputError(
            cause, file=source, fix="Name more genes that change in these cells, above their detection limit"
        )
