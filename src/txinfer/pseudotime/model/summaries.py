"""Point estimates and highest-density intervals from draws."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from txinfer.core.arrays import Floats, Ints

_BINS = 100


class Summary(NamedTuple):
    mean: Floats
    sd: Floats
    mode: Floats
    lower: Floats
    upper: Floats


def evenly(count: int, most: int) -> Ints:
    """At most so many of `count` places, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def shortest_interval(draws: Floats, mass: float) -> tuple[Floats, Floats]:
    """Of each column of `draws`."""
    ordered = np.sort(draws, axis=0)
    span = min(round(mass * len(draws)), len(draws) - 1)
    first, columns = (ordered[span:] - ordered[: len(draws) - span]).argmin(axis=0), np.arange(draws.shape[1])
    return ordered[first, columns], ordered[first + span, columns]


def summarise(draws: Floats, mass: float) -> Summary:
    modes = np.array([_mode(column) for column in draws.T])
    return Summary(draws.mean(axis=0), draws.std(axis=0), modes, *shortest_interval(draws, mass))


def _mode(draws: Floats) -> float:
    """The peak of a kernel density estimate with Silverman's bandwidth, reflected at the ends."""
    low, quartile_1, quartile_3, high = np.quantile(draws, [0.002, 0.25, 0.75, 0.998])
    counts, edges = np.histogram(draws, _BINS, (low, high))
    bandwidth = 0.9 * (quartile_3 - quartile_1) / 1.34 * len(draws) ** -0.2 / (edges[1] - edges[0])
    peak = gaussian_filter1d(counts.astype(float), max(bandwidth, 0.5)).argmax()
    return float(edges[peak : peak + 2].mean())
