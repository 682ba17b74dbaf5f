"""Expression in the model's units: the height above a gene's detection limit, whose mean there is 1."""

from typing import NamedTuple

import numpy as np

from txinfer.core.arrays import Floats

TRACE = 0.3
"""Stray reads leave a silent gene a little above zero. If their sizes counted, they would order the cells."""

_LEAST_NOISE = 0.02
_COMMON_TIES = 0.1


class Scaling(NamedTuple):
    """The arrays have one value for each gene."""

    limit: Floats
    unit: Floats
    least_noise: Floats
    """Keeps the model from fitting repeated values, such as the logarithms of small counts, exactly."""
    trace: float

    def apply(self, expression: Floats) -> Floats:
        scaled = (expression - self.limit[:, np.newaxis]) / self.unit[:, np.newaxis]
        return np.where(scaled <= self.trace, 0, scaled)


def detection_limits(expression: Floats) -> Floats:
    """Each gene's lowest value; or, if normalising has moved the limit from cell to cell, its high end.

    Such a limit, as in qPCR relative to a reference gene, shows as genes that tie for a cell's lowest value,
    which differs between cells. Ties for the highest value tell how many come from rounding.
    """
    lowest, floors = np.nanmin(expression, axis=1), np.nanmin(expression, axis=0)
    tied = (expression == floors).sum(axis=0) > 1
    by_chance = (expression == np.nanmax(expression, axis=0)).sum(axis=0) > 1
    is_fixed = (floors == floors.min()).sum() > max(2, 0.01 * len(floors))
    if is_fixed or tied.mean() < max(_COMMON_TIES, 3 * by_chance.mean()):
        return lowest
    return np.maximum(lowest, np.quantile(floors[tied], 0.99))


def learn_scaling(expression: Floats, limits: Floats, trace: float) -> Scaling:
    detected = [row[row > limit] - limit for row, limit in zip(expression, limits, strict=True)]
    unit = np.array([values.mean() for values in detected])
    steps = np.array([_usual_step(values) for values in detected])
    return Scaling(limits, unit, np.maximum(steps / unit / 2, _LEAST_NOISE), trace)


def _usual_step(values: Floats) -> float:
    """How far a typical value lies above the next lower one."""
    distinct, counts = np.unique(values, return_counts=True)
    gaps = np.diff(distinct, prepend=0)
    return float(np.median(np.repeat(gaps, counts)))
