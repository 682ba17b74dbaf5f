"""Kernels over introns as intervals. A `track` (a contig, or a contig and a strand) keeps intervals apart."""

from typing import Any

import numpy as np
from numba import typed, types
from numpy.typing import NDArray

from txinfer.core.kernels import kernel

Ints = NDArray[np.int64]

_PAIR = types.UniTuple(types.int64, 2)


def place(track: NDArray[np.integer[Any]], position: Ints) -> Ints:
    """Positions on all tracks laid along one axis, so that one sort orders them."""
    return (track.astype(np.int64) << 33) + position


def overlap_groups(start: Ints, end: Ints) -> Ints:
    """A label for each chain of overlapping intervals. They are sorted by start."""
    reach = np.maximum.accumulate(end)
    return np.cumsum(start >= np.concatenate([start[:1], reach[:-1]])) - 1


@kernel
def new_register() -> Any:
    return typed.Dict.empty(_PAIR, types.int64)


@kernel
def register(numbers: Any, start: Ints, end: Ints) -> Ints:
    """Each interval's number; new ones get the next."""
    found = np.empty(len(start), dtype=np.int64)
    for row in range(len(start)):
        found[row] = numbers.setdefault((start[row], end[row]), len(numbers))
    return found


@kernel
def registered(numbers: Any) -> Ints:
    """[2, interval]: starts and ends, by number."""
    bounds = np.empty((2, len(numbers)), dtype=np.int64)
    for (start, end), number in numbers.items():
        bounds[0, number], bounds[1, number] = start, end
    return bounds


@kernel
def strongest_overlapping(start: Ints, end: Ints, strength: Ints) -> Ints:
    """For each interval, the strongest one that overlaps it, itself included. They are sorted by start."""
    strongest = np.empty(len(start), dtype=np.int64)
    for first in range(len(start)):
        strongest[first] = first
    for first in range(len(start)):
        for second in range(first + 1, len(start)):
            if start[second] >= end[first]:
                break
            if strength[second] > strength[strongest[first]]:
                strongest[first] = second
            if strength[first] > strength[strongest[second]]:
                strongest[second] = first
    return strongest


@kernel
def overlaps_reciprocally(
    start: Ints, end: Ints, chosen: NDArray[np.bool_], percent: int
) -> NDArray[np.bool_]:
    """Does each interval share `percent` of both lengths with a chosen one? They are sorted by start."""
    matched = chosen.copy()
    for first in range(len(start)):
        length = end[first] - start[first]
        for second in range(first + 1, len(start)):
            if 100 * (end[first] - start[second]) < percent * length:
                break
            shared = min(end[first], end[second]) - start[second]
            if 100 * shared >= percent * max(length, end[second] - start[second]):
                matched[first] |= chosen[second]
                matched[second] |= chosen[first]
    return matched


@kernel
def smallest_containing(start: Ints, end: Ints, outer_start: Ints, outer_end: Ints) -> Ints:
    """For each interval, the shortest outer one that contains it, or -1. The inner are sorted by start."""
    found = np.full(len(start), -1, dtype=np.int64)
    for outer in range(len(outer_start)):
        for inner in range(np.searchsorted(start, outer_start[outer]), len(start)):
            if start[inner] >= outer_end[outer]:
                break
            rival = found[inner]
            shorter = (
                rival < 0 or outer_end[outer] - outer_start[outer] < outer_end[rival] - outer_start[rival]
            )
            if end[inner] <= outer_end[outer] and shorter:
                found[inner] = outer
    return found
