"""Counts from files that list an intron only from some number of reads up, as the published recipe's do.

There a 0 means "fewer than the floor". Taken at face value, a shallow sample would seem to make a
transcript of just the one or two introns that happened to pass.
"""

import numpy as np

from txinfer.core.arrays import Floats

_DEEP_QUANTILE = 0.75
_DEPTH_STEPS = 20


def fill_below_floor(counts: Floats, floor: int) -> Floats:
    """Counts [V, N] with each 0 replaced by what the deepest samples lead one to expect at that depth.

    No transcript enters into this, so it favours none. A 0 where twice the floor is expected stands: it is
    a real absence. Filled-in reads are no evidence, and the counts that passed beside them are the lucky
    high ones, so a sample's weight falls steeply with the share that is filled in.
    """
    totals = counts.sum(axis=0)
    deep = counts[:, totals >= np.quantile(totals, _DEEP_QUANTILE)].sum(axis=1)
    shares = (deep / deep.sum())[:, None]
    grid = np.linspace(0, 2 * floor, 200)
    below = _mean_below(grid, floor)
    depth = totals / np.maximum((shares * (counts > 0)).sum(axis=0), shares[shares > 0].min())
    for _ in range(_DEPTH_STEPS):
        depth = np.where(counts > 0, counts, np.interp(shares * depth, grid, below)).sum(axis=0)
    filled = np.where(counts > 0, counts, np.interp(shares * depth, grid, below, right=0))
    return np.asarray(filled * (totals / filled.sum(axis=0)) ** 4)


def _mean_below(means: Floats, floor: int) -> Floats:
    """The mean of a Poisson count, given that it is under `floor`."""
    expectation, last_share = np.zeros_like(means), np.ones_like(means)
    for count in range(1, floor):
        term = last_share * means / count
        last_share = term / (1 + term)
        expectation += last_share * (count - expectation)
    return expectation
