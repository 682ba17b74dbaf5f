"""Effective counts: what a gene's reads are worth once technical variation between samples is allowed for.

The multinomial takes every read as independent evidence. Real libraries differ in their bias along the
gene and in each junction's yield, and a model that ignores this invents transcripts to explain it.
"""

import numpy as np

from txinfer.core.arrays import Floats, Ints
from txinfer.splicing.model.mode import LEAST_PSEUDOCOUNT, Mode, Priors, usage_curvature
from txinfer.splicing.model.profiles import read_profiles

_INTRONS_A_BIAS_TERM = 5
_LARGEST_LOG_BIAS = 1.5
_LARGEST_RESIDUAL = 25.0


def effective_counts(
    counts: Floats, current: Floats, starts: Ints, mode: Mode, priors: Priors, most_excess: float
) -> tuple[Floats, float]:
    """Counts [V, N] without each sample's bias and scaled down by its overdispersion, given the mode that
    was fitted to the `current` ones; and the squared coefficient of variation of a junction's yield."""
    profiles = read_profiles(mode.coverage, mode.deviation)
    held = profiles.any(axis=0)
    observed, shares = counts[held], profiles[:, held].T @ mode.usage
    position = np.searchsorted(starts[held], starts) / held.sum() - 0.5
    bias, fitted = np.ones_like(counts), _usage_freedom(current, mode, priors) + held.sum()
    for shape in (position, 4 * position**2 - 1 / 3)[: held.sum() // _INTRONS_A_BIAS_TERM]:
        slopes, freedom = _slopes(observed, shares * bias[held], shape[held])
        bias *= np.exp(np.clip(np.outer(shape, slopes), -_LARGEST_LOG_BIAS, _LARGEST_LOG_BIAS))
        bias /= (shares * bias[held]).sum(axis=0)
        fitted += freedom
    depth = observed.sum(axis=0)
    excess = min(_excess_variance(observed, shares * bias[held] * depth, fitted), most_excess)
    inflation = 1 + excess * depth * _informative_share(profiles[:, held], mode.typical)
    return counts / bias / inflation, excess


def whole_counts(counts: Floats) -> Ints:
    """Round for the sampler, carrying each remainder to the next sample so that no intron loses reads."""
    return np.diff(np.rint(counts.cumsum(axis=1)), axis=1, prepend=0).astype(np.int64)


def _slopes(observed: Floats, shares: Floats, position: Floats) -> tuple[Floats, float]:
    """Each sample's slope of log coverage on `position`, shrunk to 0, and the parameters that this uses."""
    introns, samples = observed.shape
    slopes = np.zeros(samples)
    if samples < 2:
        return slopes, 0.0
    depth = observed.sum(axis=0)
    for _ in range(4):
        tilted = shares * np.exp(np.outer(position, slopes))
        tilted /= tilted.sum(axis=0)
        centre = position @ tilted
        information = depth * (position**2 @ tilted - centre**2)
        slopes += (position @ observed - depth * centre - 0.1 * slopes) / (information + 0.1 + 0.02 * depth)
    expected = tilted * depth + 1e-9
    scatter = np.minimum((observed - expected) ** 2 / (expected + 0.5), 1e4).sum(axis=0) / (introns - 2)
    precision = information / np.maximum(scatter, 1.0) + 1e-9
    slopes -= np.average(slopes, weights=precision)
    # The variance between samples, counted only where it is three standard errors above chance.
    beyond_chance = precision @ slopes**2 - samples - 3 * np.sqrt(2 * samples)
    variance = max(beyond_chance, 0.0) / precision.sum()
    kept = variance * precision / (1 + variance * precision)
    return slopes * kept, float(kept.sum())


def _usage_freedom(counts: Floats, mode: Mode, priors: Priors) -> float:
    """The number of parameters that usage and depth really use, which shrinkage keeps below K a sample."""
    lower = usage_curvature(counts, mode, priors)[0].transpose(2, 0, 1)
    variances = np.linalg.inv(lower + np.tril(lower, -1).transpose(0, 2, 1)).diagonal(axis1=1, axis2=2)
    pseudocounts = priors.concentration * mode.typical + LEAST_PSEUDOCOUNT
    from_prior = variances @ pseudocounts - pseudocounts.sum() / (pseudocounts.sum() + counts.sum(axis=0))
    return float((len(pseudocounts) - from_prior).sum())


def _excess_variance(observed: Floats, expected: Floats, fitted: float) -> float:
    """The c in variance = mean + c * mean**2 that brings Pearson's statistic down to its expectation."""
    usable = expected > 0.5
    squares, mean = (observed - expected)[usable] ** 2, expected[usable]
    freedom = usable.sum() - fitted * usable.sum() / max((expected > 0).sum(), 1)
    if freedom < max(3, 0.1 * usable.sum()):
        return 0.0

    def pearson(excess: float) -> float:
        return float(np.minimum(squares / (mean + excess * mean**2), _LARGEST_RESIDUAL).sum())

    if pearson(0.0) < freedom + 2 * np.sqrt(2 * freedom):
        return 0.0
    low, high = 1e-6, 4.0
    for _ in range(10):
        middle = float(np.sqrt(low * high))
        low, high = (middle, high) if pearson(middle) > freedom else (low, middle)
    return high


def _informative_share(profiles: Floats, typical: Floats) -> float:
    """The share of a gene's reads on a typical one of the introns that tell its transcripts apart."""
    share = typical @ profiles
    information = typical @ profiles**2 / share - share
    return float(np.average(share, weights=np.maximum(information, 0) + 1e-3 * share))
