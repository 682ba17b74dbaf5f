"""Finding the posterior's modes from several starts, each pointing the way that the markers do."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from txinfer.core.arrays import Floats
from txinfer.core.parallel import ordered_map
from txinfer.core.progress import track
from txinfer.pseudotime.markers import Marker
from txinfer.pseudotime.model import starts
from txinfer.pseudotime.model.cells import grid_weights
from txinfer.pseudotime.model.density import Posterior, parameters_at
from txinfer.pseudotime.model.folding import symmetric_root
from txinfer.pseudotime.model.priors import TIME, Model

SAME_MODE = 0.5
"""Log densities that differ by less are taken for one mode."""
MOST_MODES = 4

_STARTS_A_ROUND, _MOST_ROUNDS = 8, 6
_MOST_REFITS = 4


class Mode(NamedTuple):
    log_density: float
    free: Floats


def climb(density: Posterior, start: Floats, steps: Floats | None = None, tolerance: float = 0.02) -> Mode:
    """`steps` is a square root of the posterior's covariance, if one is known. `tolerance` is a slope."""

    def downhill(offset: Floats) -> tuple[float, Floats]:
        value, gradient = density(start + (offset if steps is None else steps @ offset))
        # The line search backs away from a large value, but gives up at an infinite one.
        return min(-value, 1e12), -(gradient if steps is None else gradient @ steps)

    options = {"maxiter": 600, "gtol": tolerance, "ftol": 1e-14, "maxcor": 20}
    found = minimize(downhill, np.zeros_like(start), jac=True, method="L-BFGS-B", options=options)
    return Mode(-found.fun, start + (found.x if steps is None else steps @ found.x))


def covariance_root(density: Posterior, free: Floats, threads: int | None) -> Floats:
    """A square root of the inverse Hessian, which comes from differences of the gradient."""
    step, here = 1e-5, density(free)[1]
    nearby = ordered_map(lambda offset: density(free + offset)[1], np.eye(len(free)) * step, threads)
    hessian = (here - np.array(list(track(nearby, "Measuring curvature", len(free))))) / step
    curvature, axes = np.linalg.eigh((hessian + hessian.T) / 2)
    # No prior is flatter than this, and away from the exact mode a curvature may be negative.
    return symmetric_root(axes / np.maximum(np.abs(curvature), 0.02) @ axes.T)


def times_without_each(model: Model, values: Floats, density: Posterior, expression: Floats) -> Floats:
    """[G, N]: the cells' mean times as the other genes see them."""
    hidden = np.where(np.eye(len(expression)), np.nan, 0)[:, :, np.newaxis]
    grid = density.grid
    return np.array([grid_weights(model, values, grid, expression + hide) @ grid.times for hide in hidden])


@dataclass(frozen=True)
class Search:
    density: Posterior
    markers: Sequence[Marker]
    expression: Floats

    def modes(self, rng: np.random.Generator, threads: int | None) -> list[Mode]:
        """Where each start ends, best first. Starts are added until seven have reached the best mode."""
        fresh = starts.orderings(self.markers, self.expression, rng)
        # The default model has more ways to explain a gene, and a mode may be large but hard to reach.
        count = _STARTS_A_ROUND * (1 if self.density.model.published else 3)
        orderings, found = list(itertools.islice(fresh, count)), list[Mode]()
        for _ in range(_MOST_ROUNDS):
            found += track(ordered_map(self._oriented_mode, orderings, threads), "Searching", len(orderings))
            found.sort(key=lambda mode: -mode.log_density)
            if found[0].log_density - found[_STARTS_A_ROUND - 2].log_density < SAME_MODE:
                break
            half, times = _STARTS_A_ROUND // 2, self._cell_times(found[0])
            orderings = [
                *itertools.islice(fresh, half),
                *(starts.rearranged(times, rng) for _ in range(half)),
            ]
        model = self.density.model
        for _ in range(_MOST_REFITS):
            # A gene that is stuck at a wrong time holds cells there, so it is refitted to the others' times.
            values = parameters_at(model, found[0].free)
            refitted = self._oriented_mode(times_without_each(model, values, self.density, self.expression))
            if refitted.log_density < found[0].log_density + SAME_MODE:
                break
            found.insert(0, refitted)
        return found

    def mode_from(self, times: Floats) -> Mode:
        start = starts.parameters_for(self.density.model, self.markers, self.expression, times)
        return climb(self.density, start)

    def _cell_times(self, mode: Mode) -> Floats:
        model, grid = self.density.model, self.density.grid
        return grid_weights(model, parameters_at(model, mode.free), grid, self.expression) @ grid.times

    def _oriented_mode(self, start: Floats) -> Mode:
        mode = self.mode_from(start)
        model, times = self.density.model, self._cell_times(mode)
        trends = starts.standardised(self.expression) @ (times - times.mean())
        forward = _forwardness(self.markers, trends, model.column(parameters_at(model, mode.free), TIME))
        if forward is None:
            return max(mode, self.mode_from(1 - times), key=lambda each: each.log_density)
        return mode if forward >= 0 else self.mode_from(1 - times)


def _forwardness(markers: Sequence[Marker], trends: Floats, gene_times: Floats) -> float | None:
    """Positive if time runs the right way; None if the user's priors on timing must decide."""
    if any(marker.sign for marker in markers):
        return float(trends @ [marker.sign for marker in markers])
    if not direction_is_arbitrary(markers):
        return None
    switches = [index for index, marker in enumerate(markers) if not marker.is_transient]
    return float(trends[switches[0]] if switches else gene_times[-1] - gene_times[0])


def direction_is_arbitrary(markers: Sequence[Marker]) -> bool:
    """Then the first switch rises; or, with none, the first marker peaks before the last."""
    return not any(marker.sign or marker.time not in (None, 0.5) for marker in markers)
