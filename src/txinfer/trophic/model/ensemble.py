"""Trees as plain arrays, whichever library grew them, so that a model outlives that library's version."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from txinfer.trophic.modes import MODES

Rows = NDArray[np.float32]
Scores = NDArray[np.float64]

LEAF = -1

_CELLS = 1 << 22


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

    def compacted(self) -> tuple["Trees", NDArray[np.int32]]:
        """The trees for rows of just the features that they use, and those features."""
        used = np.unique(self.feature[self.feature != LEAF])
        feature = np.where(self.feature == LEAF, LEAF, used.searchsorted(self.feature))
        return self._replace(feature=feature.astype(np.int32)), used

    def using(self, feature: int) -> "Trees":
        """Only the trees that split on a feature."""
        trees = np.searchsorted(self.roots, np.flatnonzero(self.feature == feature), side="right") - 1
        return self._replace(roots=self.roots[np.unique(trees)], base=np.zeros_like(self.base))

    def first(self, share: float) -> "Trees":
        return self._replace(roots=self.roots[: round(share * len(self.roots))])


def levels(trees: Trees) -> list[NDArray[np.int32]]:
    """The nodes at each depth, from the roots down."""
    found = [trees.roots]
    while len(inner := found[-1][trees.feature[found[-1]] != LEAF]):
        found.append(trees.children[inner].ravel())
    return found


def contributions(trees: Trees, rows: Rows) -> Iterator[tuple[Scores, NDArray[np.int32], Scores]]:
    """For a run of rows at a time: their scores; the features in use; and [feature, mode, row], how far the
    splits on each feature moved each score.

    All rows go down a level together. That is as quick as a compiled walk, and has no start-up.
    """
    splits = [nodes[trees.feature[nodes] != LEAF] for nodes in levels(trees)[:-1]]
    parents = np.concatenate([trees.roots[:0], *splits]).repeat(2)
    children = trees.children[parents[::2]].ravel()
    order = np.argsort(trees.feature[parents], kind="stable")
    features, firsts = np.unique(trees.feature[parents[order]], return_index=True)
    steps = (trees.value[children] - trees.value[parents])[order].T.copy()
    start = trees.base + trees.value[trees.roots].sum(axis=0)
    at_a_time = max(_CELLS // max(len(children), 1), 1)
    for first in range(0, len(rows), at_a_time):
        columns = rows[first : first + at_a_time].T.copy()
        reached = _reached(trees, splits, columns)[order]
        moved = np.empty((len(features), len(MODES), columns.shape[1]))
        for index, (low, high) in enumerate(itertools.pairwise([*firsts, len(order)])):
            moved[index] = steps[:, low:high] @ reached[low:high].astype(np.float64)
        # Rounded, so that a tie is one whichever rows are scored together.
        yield (start + moved.sum(axis=0).T).round(9), features, moved


def _reached(trees: Trees, splits: list[NDArray[np.int32]], columns: Rows) -> NDArray[np.bool_]:
    """[child, row], for the left and right children of the splits, level by level."""
    here = np.ones((len(splits[0]) if splits else 0, columns.shape[1]), dtype=np.bool_)
    found = [here[:0]]
    for nodes in splits:
        right = columns[trees.feature[nodes]] >= trees.threshold[nodes, None]
        found.append(np.stack([here & ~right, here & right], axis=1).reshape(-1, columns.shape[1]))
        here = found[-1][trees.feature[trees.children[nodes].ravel()] != LEAF]
    return np.concatenate(found)


def scores(trees: Trees, rows: Rows) -> Scores:
    return np.concatenate([total for total, _, _ in contributions(trees, rows)])


def as_probabilities(trees: Trees, total: Scores) -> Scores:
    weights = np.exp(total - total.max(axis=1, keepdims=True)) if trees.boosted else np.abs(total)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def probabilities(trees: Trees, rows: Rows) -> Scores:
    return as_probabilities(trees, scores(trees, rows))


def predict(trees: Trees, rows: Rows) -> NDArray[np.intp]:
    return scores(trees, rows).argmax(axis=1)
