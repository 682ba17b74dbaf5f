"""Stretches of any protein that have the shape of a CDR3."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import KDTree

from txinfer.loops.geometry.frame import in_frame
from txinfer.loops.loopset import LoopSet
from txinfer.loops.settings import Kind
from txinfer.loops.structures.chains import Chain


class Fragment(NamedTuple):
    first: int
    last: int
    kind: Kind
    like: str
    rmsd: float


class ShapeIndex:
    def __init__(self, cdr3s: LoopSet, most_rmsd: float) -> None:
        self._most_rmsd = most_rmsd
        by_length = {int(length): cdr3s[cdr3s.lengths == length] for length in np.unique(cdr3s.lengths)}
        self._shapes = {
            length: (loops.sequences, KDTree(loops.xyz[:, :length].reshape(len(loops), -1)))
            for length, loops in by_length.items()
        }

    def search(self, chain: Chain) -> Iterator[Fragment]:
        for length, (sequences, tree) in self._shapes.items():
            if length > len(chain.xyz):
                continue
            windows = sliding_window_view(chain.xyz, length, axis=0).swapaxes(1, 2)
            shapes = in_frame(windows, np.full(len(windows), length)).reshape(len(windows), -1)
            distances, nearest = tree.query(shapes, distance_upper_bound=self._most_rmsd * np.sqrt(length))
            for first in np.flatnonzero(np.isfinite(distances)).tolist():
                last = first + length - 1
                if not chain.fault(first, last):
                    is_flanked = chain.sequence[first] == "C" and chain.sequence[last] in "FW"
                    kind = Kind.CANONICAL if is_flanked else Kind.PUTATIVE
                    yield Fragment(
                        first, last, kind, sequences[nearest[first]], distances[first] / np.sqrt(length)
                    )
