"""Trees as plain arrays, whichever library grew them, so that a model outlives that library's version."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from txinfer.core.kernels import kernel
from txinfer.trophic.modes import MODES

Rows = NDArray[np.float32]
Scores = NDArray[np.float64]

LEAF = -1


class Trees(NamedTuple):
    """A row goes left if its value is below the threshold. A child comes after its parent."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]
    children: NDArray[np.int32]
    """[node, 2]"""
    value: Scores
    """[node, mode]: what a leaf adds to each score; at other nodes, its mean over the training rows."""
    base: Scores
    """[mode]: minus infinity for a mode that boosted trees never saw."""
    boosted: bool
    """Scores are log probabilities if so, and votes if not."""

    def used_features(self) -> NDArray[np.int32]:
        return np.unique(self.feature[self.feature != LEAF])

    def first(self, share: float) -> "Trees":
        return self._replace(roots=self.roots[: round(share * len(self.roots))])


def probabilities(trees: Trees, rows: Rows) -> Scores:
    total = scores(trees, rows)
    weights = np.exp(total - total.max(axis=1, keepdims=True)) if trees.boosted else total
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def predict(trees: Trees, rows: Rows) -> NDArray[np.intp]:
    return scores(trees, rows).argmax(axis=1)


@kernel
def scores(trees: Trees, rows: Rows) -> Scores:
    feature, threshold, children, value = trees.feature, trees.threshold, trees.children, trees.value
    total = np.empty((len(rows), len(MODES)))
    for row in range(len(rows)):
        het, mix, phot = trees.base
        for node in trees.roots:
            while feature[node] != LEAF:
                node = children[node, int(rows[row, feature[node]] >= threshold[node])]
            het, mix, phot = het + value[node, 0], mix + value[node, 1], phot + value[node, 2]
        total[row, 0], total[row, 1], total[row, 2] = het, mix, phot
    return total


@kernel
def contributions(trees: Trees, rows: Rows, called: NDArray[np.intp], rival: NDArray[np.intp]) -> Scores:
    """[row, feature]: how far the splits on a feature moved the called mode's score above its rival's."""
    feature, threshold, children, value = trees.feature, trees.threshold, trees.children, trees.value
    moved = np.zeros(rows.shape)
    for row in range(len(rows)):
        one, other = called[row], rival[row]
        for node in trees.roots:
            while feature[node] != LEAF:
                child = children[node, int(rows[row, feature[node]] >= threshold[node])]
                moved[row, feature[node]] += (
                    value[child, one] - value[child, other] - value[node, one] + value[node, other]
                )
                node = child
    return moved
