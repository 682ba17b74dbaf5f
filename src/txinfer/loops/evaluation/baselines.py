"""What a network has to beat. Each learns from the main set alone, and none is tuned."""

from collections.abc import Callable

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.parallel import thread_count
from txinfer.loops.alphabet import AMINO_ACIDS, blosum62
from txinfer.loops.geometry.frame import present
from txinfer.loops.loopset import LoopSet

_NEIGHBOURS = 5
_REACH = 4
_TREES = {"n_estimators": 300, "learning_rate": 0.05, "subsample": 0.8, "colsample_bytree": 0.5}


def mean_shape(train: LoopSet, test: LoopSet, seed: int, threads: int | None) -> Floats:
    means = {
        length: np.average(train.xyz[train.lengths == length], 0, train.shares[train.lengths == length])
        for length in np.unique(test.lengths)
    }
    return np.stack([means[length] for length in test.lengths])


def nearest_neighbours(train: LoopSet, test: LoopSet, seed: int, threads: int | None) -> Floats:
    """The mean of the loops of the same length with the best BLOSUM62 scores."""
    shapes = []
    for tokens, length in zip(test.tokens, test.lengths, strict=True):
        peers = np.flatnonzero(train.lengths == length)
        scores = blosum62()[tokens, train.tokens[peers]].sum(axis=1)
        shapes.append(train.xyz[peers[np.argsort(-scores, kind="stable")[:_NEIGHBOURS]]].mean(axis=0))
    return np.stack(shapes)


def boosted_trees(train: LoopSet, test: LoopSet, seed: int, threads: int | None) -> Floats:
    import xgboost

    trees = xgboost.XGBRegressor(**_TREES, random_state=seed, n_jobs=thread_count(threads))
    truth = train.xyz[present(train.lengths, train.width)]
    trees.fit(_windows(train), truth, sample_weight=np.repeat(train.shares, train.lengths))
    shapes = np.zeros_like(test.xyz)
    shapes[present(test.lengths, test.width)] = trees.predict(_windows(test))
    return shapes


def _windows(loops: LoopSet) -> np.ndarray:
    """A row a residue: its wrapped window, one-hot, and its place."""
    loop, place = np.nonzero(present(loops.lengths, loops.width))
    length = loops.lengths[loop]
    window = loops.tokens[loop[:, None], (place[:, None] + np.arange(-_REACH, _REACH + 1)) % length[:, None]]
    one_hot = (window[..., None] == np.arange(1, len(AMINO_ACIDS) + 1)).reshape(len(loop), -1)
    return np.concatenate(
        [one_hot, np.column_stack([(place + 1) / length, length, place, length - place])], 1, dtype=np.float32
    )


BASELINES: dict[str, Callable[[LoopSet, LoopSet, int, int | None], Floats]] = {
    "mean shape": mean_shape,
    "nearest neighbours": nearest_neighbours,
    "XGBoost": boosted_trees,
}
