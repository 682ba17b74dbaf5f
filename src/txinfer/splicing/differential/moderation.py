"""Sharing what genes say about dispersion, and averaging each test over what is then left unknown."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from txinfer.splicing.differential.usage import Floats

_VAGUE_GENES = 5.0
_SMOOTHING = 0.35
_STEPS, _MOST_SHARES = 40, 20_000
_HALVINGS = 24


def dispersion_prior(log_likelihood: NDArray[np.float32], weights: Floats, grid: Floats) -> Floats:
    """The distribution of dispersions that the shares' residuals support, by smoothed EM.

    A flat one has the weight of a few genes, so a run of one gene borrows nothing and rules nothing out.
    """
    some = slice(None, None, len(weights) // _MOST_SHARES + 1)
    likelihood, weights = np.exp(log_likelihood[some].astype(np.float64)), weights[some] * some.step
    blur = np.exp(-0.5 * (np.subtract.outer(np.log(grid), np.log(grid)) / _SMOOTHING) ** 2)
    blur /= blur.sum(axis=1, keepdims=True)
    prior = np.full(len(grid), 1 / len(grid))
    for _ in range(_STEPS):
        tally = prior * ((weights / (likelihood @ prior)) @ likelihood)
        prior = (tally @ blur + _VAGUE_GENES / len(grid)) / (tally.sum() + _VAGUE_GENES)
    return prior


def dispersion_posterior(log_likelihood: NDArray[np.float32], prior: Floats) -> Floats:
    joint = np.exp(log_likelihood.astype(np.float64)) * prior
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def half_widths(posterior: Floats, variance: Floats) -> Floats:
    """[share, group]: of the central 95% of a normal mixture, from variance [share, dispersion, group]."""
    deviation = np.sqrt(variance)
    low, high = 1.9 * deviation.min(axis=1), 2 * deviation.max(axis=1)
    for _ in range(_HALVINGS):
        middle = np.sqrt(low * high)
        too_wide = np.einsum("sd,sdg->sg", posterior, ndtr(middle[:, None] / deviation)) > 0.975
        low, high = np.where(too_wide, low, middle), np.where(too_wide, middle, high)
    return np.asarray(high)


def false_discovery_rates(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's q-values. The least of them is Simes's p-value for the whole set."""
    order = np.argsort(p_values)[::-1]
    rates = np.empty_like(p_values)
    rates[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return rates
