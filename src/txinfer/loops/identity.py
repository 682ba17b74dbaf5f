"""Which sequences are so alike that one gives the other's shape away."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import distance, process
from scipy import sparse

from txinfer.core.arrays import Flags, Ints
from txinfer.loops.loopset import LoopSet

_PAIRS_AT_ONCE = 1 << 24


def alike(first: Sequence[str], second: Sequence[str], identity: float) -> sparse.csr_array:
    """[first, second]: is 1 - edits / the longer length at least `identity`?"""
    rows = _PAIRS_AT_ONCE // max(len(second), 1) + 1
    scorer = distance.Levenshtein.normalized_similarity
    blocks = (
        process.cdist(first[start : start + rows], second, scorer=scorer)
        for start in range(0, max(len(first), 1), rows)
    )
    return sparse.vstack([sparse.csr_array(block >= identity - 1e-6) for block in blocks], format="csr")


def resembles(sequences: Sequence[str], others: Sequence[str], identity: float) -> Flags:
    return alike(sequences, sorted(set(others)), identity).sum(axis=1) > 0


def without_kin(loops: LoopSet, held_out: LoopSet, identity: float) -> LoopSet:
    """The loops that are not like a held-out sequence, and were not chosen for its shape."""
    chosen_by = loops.about["like"].isin(held_out.sequences).to_numpy()
    return loops[~(resembles(loops.sequences, held_out.sequences, identity) | chosen_by)]


def cluster_folds(sequences: Sequence[str], folds: int, identity: float, seed: int) -> Ints:
    """Each sequence's fold. Alike sequences, and chains of them, share one; folds get even sizes."""
    distinct, places = np.unique(sequences, return_inverse=True)
    _, clusters = sparse.csgraph.connected_components(alike(list(distinct), list(distinct), identity))
    sizes = np.bincount(clusters)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of, filled = np.zeros(len(sizes), np.int64), np.zeros(folds)
    for cluster in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of[cluster] = filled.argmin()
        filled[fold_of[cluster]] += sizes[cluster]
    return fold_of[clusters][places]
