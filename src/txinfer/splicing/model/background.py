"""The background: reads on introns that no transcript holds, from mis-splicing and misalignment."""

import math

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.kernels import kernel
from txinfer.splicing.gene import Gene

# The most that the background puts on an intron, as a share of the reads that span its place.
ANNOTATED_CEILING = 0.04
SHARED_SITE_CEILING = 0.12
OTHER_CEILING = 0.25
# A place whose reads are under this share of the gene's usual depth may be background altogether.
THIN_PLACE = 0.3

# In nats, doubled at a thin place, where the alternative is just an intron of poor coverage.
_STRAY_COST, _ANNOTATED_STRAY_COST = 1.0, 1.75
_LOG_RATE_RANGE = 5.0
_SHAPES = (0.3, 1.0, 4.0, 1e4)


def allowances(gene: Gene, reads: Floats) -> tuple[Floats, Floats]:
    """For each intron, the share of its reads that the background can explain, and the prior cost of that."""
    starts, ends = gene.starts, gene.ends
    spans_start = (starts[:, None] <= starts) & (starts < ends[:, None])
    deepest = np.where(spans_start, reads @ spans_start, 0.0).max(axis=1)
    thin = deepest < THIN_PLACE * np.average(deepest, weights=reads)
    shares_site = ((starts[:, None] == starts) | (ends[:, None] == ends)).sum(axis=1) > 1
    ceiling = np.select(
        [thin, gene.annotated, shares_site], [1.0, ANNOTATED_CEILING, SHARED_SITE_CEILING], OTHER_CEILING
    )
    costs = np.where(gene.annotated, _ANNOTATED_STRAY_COST, _STRAY_COST) * (1 + thin)
    return np.minimum(ceiling * deepest / reads, 1.0), costs


@kernel
def background_scores(counts: Floats, share_explained: Floats) -> Floats:
    """Log probability of each intron's counts as stray reads, without the factorials of the counts.

    Stray reads follow a sample's depth loosely: they are negative binomial, with the best of a few shapes.
    An intron above its ceiling has only `share_explained` of its reads expected, and no such freedom.
    """
    introns, samples = counts.shape
    depth = np.zeros(samples)
    for v in range(introns):
        for i in range(samples):
            depth[i] += counts[v, i]
    scores = np.full(introns, -math.inf)
    for v in range(introns):
        reads = counts[v].sum()
        rate = share_explained[v] * reads / depth.sum()
        for shape in _SHAPES:
            if share_explained[v] < 1 and shape < _SHAPES[-1]:
                continue
            score = information = 0.0
            for i in range(samples):
                count, mean = counts[v, i], rate * depth[i]
                score -= shape * math.log1p(mean / shape)
                information += mean * shape / (mean + shape)
                if count > 0:
                    score += math.lgamma(count + shape) - math.lgamma(shape)
                    score += count * math.log(mean / (mean + shape))
            score -= 0.5 * math.log1p(information * _LOG_RATE_RANGE**2 / (2 * math.pi))
            scores[v] = max(scores[v], score)
    return scores
