"""The background: reads on introns that no transcript holds, from mis-splicing and misalignment."""

import math

import numpy as np

from txinfer.core.kernels import kernel
from txinfer.splicing.model.arrays import Flags, Floats, Ints

# The most that the background puts on an intron, as a share of the reads that span its place.
ANNOTATED_CEILING = 0.04
SHARED_SITE_CEILING = 0.12
OTHER_CEILING = 0.25
# A place whose reads are under this share of the gene's usual depth may be background altogether.
THIN_PLACE = 0.3

_STRAY_COST = 3.0
_LOG_RATE_RANGE = 5.0
_SHAPES = (0.3, 1.0, 4.0, 1e4)


def place_depths(starts: Ints, ends: Ints, reads: Floats) -> tuple[Floats, float]:
    """For each intron, the reads over its deepest point; and the depth that most of the gene's reads have."""
    spans_start = (starts[:, None] <= starts) & (starts < ends[:, None])
    depths = np.where(spans_start, reads @ spans_start, 0.0).max(axis=1)
    return depths, float(np.average(depths, weights=reads))


def ceilings(starts: Ints, ends: Ints, annotated: Flags, reads: Floats) -> Floats:
    """The most reads, over all samples, that the background can explain on each intron."""
    shares_site = ((starts[:, None] == starts) | (ends[:, None] == ends)).sum(axis=1) > 1
    limit = np.select([annotated, shares_site], [ANNOTATED_CEILING, SHARED_SITE_CEILING], OTHER_CEILING)
    depths, usual = place_depths(starts, ends, reads)
    return np.where(depths < THIN_PLACE * usual, depths, limit * depths)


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
            score -= 0.5 * math.log1p(information * _LOG_RATE_RANGE**2 / (2 * math.pi)) + _STRAY_COST
            scores[v] = max(scores[v], score)
    return scores
