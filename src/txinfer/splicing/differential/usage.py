"""Each sample's usage as the test needs it: unbiased at any depth, and with its sampling variance.

The posterior means in `usage.tsv` lean on the cohort where a sample is shallow, which would hide differences.
So usage is estimated again, linearly in the counts, from the fit's transcripts. The fit never saw the groups.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_LEAST_MINOR_READS = 5.0
_LEAST_SHARE = 1e-3


@dataclass(frozen=True)
class Shares:
    """A share is that of one transcript, or of all that hold an intron."""

    values: Floats
    """[share, sample]"""
    read_variance: Floats
    """[share]: of an estimate from one read. It grows as the transcripts' reads get harder to tell apart."""
    spread: Floats
    """[share]: mean * (1 - mean), which the dispersion multiplies."""
    testable: NDArray[np.bool_]


def estimate_shares(counts: Floats, profiles: Floats, typical: Floats, members: Floats) -> Shares:
    """From counts [intron, sample], profiles [transcript, intron] and members [share, transcript]."""
    reads = counts.sum(axis=0)
    typical = np.maximum(typical, _LEAST_SHARE) / np.maximum(typical, _LEAST_SHARE).sum()
    expected = typical @ profiles
    prior = (np.diag(typical) - np.outer(typical, typical)) @ profiles
    # Generalised least squares. The ridge matters only where all reads cannot tell transcripts apart.
    ridge = np.diag(expected + 1e-9) / reads.sum()
    weights = members @ np.linalg.solve(profiles.T @ prior + ridge, prior.T).T
    values = (members @ typical)[:, None] + weights @ (counts / reads - expected[:, None])

    pooled = (counts.sum(axis=1) + 0.5 * expected) / (reads.sum() + 0.5)
    read_variance = np.maximum(weights**2 @ pooled - (weights @ pooled) ** 2, 1e-12)
    mean = np.clip(
        np.average(values, axis=1, weights=np.minimum(reads, np.median(reads))),
        _LEAST_SHARE,
        1 - _LEAST_SHARE,
    )
    spread = mean * (1 - mean)
    # A share that a handful of reads decides can reach no small p-value, and would only dilute the others'.
    minor_reads = reads.sum() * np.minimum(spread / read_variance, 1) * np.minimum(mean, 1 - mean)
    return Shares(values, read_variance, spread, minor_reads >= _LEAST_MINOR_READS)
