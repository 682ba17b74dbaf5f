"""A linear model for each gene, and moderated t-statistics (Smyth 2004)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from txinfer.core.arrays import Floats

_SHARE_CHANGED = 0.01
_EFFECT_SD_LIMITS = (0.1, 4.0)


class LinearFit(NamedTuple):
    """A value for each gene. The effect is that of the design's last column, or NaN if it is unknown."""

    effect: Floats
    unscaled_sd: Floats
    variance: Floats
    freedom: Floats
    residuals: Floats
    """[sample, gene]"""


def fit_genes(values: Floats, design: Floats, weights: Floats | None = None) -> LinearFit:
    """Weighted least squares. A missing value, or one without weight, does not count."""
    genes, width = values.shape[1], design.shape[1]
    if (missing := np.isnan(values)).any():
        values, weights = np.where(missing, 0, values), ~missing * (1.0 if weights is None else weights)
    if weights is None:
        inverse = np.linalg.pinv(design.T @ design, hermitian=True)
        coefficients, unscaled = inverse @ (design.T @ values), np.full(genes, inverse[-1, -1])
        freedom = np.full(genes, float(len(design) - np.linalg.matrix_rank(design)))
    else:
        products = (design[:, :, np.newaxis] * design[:, np.newaxis]).reshape(len(design), -1)
        normal = (weights.T @ products).reshape(genes, width, width)
        inverse = np.linalg.pinv(normal, rcond=1e-11, hermitian=True)
        coefficients = np.einsum("gij,jg->ig", inverse, design.T @ (weights * values))
        kept = np.einsum("gij,gji->gi", inverse, normal)  # 1 for each coefficient that the data determine
        unscaled = np.where(kept[:, -1] > 1 - 1e-6, inverse[:, -1, -1], np.nan)
        freedom = np.count_nonzero(weights, axis=0) - np.rint(kept.sum(axis=1))
    residuals = values - design @ coefficients
    squares = np.einsum("sg,sg->g", residuals, residuals if weights is None else residuals * weights)
    effect = np.where(np.isnan(unscaled), np.nan, coefficients[-1])
    return LinearFit(
        effect, np.sqrt(unscaled), squares / np.where(freedom > 0, freedom, np.nan), freedom, residuals
    )


def variance_prior(variance: Floats, freedom: Floats) -> tuple[float, float]:
    """The scale and degrees of freedom of the genes' true variances, by the moments of their logarithms."""
    floored = np.maximum(variance, 1e-5 * (np.median(variance) or 1))
    logs = np.log(floored) - special.digamma(freedom / 2) + np.log(freedom / 2)
    if len(logs) < 2:
        return float(floored.mean()), 0.0
    excess = logs.var(ddof=1) - special.polygamma(1, freedom / 2).mean()
    if excess <= 1e-8:
        return float(floored.mean()), np.inf
    half = np.exp(optimize.brentq(lambda x: special.polygamma(1, np.exp(x)) - excess, -20, 20, xtol=1e-14))
    return float(np.exp(logs.mean() + special.digamma(half) - np.log(half))), 2 * half


def moderated_t(fit: LinearFit, mass: float = 0.95) -> pd.DataFrame:
    """A row for each gene, which is empty for one that cannot be tested."""
    tested = np.flatnonzero(~np.isnan(fit.effect) & (fit.freedom > 0))
    effect, unscaled, variance, freedom = (each[tested] for each in fit[:4])
    prior, prior_freedom = variance_prior(variance, freedom)
    own_share = freedom / (freedom + prior_freedom)
    error = unscaled * np.sqrt(own_share * variance + (1 - own_share) * prior)
    freedom, t = np.minimum(freedom + prior_freedom, freedom.sum()), effect / error
    p_values = 2 * special.stdtr(freedom, -np.abs(t))
    distinct, which = np.unique(freedom, return_inverse=True)
    margin = special.stdtrit(distinct, (1 + mass) / 2)[which] * error
    columns = {"log_fold_change": effect, "lower": effect - margin, "upper": effect + margin, "t": t}
    columns |= {"p_value": p_values, "q_value": stats.false_discovery_control(p_values)}
    columns["log_odds"] = _log_odds(t, unscaled**2, freedom, prior)
    return pd.DataFrame(columns, tested).reindex(range(len(fit.effect)))


def _log_odds(t: Floats, unscaled_variance: Floats, freedom: Floats, prior: float) -> Floats:
    """Smyth's B. The variance of true effects is fitted to the largest t-statistics."""
    count, most = int(np.ceil(_SHARE_CHANGED / 2 * len(t))), freedom.max()
    tails = special.stdtr(freedom, -np.abs(t))
    top = np.lexsort((-np.abs(t), tails))[:count]
    sizes = np.where(freedom[top] < most, -special.stdtrit(most, tails[top]), np.abs(t[top]))
    share = max(count / len(t), _SHARE_CHANGED)
    wanted = ((np.arange(count) + 0.5) / len(t) - (1 - share) * 2 * tails[top]) / share
    ratios = np.where(wanted > 2 * tails[top], sizes / special.stdtrit(most, wanted.clip(1e-300) / 2), 1)
    effect_variance = np.clip(
        unscaled_variance[top] * (ratios**2 - 1), *np.square(_EFFECT_SD_LIMITS) / prior
    ).mean()
    ratio = 1 + effect_variance / unscaled_variance
    evidence = (1 + freedom) / 2 * np.log((t**2 + freedom) / (t**2 / ratio + freedom))
    return special.logit(_SHARE_CHANGED) - np.log(ratio) / 2 + evidence
