"""What a platform's samples look like: for filling gaps, evening out depth, and telling a stranger."""

from typing import NamedTuple

import numpy as np

from txinfer.core.arrays import Flags, Floats

MOST_MISSING = 0.2

_WELL_MEASURED = 3.0  # log2, so about 7 reads
_FEWEST_STEADY_GENES = 20


class Profile(NamedTuple):
    typical: Floats
    """Each gene's mean log expression."""
    depth_genes: Flags
    """Those from which a sample's depth is judged; none if depth is left alone."""
    distances: Floats
    """How near to and how far from `typical` a sample of this platform may lie."""

    def completed(self, values: Floats) -> Floats:
        """At the typical depth, by the median of ratios; and with typical values where some are missing."""
        if self.depth_genes.any():
            depth = _depth(values[:, self.depth_genes], self.typical[self.depth_genes])
            values = np.log2((np.exp2(values) - 1) / depth + 1)
        return np.where(np.isnan(values), self.typical, values)

    def distance(self, completed: Floats) -> Floats:
        return np.sqrt(((completed - self.typical) ** 2).mean(axis=1))


def _depth(values: Floats, typical: Floats) -> Floats:
    """Sample by sample, since each has its own genes without reads."""
    ratios = (np.exp2(values) - 1) / (np.exp2(typical) - 1)
    return np.array([[np.median(row[row > 0]) if (row > 0).any() else 1.0] for row in ratios])


def learn_profile(values: Floats, evens_depth: bool) -> Profile:
    """From log2 values; of x + 1, if it `evens_depth`."""
    typical = np.ma.masked_invalid(values).mean(axis=0).filled(np.nanmean(values))
    steady = typical >= _WELL_MEASURED
    profile = Profile(typical, steady & (evens_depth and steady.sum() >= _FEWEST_STEADY_GENES), np.zeros(2))
    distances = profile.distance(profile.completed(values))
    # A new sample lies further from the mean than one that went into it.
    stretch = np.sqrt((len(values) + 1) / max(len(values) - 1, 1))
    farthest = stretch * max(2 * np.median(distances), 1.25 * np.quantile(distances, 0.99))
    return profile._replace(distances=np.array([0.5 * distances.min(), farthest]))
