"""Ranks and quantiles along the rows of a matrix. A rank runs from 0, and ties share their mean."""

import numpy as np

from txinfer.core.arrays import Floats, Ints
from txinfer.core.kernels import inner_kernel, kernel


def row_ranks(rows: Floats) -> Floats:
    """NaN has no rank."""
    rows = np.ascontiguousarray(rows)
    ranks = np.empty_like(rows)
    for first in range(0, len(rows), step := max(1, 100_000 // rows.shape[1])):  # stays in the cache
        part = rows[first : first + step]
        _ranks(part, part.argsort(axis=1), ranks[first : first + step])
    return ranks


@kernel
def _ranks(rows: Floats, order: Ints, ranks: Floats) -> None:
    width = rows.shape[1]
    for row in range(len(rows)):
        first = 0
        while first < width:
            value, last = rows[row, order[row, first]], first
            while last + 1 < width and rows[row, order[row, last + 1]] == value:
                last += 1
            for place in range(first, last + 1):
                ranks[row, order[row, place]] = np.nan if np.isnan(value) else (first + last) / 2
            first = last + 1


@inner_kernel
def _mean_rank(ordered: Floats, place: int) -> float:
    value = ordered[place]
    is_tied = (place > 0 and ordered[place - 1] == value) or (
        place + 1 < len(ordered) and ordered[place + 1] == value
    )
    if not is_tied:
        return float(place)
    return float(np.searchsorted(ordered, value) + np.searchsorted(ordered, value, side="right") - 1) / 2


@kernel
def ranks_among(ordered: Floats, rows: Floats) -> Floats:
    """Each value's rank among its row's `ordered` values: between two it is interpolated, and beyond
    them all it lies half a rank outside."""
    ranks, count = np.empty_like(rows), ordered.shape[1]
    for row in range(len(rows)):
        known = ordered[row]
        for column, value in enumerate(rows[row]):
            above = int(np.searchsorted(known, value))
            if above < count and known[above] == value:
                ranks[row, column] = _mean_rank(known, above)
            elif above in (0, count):
                ranks[row, column] = above - 0.5
            else:
                low, high = _mean_rank(known, above - 1), _mean_rank(known, above)
                share = (value - known[above - 1]) / (known[above] - known[above - 1])
                ranks[row, column] = low + share * (high - low)
    return ranks


@kernel
def to_quantiles(ranks: Floats, counts: Ints, targets: Floats) -> Floats:
    """Replace each rank, among its row's `counts` values, by that quantile of the one or the row's target."""
    last = targets.shape[1] - 1
    for row in range(len(ranks)):
        target, stretch = targets[row if len(targets) > 1 else 0], last / max(counts[row] - 1, 1)
        for column in range(ranks.shape[1]):
            if not np.isnan(ranks[row, column]):
                place = min(max(ranks[row, column] * stretch, 0.0), last)
                below = int(place)
                step = target[min(below + 1, last)] - target[below]
                ranks[row, column] = target[below] + (place - below) * step
    return ranks


def mean_quantiles(rows: Floats) -> Floats:
    """The mean of the sorted rows. One with missing values is stretched to the full width."""
    total, places = np.zeros(rows.shape[1]), np.arange(rows.shape[1]) / max(rows.shape[1] - 1, 1)
    for row in rows:
        ordered = np.sort(row)
        if np.isnan(ordered[-1]):
            known = ordered[~np.isnan(ordered)]
            ordered = np.interp(1 + places * (len(known) - 1), np.arange(1, len(known) + 1), known)
        total += ordered
    return total / len(rows)
