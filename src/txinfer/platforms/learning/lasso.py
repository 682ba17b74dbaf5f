"""The multinomial LASSO's path, by coordinate descent on the features that can enter (Friedman et al. 2010).

scikit-learn's only solver for it works on every feature at every penalty.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from txinfer.core.arrays import Floats, Ints
from txinfer.core.kernels import kernel

_MOST_PASSES = 200


def largest_penalty(features: Floats, classes: Floats) -> float:
    """At which no feature has entered. `features` are centred, and `classes` is one-hot."""
    return float(np.abs(classes.T @ features).max()) / len(features)


def lasso_path(
    features: Floats, classes: Floats, penalties: Floats, tolerance: float = 1e-5
) -> Iterator[tuple[Floats, Floats]]:
    """The weights [class, feature] and the intercepts, for each of the falling `penalties`."""
    by_feature, wanted = np.ascontiguousarray(features.T, np.float32), np.ascontiguousarray(classes.T)
    weights, intercepts = np.zeros((len(wanted), len(by_feature))), np.log(wanted.mean(axis=1) + 1e-9)
    scores = np.repeat(intercepts[:, np.newaxis], len(features), axis=1)

    def slopes() -> Floats:
        return np.abs((wanted - softmax(scores, axis=0)).astype(np.float32) @ by_feature.T) / len(features)

    pull = slopes()
    earlier = pull.max()
    for penalty in penalties:
        free = (weights != 0) | (pull > penalty - (earlier - penalty) / 2)  # likely to enter; checked below
        while True:
            rows, columns = np.nonzero(free)
            starts = np.searchsorted(rows, np.arange(len(wanted) + 1))
            _descend(
                by_feature, wanted, starts, columns.copy(), penalty, tolerance, weights, intercepts, scores
            )
            pull = slopes()
            if not (missed := (pull > penalty) & ~free).any():
                break
            free |= missed
        earlier = penalty
        yield weights.copy(), intercepts.copy()


@kernel
def _descend(
    by_feature: NDArray[np.float32],
    wanted: Floats,
    starts: Ints,
    free: Ints,
    penalty: float,
    tolerance: float,
    weights: Floats,
    intercepts: Floats,
    scores: Floats,
) -> None:
    """Each class in turn gets a weighted least-squares LASSO on its `free` features, until none moves."""
    count = scores.shape[1]
    curvatures, odds = np.empty(len(free)), np.exp(np.minimum(scores, 300))
    for _ in range(_MOST_PASSES):
        largest = 0.0
        for k in range(len(wanted)):
            chance = odds[k] / odds.sum(axis=0)
            spread = np.maximum(chance * (1 - chance), 1e-4) / count
            errors = (wanted[k] - chance) / count
            before = errors.copy()
            for sweep in range(5):
                moved = 0.0
                for place in range(starts[k], starts[k + 1]):
                    j, slope = free[place], 0.0
                    if sweep == 0:
                        curvature = 1e-12
                        for i in range(count):
                            curvature += spread[i] * by_feature[j, i] * by_feature[j, i]
                        curvatures[place] = curvature
                    elif weights[k, j] == 0:
                        continue
                    for i in range(count):
                        slope += errors[i] * by_feature[j, i]
                    aim = slope + curvatures[place] * weights[k, j]
                    step = np.sign(aim) * max(abs(aim) - penalty, 0.0) / curvatures[place] - weights[k, j]
                    if step != 0:
                        weights[k, j] += step
                        moved = max(moved, curvatures[place] * step * step)
                        for i in range(count):
                            errors[i] -= step * spread[i] * by_feature[j, i]
                step = errors.sum() / spread.sum()
                intercepts[k] += step
                errors -= step * spread
                largest = max(largest, moved, spread.sum() * step * step)
                if moved < tolerance:
                    break
            scores[k] += (before - errors) / spread
            odds[k] = np.exp(np.minimum(scores[k], 300))
        if largest < tolerance:
            return
