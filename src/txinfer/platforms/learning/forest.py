"""Breiman's random forest, with Gini splits grown to pure leaves.

Each gene is sorted once for the whole forest. scikit-learn sorts at every node, which made its forests
three quarters of the study's time.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray
from scipy.stats import rankdata

from txinfer.core.arrays import Floats, Ints
from txinfer.core.kernels import kernel

TREES = 500
_LEAF = -1


class Forest(NamedTuple):
    """The arrays are [tree, node]."""

    gene: Ints
    threshold: Floats
    left: Ints
    """The right child follows it. A leaf has its class here."""
    class_count: int

    def predict(self, values: Floats) -> Ints:
        counted = np.ones((len(self.gene), len(values)), np.bool_)
        return _votes(self, np.ascontiguousarray(values), counted).argmax(axis=1)


def train_forest(values: Floats, classes: Ints, seed: int) -> Forest:
    """How many genes a split may try is tuned on the samples that each tree did not see."""
    by_gene, rng = np.ascontiguousarray(values.T), np.random.default_rng(seed)
    # Each sample's place in a gene's order, and a rank that ties share; small, to spare the cache.
    ranks = np.empty((*by_gene.shape, 2), np.min_scalar_type(len(values)))
    ranks[:, :, 0], ranks[:, :, 1] = rankdata(by_gene, "ordinal", axis=1), rankdata(by_gene, "min", axis=1)
    copies = rng.multinomial(len(values), np.full(len(values), 1 / len(values)), TREES)
    root, class_count = len(by_gene) ** 0.5, int(classes.max()) + 1
    forests = [
        Forest(*_grow(by_gene, ranks, classes, copies, tried, rng), class_count)
        for tried in sorted({min(max(round(root * factor), 1), len(by_gene)) for factor in (0.5, 1, 3)})
    ]
    rows = np.ascontiguousarray(values)
    return max(forests, key=lambda each: np.mean(_votes(each, rows, copies == 0).argmax(axis=1) == classes))


@kernel
def _grow(
    by_gene: Floats,
    ranks: NDArray[np.integer],
    classes: Ints,
    copies: Ints,
    tried: int,
    rng: np.random.Generator,
) -> tuple[Ints, Floats, Ints]:
    (trees, count), pool = copies.shape, np.arange(len(by_gene))
    gene, left = np.full((trees, 2 * count), _LEAF), np.zeros((trees, 2 * count), np.int64)
    threshold, spans = np.zeros((trees, 2 * count)), np.zeros((2 * count, 2), np.int64)
    totals, below = np.zeros(classes.max() + 1), np.zeros(classes.max() + 1)
    present = np.zeros(count // 64 + 1, np.uint64)  # a node's ranks as bits, which reading in turn sorts
    ranked, one = np.zeros(count + 1, np.int64), np.uint64(1)
    for tree in range(trees):
        members = np.flatnonzero(copies[tree])
        spans[0, 1], node, nodes = len(members), 0, 1
        while node < nodes:
            first, last = spans[node]
            totals[:] = 0
            for place in range(first, last):
                totals[classes[members[place]]] += copies[tree, members[place]]
            size, squares, best = totals.sum(), (totals * totals).sum(), 0.0
            left[tree, node], lower, upper = totals.argmax(), 0, 0
            for draw in range(tried if squares < size * size else 0):
                pick = draw + int(rng.random() * (len(pool) - draw))
                pool[draw], pool[pick] = pool[pick], pool[draw]
                g = pool[draw]
                for place in range(first, last):
                    rank = np.int64(ranks[g, members[place], 0])
                    ranked[rank] = members[place]
                    present[rank >> 6] |= one << np.uint64(rank & 63)
                below[:] = 0
                low_size, low_squares, high_squares, earlier = 0.0, 0.0, squares, -1
                for word in range(len(present)):
                    bits, present[word] = present[word], 0
                    while bits:
                        sample = ranked[64 * word + np.int64(trailing_zeros(bits))]
                        bits &= bits - one
                        k, weight = classes[sample], copies[tree, sample]
                        if earlier >= 0 and ranks[g, sample, 1] > ranks[g, earlier, 1]:
                            purity = low_squares / low_size + high_squares / (size - low_size)
                            if purity > best:
                                best, gene[tree, node], lower, upper = purity, g, earlier, sample
                        low_squares += weight * (2 * below[k] + weight)
                        high_squares -= weight * (2 * (totals[k] - below[k]) - weight)
                        below[k] += weight
                        low_size, earlier = low_size + weight, sample
            if gene[tree, node] != _LEAF:
                low, high = by_gene[gene[tree, node], lower], by_gene[gene[tree, node], upper]
                threshold[tree, node], cut = (low + high) / 2 if (low + high) / 2 < high else low, first
                for place in range(first, last):
                    if by_gene[gene[tree, node], members[place]] <= threshold[tree, node]:
                        members[cut], members[place] = members[place], members[cut]
                        cut += 1
                spans[nodes, 0], spans[nodes, 1], spans[nodes + 1, 0], spans[nodes + 1, 1] = (
                    first,
                    cut,
                    cut,
                    last,
                )
                left[tree, node], nodes = nodes, nodes + 2
            node += 1
    return gene, threshold, left


@kernel
def _votes(forest: Forest, values: Floats, counted: NDArray[np.bool_]) -> Ints:
    """[sample, class], from the trees that are `counted` [tree, sample]."""
    votes = np.zeros((len(values), forest.class_count), np.int64)
    for tree in range(len(forest.gene)):
        for sample in np.flatnonzero(counted[tree]):
            node = 0
            while forest.gene[tree, node] != _LEAF:
                is_right = values[sample, forest.gene[tree, node]] > forest.threshold[tree, node]
                node = forest.left[tree, node] + is_right
            votes[sample, forest.left[tree, node]] += 1
    return votes
