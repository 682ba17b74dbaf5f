"""Ranks and quantiles along the rows of a matrix. A rank runs from 0, and ties share their mean."""

import numpy as np

from txinfer.core.arrays import Floats, Ints
from txinfer.core.kernels import inner_kernel, kernel

_HIGHEST = 2**63 - 1


def row_ranks(rows: Floats) -> Floats:
    """NaN has no rank."""
    return ranks_and_quantiles(rows)[0]


def ranks_and_quantiles(rows: Floats) -> tuple[Floats, Floats]:
    """And, from the same sorting, the mean of the sorted rows; which ends in NaN if any value is missing."""
    rows, total = np.ascontiguousarray(rows), np.zeros(rows.shape[1])
    ranks, step = np.empty_like(rows), max(1, 50_000 // rows.shape[1])  # stays in the cache
    low_bits = (1 << rows.shape[1].bit_length()) - 1
    for first in range(0, len(rows), step):
        part = rows[first : first + step]
        keys = _keys(part, part.view(np.int64), low_bits)
        keys.sort(axis=1)
        _ranks(part, keys, low_bits, ranks[first : first + step], total)
    return ranks, total / len(rows)


@kernel
def _keys(rows: Floats, bits: Ints, low_bits: int) -> Ints:
    """Integers in the values' order, whose last bits are the column. They sort faster than argsort."""
    keys = np.empty_like(bits)
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            key = bits[row, column] ^ ((bits[row, column] >> 63) & _HIGHEST)
            keys[row, column] = ((_HIGHEST if np.isnan(rows[row, column]) else key) & ~low_bits) | column
    return keys


@kernel
def _ranks(rows: Floats, keys: Ints, low_bits: int, ranks: Floats, total: Floats) -> None:
    width = rows.shape[1]
    order, ordered = np.empty(width, np.uint32), np.empty(width)
    for row in range(len(rows)):
        for place in range(width):
            column = np.uint32(keys[row, place] & low_bits)
            value, at = rows[row, column], place
            while at > 0 and ordered[at - 1] > value:  # they differ only in the bits that the column took
                order[at], ordered[at] = order[at - 1], ordered[at - 1]
                at -= 1
            order[at], ordered[at] = column, value
        total += ordered
        first = 0
        for last in range(width):
            if last + 1 == width or ordered[last + 1] != ordered[last]:
                rank = np.nan if np.isnan(ordered[last]) else (first + last) / 2
                ranks[row, order[last]] = rank
                for place in range(first, last):
                    ranks[row, order[place]] = rank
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
            place = ranks[row, column] * stretch
            below = np.uint32(min(place, last) if place > 0 else 0.0)
            step = target[np.uint32(min(below + 1, last))] - target[below]
            ranks[row, column] = target[below] + (0.0 if place < 0 else place - below) * step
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
