"""The log posterior of the gene parameters, and its gradient, in the sampler's free coordinates."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from txinfer.core.arrays import Floats, Ints
from txinfer.core.kernels import kernel
from txinfer.pseudotime.model.curves import POWER, curve_gradient, curves
from txinfer.pseudotime.model.likelihood import (
    Values,
    curve_slopes,
    factors,
    in_blocks,
    known_sums,
    marginal_sums,
)
from txinfer.pseudotime.model.priors import Model, constrain, log_prior, log_time_prior, pull_back

_KNOWN_TIME_STEPS = 250


class Grid(NamedTuple):
    times: Floats
    prior_roots: Floats
    """Each time's weight with its prior, as `likelihood` keeps terms."""


def gauss_grid(model: Model, nodes: int) -> Grid:
    """For integrating over time."""
    points, weights = np.polynomial.legendre.leggauss(nodes)
    return _grid(model, (points + 1) / 2, weights / 2)


def even_grid(model: Model, nodes: int) -> Grid:
    """For describing a cell's time: the middles of equal bins."""
    return _grid(model, (np.arange(nodes) + 0.5) / nodes, np.full(nodes, 1 / nodes))


def _grid(model: Model, times: Floats, weights: Floats) -> Grid:
    return Grid(times, (weights * np.exp(log_time_prior(model, times))) ** (-1 / POWER))


@kernel
def _log_posterior(
    free: Floats,
    published: bool,
    shapes: Ints,
    trace: float,
    least_variance: Floats,
    priors: Floats,
    times: Floats,
    prior_roots: Floats,
    blocks: Values,
    known_nodes: Ints,
) -> tuple[float, Floats]:
    """Takes plain arrays, because Numba is slow to recognise a named tuple that Python hands it."""
    model = Model(published, shapes, trace, least_variance, priors)
    values, slopes, log_jacobian, gradient = constrain(model, free)
    curve = curves(model, values, times)
    table, undetected_slopes = factors(model, curve)
    if len(known_nodes):
        likelihood, sums = known_sums(blocks[0], table, known_nodes)
    else:
        likelihood, sums = marginal_sums(blocks, table, prior_roots)
    by_value = curve_gradient(model, values, curve, curve_slopes(curve, sums, undetected_slopes))
    total = likelihood + log_prior(model, values, by_value) + log_jacobian
    pull_back(model, values, slopes, by_value, gradient)
    if not np.isfinite(total + gradient.sum()):
        return -np.inf, np.zeros_like(free)
    return total, gradient


@dataclass(frozen=True)
class Posterior:
    """Call it with free coordinates."""

    model: Model
    grid: Grid
    blocks: Values
    known_nodes: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def __call__(self, free: Floats) -> tuple[float, Floats]:
        return _log_posterior(free, *self.model, *self.grid, self.blocks, self.known_nodes)


def posterior(
    model: Model, expression: Floats, known_times: Floats | None, nodes: int, precision: type = np.float64
) -> Posterior:
    """Of `expression` [G, N]. Times that are not known are integrated out on so many `nodes`."""
    if known_times is None:
        return Posterior(model, gauss_grid(model, nodes), in_blocks(expression, precision))
    steps, known_nodes = np.unique(np.rint(known_times * _KNOWN_TIME_STEPS), return_inverse=True)
    grid = Grid(steps / _KNOWN_TIME_STEPS, np.ones_like(steps))
    return Posterior(model, grid, np.ascontiguousarray(expression.T[np.newaxis]), known_nodes)


def parameters_at(model: Model, free: Floats) -> Floats:
    """The parameters at each of many free coordinates [..., parameter]."""
    return np.apply_along_axis(lambda point: constrain(model, np.ascontiguousarray(point))[0], -1, free)
