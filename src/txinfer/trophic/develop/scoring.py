"""F1 scores from confusion matrices."""

import numpy as np
from numpy.typing import NDArray

from txinfer.trophic.modes import MODES


def confusion(true: NDArray[np.intp], called: NDArray[np.intp]) -> NDArray[np.intp]:
    """[true, called]"""
    return np.bincount(true * len(MODES) + called, minlength=len(MODES) ** 2).reshape(len(MODES), -1)


def f1_scores(matrices: NDArray[np.intp]) -> NDArray[np.float64]:
    """[..., 4]: the F1 weighted by the modes' rows, then each mode's. NaN for a mode without a row."""
    rows, calls = matrices.sum(axis=-1), matrices.sum(axis=-2)
    each = 2 * np.diagonal(matrices, axis1=-2, axis2=-1) / np.maximum(rows + calls, 1)
    weighted = (each * rows).sum(axis=-1, keepdims=True) / rows.sum(axis=-1, keepdims=True)
    return np.concatenate([weighted, np.where(rows > 0, each, np.nan)], axis=-1)


def weighted_f1(true: NDArray[np.intp], called: NDArray[np.intp]) -> float:
    return float(f1_scores(confusion(true, called))[0])
