"""From coordinates to what a network learns, and back."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from txinfer.core.arrays import Floats, Ints
from txinfer.loops.geometry.frame import present
from txinfer.loops.loopset import LoopSet
from txinfer.loops.recipe import Design
from txinfer.loops.settings import LONGEST

# Unscaled targets spread over some 4 angstrom, and a fresh network's outputs over 1.
_UNSCALED_GAIN = 4.0


@dataclass(frozen=True)
class Target:
    """A target is `offset + scale * gain * output`. Both are [position, axis]."""

    offset: Floats
    scale: Floats
    join: Floats | None = None
    """For steps: [axis, term], the weights of the sums from either end."""

    @classmethod
    def of(cls, loops: LoopSet, design: Design) -> "Target":
        # Steps start out as the sum from the left, fading into that from the right.
        join = np.tile([1.0, 0, 0, 1, 0], (3, 1)) if design.target == "steps" else None
        values = np.full((len(loops), LONGEST, 3), np.nan)
        inside = present(loops.lengths, loops.width)[..., None]
        values[:, : loops.width] = np.where(inside, _unscaled(loops, steps=join is not None), np.nan)
        offset, scale = (np.tile(each, (LONGEST, 1)) for each in _scaling(values.reshape(-1, 3), design))
        if design.scale_by == "column":
            seen = loops.lengths.max()
            offset[:seen], scale[:seen] = _scaling(values[:, :seen], design)
        return cls(offset, scale, join)

    def encode(self, loops: LoopSet) -> Floats:
        values = _unscaled(loops, steps=self.join is not None)
        return (values - self.offset[: loops.width]) / self.scale[: loops.width]

    def decode(self, scaled: Floats, lengths: Ints) -> Floats:
        values = self._unscale(scaled)
        if self.join is not None:
            values = (_join_terms(values, lengths) * self.join).sum(axis=3)
        return values * present(lengths, values.shape[1])[..., None]

    def joined(self, scaled: Floats, loops: LoopSet) -> "Target":
        """With the sums of steps joined by Bayesian ridge, on the network's output for these loops."""
        if self.join is None:
            return self
        from sklearn.linear_model import BayesianRidge

        inside = present(loops.lengths, loops.width)
        terms, truth = _join_terms(self._unscale(scaled), loops.lengths)[inside], loops.xyz[inside]
        ridges = [BayesianRidge(fit_intercept=False).fit(terms[:, axis], truth[:, axis]) for axis in range(3)]
        return replace(self, join=np.array([ridge.coef_ for ridge in ridges]))

    def _unscale(self, scaled: Floats) -> Floats:
        return scaled * self.scale[: scaled.shape[1]] + self.offset[: scaled.shape[1]]


def gain(design: Design) -> float:
    return _UNSCALED_GAIN if design.scaling == "none" else 1.0


def sum_from_left(steps: Any) -> Any:
    return steps.cumsum(axis=1) - steps[:, :1]


def _unscaled(loops: LoopSet, steps: bool) -> Floats:
    """The first residue's step is the one that closes the loop, from the last."""
    if not steps:
        return loops.xyz
    last = loops.xyz[np.arange(len(loops)), loops.lengths - 1]
    return np.diff(loops.xyz, axis=1, prepend=last[:, None])


def _scaling(values: Floats, design: Design) -> tuple[Floats, Floats]:
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    offset, scale = {
        "none": (np.nanmean(values, axis=0), np.ones_like(low)),
        "min_max": (low, high - low),
        "max_abs": (np.zeros_like(low), np.maximum(high, -low)),
    }[design.scaling]
    return offset, np.where(scale > 1e-6, scale, 1.0)


def _join_terms(steps: Floats, lengths: Ints) -> Floats:
    """[loop, position, axis, term]. Each sum is best near the end that it starts from."""
    left = sum_from_left(steps)
    right = left - (left[np.arange(len(left)), lengths - 1] + steps[:, 0])[:, None]
    along = (np.arange(steps.shape[1]) / (lengths[:, None] - 1))[..., None]
    terms = [left * (1 - along), left * along, right * (1 - along), right * along, np.ones_like(left)]
    return np.stack(terms, axis=3)
