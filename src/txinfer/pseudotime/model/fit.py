"""From scaled expression to draws of the gene parameters and of the cells' times."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from txinfer.core.arrays import Floats
from txinfer.pseudotime.markers import Marker
from txinfer.pseudotime.model.cells import grid_weights
from txinfer.pseudotime.model.chains import Chains, NotConvergedError
from txinfer.pseudotime.model.density import Posterior, gauss_grid, parameters_at, posterior
from txinfer.pseudotime.model.folding import Folded
from txinfer.pseudotime.model.priors import Model
from txinfer.pseudotime.model.search import MOST_MODES, SAME_MODE, Mode, Search, climb, covariance_root

CHAINS = 4

_MOST_SEARCH_CELLS = 2000
_NODE_COUNTS = (40, 48, 64, 80, 96, 128, 192, 256, 384)
_RIVAL_GAP, _LEAST_SHARE = 8.0, 0.02
_APPROXIMATE_DRAWS = 1000


@dataclass(frozen=True)
class Problem:
    model: Model
    markers: Sequence[Marker]
    expression: Floats
    """[G, N], scaled."""
    known_times: Floats | None = None

    def density(self, nodes: int, precision: type = np.float64) -> Posterior:
        return posterior(self.model, self.expression, self.known_times, nodes, precision)

    def part(self, most: int, rng: np.random.Generator) -> "Problem":
        """At most so many cells, drawn at random."""
        if self.expression.shape[1] <= most:
            return self
        cells = np.sort(rng.choice(self.expression.shape[1], most, replace=False))
        known = None if self.known_times is None else self.known_times[cells]
        return Problem(self.model, self.markers, self.expression[:, cells], known)


@dataclass(frozen=True)
class Landscape:
    """What the search found."""

    modes: list[Mode]
    """Those that hold enough of the posterior to matter; the one with most is first."""
    roots: list[Floats]
    """A square root of the covariance at each."""
    shares: Floats
    """Of the posterior, by Laplace's approximation."""
    heights: list[float]
    """Each start's log density, less the best."""
    nodes: int
    """How many points in time the integral needs."""

    @property
    def bins(self) -> int:
        """How many a cell's posterior is described in."""
        return max(2 * self.nodes, 100)


def survey(problem: Problem, rng: np.random.Generator, threads: int | None) -> Landscape:
    sample = problem.part(_MOST_SEARCH_CELLS, rng)
    search = Search(sample.density(48), problem.markers, sample.expression)
    if sample.known_times is None:
        modes = search.modes(rng, threads)
    else:
        modes = [search.mode_from(sample.known_times)]
    best, nodes = modes[0], 0
    # A coarse grid blurs sharp genes, so the grid is chosen again after each climb.
    while (needed := _needed_nodes(sample, best)) > nodes:
        nodes = needed
        density = sample.density(nodes)
        best = climb(density, best.free, covariance_root(density, best.free, threads))
    root = covariance_root(density, best.free, threads)
    if sample is not problem:
        density = problem.density(nodes)
        shrink = np.sqrt(sample.expression.shape[1] / problem.expression.shape[1])
        best = climb(density, best.free, root * shrink, tolerance=0.5)
        best = climb(density, best.free, root := covariance_root(density, best.free, threads))
    heights = [mode.log_density - modes[0].log_density for mode in modes]
    steps = -np.diff(heights, prepend=0)
    rivals = [
        climb(density, mode.free, root)
        for mode, height, step in zip(modes, heights, steps, strict=True)
        if step > SAME_MODE and height > -_RIVAL_GAP
    ]
    found, roots = [best], [root]
    for rival in rivals:
        is_known = Folded(density, [mode.free for mode in found], roots).covers(rival.free)
        if not is_known and rival.log_density > best.log_density - _RIVAL_GAP:
            found.append(rival)
            roots.append(covariance_root(density, rival.free, threads))
    shares = softmax(
        [mode.log_density + np.linalg.slogdet(at)[1] for mode, at in zip(found, roots, strict=True)]
    )
    kept = [index for index in np.argsort(-shares)[:MOST_MODES].tolist() if shares[index] > _LEAST_SHARE]
    shares = shares[kept] / shares[kept].sum()
    return Landscape(
        [found[index] for index in kept], [roots[index] for index in kept], shares, heights, nodes
    )


def _needed_nodes(problem: Problem, mode: Mode) -> int:
    """The fewest at which the cells' mean times stay, in the root mean square, within 3% of their sd."""
    if problem.known_times is not None:
        return 1
    values = parameters_at(problem.model, mode.free)

    def moments(nodes: int) -> tuple[Floats, Floats]:
        grid = gauss_grid(problem.model, nodes)
        weights = grid_weights(problem.model, values, grid, problem.expression)
        mean = weights @ grid.times
        return mean, weights @ grid.times**2 - mean**2

    for nodes in _NODE_COUNTS:
        exact, variance = moments(2 * nodes)
        if np.mean((moments(nodes)[0] - exact) ** 2 / np.maximum(variance, 1e-12)) < 0.03**2:
            break
    return nodes


def chain_starts(landscape: Landscape, density: Posterior, rng: np.random.Generator) -> Floats:
    """Scattered around the modes in turn."""
    starts = []
    for mode, root in itertools.islice(
        itertools.cycle(zip(landscape.modes, landscape.roots, strict=True)), CHAINS
    ):
        offset = root @ rng.normal(size=len(mode.free))
        while density(mode.free + offset)[0] < density(mode.free)[0] - 2 * len(offset):
            offset /= 2
        starts.append(mode.free + offset)
    return np.array(starts)


def approximate(problem: Problem, landscape: Landscape, rng: np.random.Generator) -> Chains:
    """Laplace: a normal distribution at each mode, in the free coordinates. Draws come in mirrored pairs."""
    slope = problem.density(landscape.nodes)(landscape.modes[0].free)[1] @ landscape.roots[0]
    if not np.abs(slope).max() < 1:
        raise NotConvergedError(
            f"The search for the posterior's mode stopped {np.abs(slope).max():.1f} sd short of it",
            fix="Try another --seed, or fit a subset of the cells with --engine native and `place` the rest",
        )
    free = []
    for index in rng.choice(len(landscape.modes), _APPROXIMATE_DRAWS // 2, p=landscape.shares):
        offset = landscape.roots[index] @ rng.normal(size=len(slope))
        free += [landscape.modes[index].free + offset, landscape.modes[index].free - offset]
    return Chains(parameters_at(problem.model, np.array([free])), *np.zeros((2, 1, _APPROXIMATE_DRAWS)))
