"""Have the chains converged? Split R-hat and bulk effective sample size (Vehtari et al. 2021)."""

import functools
from statistics import NormalDist

import numpy as np

from txinfer.core.arrays import Floats

FEWEST_DRAWS = 8


def convergence(draws: Floats) -> tuple[Floats, Floats]:
    """R-hat and effective sample size of each parameter in `draws` [chain, draw, parameter]."""
    chains, length, parameters = draws.shape
    if length < FEWEST_DRAWS:
        return np.full(parameters, np.nan), np.full(parameters, np.nan)
    half = length // 2
    series = np.ascontiguousarray(draws[:, : 2 * half].transpose(2, 0, 1)).reshape(parameters, -1)
    scores = _normal_scores(series).reshape(parameters, 2 * chains, half)
    means = scores.mean(axis=2, keepdims=True)
    spectrum = np.fft.rfft(scores - means, 2 * half)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    autocovariance = np.fft.irfft(power)[:, :half] / half
    within = autocovariance[:, :1] * half / (half - 1)
    pooled = autocovariance[:, :1] + means.var(axis=1, ddof=1)
    correlation = 1 - (within - autocovariance) / pooled
    # Geyer's rule: sum pairs of lags for as long as they are positive, and never let them rise.
    pairs = correlation[:, 0 : half - 1 : 2] + correlation[:, 1::2]
    time = 2 * np.minimum.accumulate(np.maximum(pairs, 0), axis=1).sum(axis=1) - 1
    return np.sqrt(pooled / within)[:, 0], series.shape[1] / np.maximum(time, 1.0)


def strict_convergence(draws: Floats) -> tuple[Floats, Floats]:
    """As `convergence`, with an R-hat that also tells chains apart by their spread."""
    r_hat, effective = convergence(draws)
    folded = np.abs(draws - np.median(draws, axis=(0, 1)))
    return np.maximum(r_hat, convergence(folded)[0]), effective


@functools.lru_cache(8)
def _normal_quantiles(count: int) -> Floats:
    quantile = NormalDist().inv_cdf
    return np.array([quantile((rank + 0.625) / (count + 0.25)) for rank in range(count)])


def _normal_scores(series: Floats) -> Floats:
    """Each row's values replaced by the normal quantiles of their ranks."""
    scores = np.empty_like(series)
    np.put_along_axis(scores, series.argsort(axis=1), _normal_quantiles(series.shape[1]), axis=1)
    return scores
