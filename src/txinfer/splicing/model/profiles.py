"""How a transcript's reads spread over its introns (BSEEJ's beta), for the search and the sampler alike.

An intron's weight in a transcript is its `coverage`, which all transcripts share, times that
transcript's `deviation`. A deviation of 0 means that the transcript does not hold the intron.
"""

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.kernels import inner_kernel, kernel


@kernel
def read_profiles(coverage: Floats, deviation: Floats) -> Floats:
    """[K, V]: each transcript's share of reads on each intron."""
    profiles = np.empty(deviation.shape)
    for k in range(len(deviation)):
        total = total_weight(coverage, deviation, k)
        for v in range(len(coverage)):
            profiles[k, v] = coverage[v] * deviation[k, v] / total
    return profiles


@inner_kernel
def total_weight(coverage: Floats, deviation: Floats, k: int) -> float:
    total = 0.0
    for v in range(len(coverage)):
        total += coverage[v] * deviation[k, v]
    return total


@inner_kernel
def holders(deviation: Floats, v: int) -> int:
    count = 0
    for k in range(len(deviation)):
        count += deviation[k, v] > 0
    return count


@inner_kernel
def mix(profiles: Floats, usage: Floats, v: int, out: Floats) -> None:
    """Each sample's expected share of reads on intron v."""
    for i in range(len(out)):
        out[i] = 0.0
    for k in range(len(profiles)):
        share = profiles[k, v]
        if share > 0:
            for i in range(len(out)):
                out[i] += share * usage[k, i]


@kernel
def normalise(usage: Floats) -> None:
    """Make each sample's usage sum to 1."""
    total = np.zeros(usage.shape[1])
    for k in range(len(usage)):
        for i in range(len(total)):
            total[i] += usage[k, i]
    for k in range(len(usage)):
        for i in range(len(total)):
            usage[k, i] /= total[i]


@kernel
def trade(usage: Floats, typical: Floats, coverage: Floats, deviation: Floats, factors: Floats) -> None:
    """Scale each transcript's abundance, and let coverage cancel the change in a `typical` sample.

    Where usage hardly varies the data cannot tell the two apart, so steps in one alone barely move.
    The inverse factors undo the trade, and its Jacobian on the log scale is 1.
    """
    transcripts = len(typical)
    before = np.empty(transcripts)
    for k in range(transcripts):
        before[k] = total_weight(coverage, deviation, k)
    for v in range(len(coverage)):
        old = new = 0.0
        for k in range(transcripts):
            molecules = typical[k] / before[k] * deviation[k, v]
            old += molecules
            new += molecules * factors[k]
        if new > 0:
            coverage[v] *= old / new
    old = new = 0.0
    for k in range(transcripts):
        change = factors[k] * total_weight(coverage, deviation, k) / before[k]
        old += typical[k]
        typical[k] *= change
        new += typical[k]
        for i in range(usage.shape[1]):
            usage[k, i] *= change
    for k in range(transcripts):
        typical[k] *= old / new
    normalise(usage)
