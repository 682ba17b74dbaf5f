"""Weighted regression of usage on the design, at each of a grid of dispersions.

A sample's variance is `read_variance / reads + dispersion * spread`: counting noise, and biology.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from txinfer.splicing.differential.usage import Floats, Shares

_DISPERSIONS = (1e-4, 2.0)


@dataclass(frozen=True)
class Regressions:
    log_likelihood: NDArray[np.float32]
    """[share, dispersion]: restricted, so it comes from the residuals alone."""
    p_value: Floats
    """[share, dispersion]: of no difference between any groups."""
    change: NDArray[np.float32]
    """[share, dispersion, group]: from the reference."""
    variance: NDArray[np.float32]


def dispersion_grid(samples: int) -> Floats:
    """Finer where more samples pin the dispersion down."""
    return np.geomspace(*_DISPERSIONS, int(np.clip(4 * np.sqrt(samples), 24, 128)))


def regress(
    shares: Shares, reads: Floats, block: NDArray[np.intp], columns: Floats, effects: int, grid: Floats
) -> Regressions:
    """The last `effects` of the columns are the groups'. Each block has its own level."""
    weights = 1 / (shares.read_variance[:, None, None] / reads + np.outer(shares.spread, grid)[:, :, None])
    firsts = np.flatnonzero(np.diff(block, prepend=-1))
    block_weights = np.add.reduceat(weights, firsts, axis=2)
    # [share, dispersion, column, column]: cross-products within blocks, with the usage as a last column.
    products = np.empty((*weights.shape[:2], columns.shape[1] + 1, columns.shape[1] + 1))
    for share, values in enumerate(shares.values):
        both = np.column_stack([columns, values - values.mean()])
        weighted = weights[share, :, :, None] * both
        sums = np.add.reduceat(weighted, firsts, axis=1)
        products[share] = (
            both.T @ weighted - (sums / block_weights[share, :, :, None]).transpose(0, 2, 1) @ sums
        )
    information, score = products[..., :-1, :-1], products[..., :-1, -1:]
    covariance = np.linalg.inv(information)
    estimate = covariance @ score
    residual = products[..., -1, -1] - (estimate * score).sum(axis=(2, 3))
    deviance = (
        residual
        - np.log(weights).sum(axis=2)
        + np.log(block_weights).sum(axis=2)
        + np.linalg.slogdet(information)[1]
    )

    change, uncertainty = estimate[..., -effects:, :], covariance[..., -effects:, -effects:]
    wald = (change * np.linalg.solve(uncertainty, change)).sum(axis=(2, 3))
    return Regressions(
        ((deviance.min(axis=1, keepdims=True) - deviance) / 2).astype(np.float32),
        chdtrc(effects, np.maximum(wald, 0)),
        change[..., 0].astype(np.float32),
        uncertainty.diagonal(axis1=2, axis2=3).astype(np.float32),
    )
