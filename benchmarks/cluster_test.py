"""The test's baseline: a Dirichlet-multinomial likelihood ratio on LeafCutter-style clusters."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc, digamma, gammaln, softmax

from txinfer.splicing.differential.moderation import false_discovery_rates

LEAST_CLUSTER_READS, LEAST_INTRON_SHARE = 30, 0.01


def best_log_likelihood(counts: np.ndarray, group: np.ndarray) -> float:
    """Each group has its own proportions, and all share one concentration."""
    totals, member = counts.sum(axis=1), np.eye(group.max() + 1)[group]

    def cost(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        concentration = np.exp(parameters[0])
        shares = softmax(parameters[1:].reshape(member.shape[1], -1), axis=1)[group]
        alpha = concentration * shares
        value = (gammaln(concentration) - gammaln(concentration + totals)).sum() + (
            gammaln(alpha + counts) - gammaln(alpha)
        ).sum()
        slope = alpha * (digamma(alpha + counts) - digamma(alpha))
        overall = (
            concentration * (digamma(concentration) - digamma(concentration + totals)).sum() + slope.sum()
        )
        by_group = member.T @ (slope - shares * slope.sum(axis=1, keepdims=True))
        return -value, -np.append(overall, by_group)

    start = np.append(3.0, np.log(member.T @ counts + 0.5))
    return -minimize(
        cost, start, jac=True, method="L-BFGS-B", bounds=[(-3, 12)] + [(-15, 25)] * (len(start) - 1)
    ).fun


def gene_p_value(places: np.ndarray, counts: np.ndarray, group: np.ndarray) -> float:
    """From counts [intron, sample]. Shared splice sites make clusters, which Simes's rule joins."""
    clusters = connected_components((places[:, None] == places).any(axis=2))[1]
    p_values = []
    for cluster in np.unique(clusters):
        own = counts[clusters == cluster]
        own = own[own.sum(axis=1) >= LEAST_INTRON_SHARE * own.sum()].T
        if own.shape[1] > 1 and own.sum() >= LEAST_CLUSTER_READS:
            gain = best_log_likelihood(own, group) - best_log_likelihood(own, 0 * group)
            p_values.append(chdtrc(own.shape[1] - 1, max(2 * gain, 0)))
    return false_discovery_rates(np.array(p_values)).min() if p_values else np.nan
