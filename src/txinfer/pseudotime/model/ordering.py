"""How consistently the draws order the cells, and the metastable states that follow."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture

from txinfer.core.arrays import Floats, Ints
from txinfer.core.kernels import kernel
from txinfer.pseudotime.model.summaries import evenly

MOST_COMPARED_CELLS = 2000

_MOST_DRAWS = 1000


class Ordering(NamedTuple):
    cells: Ints
    """The cells compared, by pseudotime: all, or an even choice of them."""
    consistency: NDArray[np.float32]
    """The probability that the row's cell is later than the column's."""
    states: Ints
    """Of every cell, numbered from 1 along the pseudotime."""


def order_cells(means: Floats, draws: NDArray[np.float32]) -> Ordering:
    """`draws` is [draw, N]. A cell that is not compared takes the state of its neighbour in time."""
    cells = np.argsort(means, kind="stable")[evenly(len(means), MOST_COMPARED_CELLS)]
    consistency = _later_shares(np.ascontiguousarray(draws[evenly(len(draws), _MOST_DRAWS)][:, cells]))
    component = PCA(1, svd_solver="arpack", random_state=0).fit_transform(consistency).astype(float)
    mixtures = [
        GaussianMixture(count, init_params="k-means++", max_iter=500, random_state=0).fit(component)
        for count in range(2, min(9, len(cells) // 4) + 1)
    ]
    labels = min(mixtures, key=lambda mixture: mixture.bic(component)).predict(component)
    by_time = sorted(set(labels), key=lambda label: means[cells][labels == label].mean())
    states = np.array([by_time.index(label) + 1 for label in labels])
    return Ordering(cells, consistency, states[np.searchsorted(means[cells], means)])


@kernel
def _later_shares(draws: NDArray[np.float32]) -> NDArray[np.float32]:
    count, cells = draws.shape
    shares = np.zeros((cells, cells), np.float32)
    for i in range(cells):
        for draw in range(count):
            own = draws[draw, i]
            for j in range(cells):
                shares[i, j] += np.float32(own > draws[draw, j])
        shares[i, i] = count / 2
    return shares / np.float32(count)
