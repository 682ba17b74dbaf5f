"""Each cell's posterior over time, given draws of the gene parameters. No cell depends on another."""

import numpy as np
from numpy.typing import NDArray

from txinfer.core.arrays import Floats
from txinfer.core.kernels import kernel
from txinfer.core.parallel import ordered_map
from txinfer.core.progress import track
from txinfer.pseudotime.model.curves import curves
from txinfer.pseudotime.model.density import Grid, even_grid
from txinfer.pseudotime.model.likelihood import Values, factors, in_blocks, time_weights
from txinfer.pseudotime.model.priors import Model
from txinfer.pseudotime.model.summaries import Summary

_CELLS_A_JOB = 2048


def cell_times(
    model: Model,
    draws: Floats,
    expression: Floats,
    bins: int,
    mass: float,
    rng: np.random.Generator | None,
    threads: int | None,
) -> tuple[Summary, NDArray[np.float32]]:
    """Summaries of the draws' mean density; and, with an `rng`, [draw, N]: a time for each draw."""
    grid, cells = even_grid(model, bins), expression.shape[1]
    times = np.empty((len(draws) if rng else 0, cells), np.float32)
    firsts = range(0, cells, _CELLS_A_JOB)

    def summarise(job: tuple[int, np.random.Generator]) -> Floats:
        first, own_rng = job
        part = expression[:, first : first + _CELLS_A_JOB]
        density, drawn = _mixture(model, draws, grid, in_blocks(part, np.float32), own_rng)
        times[:, first : first + _CELLS_A_JOB] = drawn[: len(times), : part.shape[1]]
        return _summaries(density[: part.shape[1]], mass)

    jobs = zip(firsts, (rng or np.random.default_rng(0)).spawn(len(firsts)), strict=True)
    parts = track(ordered_map(summarise, jobs, threads), "Placing cells", len(firsts))
    return Summary(*np.concatenate(list(parts), axis=1)), times


def grid_weights(model: Model, values: Floats, grid: Grid, expression: Floats) -> Floats:
    """[N, Q]: the cells' posteriors at one set of parameters."""
    blocks = in_blocks(expression, np.float64)
    table = factors(model, curves(model, values, grid.times))[0]
    weights = np.empty((len(blocks), len(grid.times), blocks.shape[2]))
    for block, into in zip(blocks, weights, strict=True):
        time_weights(block, table, grid.prior_roots, into)
    return weights.transpose(0, 2, 1).reshape(-1, len(grid.times))[: expression.shape[1]]


@kernel
def _mixture(
    model: Model, draws: Floats, grid: Grid, blocks: Values, rng: np.random.Generator
) -> tuple[Floats, NDArray[np.float32]]:
    """[cell, Q]: the mean posterior. And [draw, cell]: times, drawn from each draw's posterior."""
    count, _, cells = blocks.shape
    bins = len(grid.times)
    zero, one = np.float32(0), np.float32(1)
    weights, left = np.empty((bins, cells), np.float32), np.empty(cells, np.float32)
    total = np.zeros((count, bins, cells), np.float32)
    drawn = np.zeros((len(draws), count, cells), np.float32)
    for draw, values in enumerate(draws):
        table = factors(model, curves(model, values, grid.times))[0].astype(np.float32)
        for b in range(count):
            time_weights(blocks[b], table, grid.prior_roots, weights)
            for i in range(cells):
                left[i] = rng.random() * (1 - 1e-5)  # the weights' sum may round to a little under 1
            for q in range(bins):
                for i in range(cells):
                    weight = weights[q, i]
                    total[b, q, i] += weight
                    drawn[draw, b, i] += (
                        (one if left[i] >= weight else left[i] / weight) if left[i] > 0 else zero
                    )
                    left[i] -= weight
    density = np.ascontiguousarray(total.transpose(0, 2, 1)).reshape(-1, bins).astype(np.float64)
    return density, drawn.reshape(len(draws), -1) / np.float32(bins)


@kernel
def _summaries(density: Floats, mass: float) -> Floats:
    """[5, N]: mean, sd, mode, and the shortest interval that holds `mass`, of densities over equal bins."""
    cells, bins = density.shape
    middles, edges = (np.arange(bins) + 0.5) / bins, np.arange(bins + 1) / bins
    tails = np.linspace(1e-7, 1 - mass - 1e-7, 41)
    result, below = np.empty((5, cells)), np.zeros(bins + 1)
    for i in range(cells):
        weights = density[i] / density[i].sum()
        below[1:] = np.cumsum(weights)
        lower, upper = np.interp(tails, below, edges), np.interp(tails + mass, below, edges)
        shortest = np.argmin(upper - lower)
        mean = (weights * middles).sum()
        result[0, i], result[1, i] = mean, np.sqrt((weights * (middles - mean) ** 2).sum())
        result[2, i], result[3, i], result[4, i] = (
            middles[np.argmax(weights)],
            lower[shortest],
            upper[shortest],
        )
    return result
