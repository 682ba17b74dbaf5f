"""Principal components of samples by genes."""

import numpy as np

from txinfer.core.arrays import Floats


def principal_axes(values: Floats, most: int) -> tuple[Floats, Floats, Floats]:
    """The mean, the axes [component, gene], and each one's share of the variance.

    They come from the smaller of the two covariance matrices, which is less work than an SVD.
    """
    centre = values.mean(axis=0)
    centred, is_wide = values - centre, values.shape[1] > len(values)
    variances, vectors = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    top = np.flatnonzero(variances > 1e-10 * variances[-1])[::-1][:most]
    axes = (vectors[:, top] / np.sqrt(variances[top])).T @ centred if is_wide else vectors[:, top].T
    return centre, axes, variances[top] / variances.sum()
