"""The physical chain that lies nearest to a predicted one.

A regression's mean has short steps wherever it is unsure. Of all physical chains, the one nearest to that
mean has the least expected squared error.
"""

import math

import numpy as np

from txinfer.core.arrays import Floats, Ints
from txinfer.core.kernels import inner_kernel, kernel
from txinfer.loops.geometry.frame import in_frame

STEP = 3.8
# Angstrom between C-alphas that are 1, 2, 3, or more apart in the chain. 98% of solved loops' pairs comply.
_NEAREST = np.array([STEP, 5.2, 4.8, 4.1])
_FARTHEST = np.array([STEP, 7.3, np.inf, np.inf])

_TOLERANCE = 0.005
_PULLED_SWEEPS, _FIRST_PULL, _MOST_SWEEPS = 30, 0.3, 5000
_SWEEPS_BETWEEN_KICKS = 250


def physical(xyz: Floats, lengths: Ints) -> Floats:
    """Chains in the loop frame, with trans steps, possible bends and no clash."""
    chains = np.array(xyz, np.float64)
    if not _settle_all(chains, lengths):
        raise FloatingPointError("no physical chain was found near a prediction")
    return in_frame(chains, lengths)


@kernel
def _settle_all(chains: Floats, lengths: Ints) -> bool:
    settled = True
    for loop in range(len(chains)):
        settled &= _settle(chains[loop, : lengths[loop]])
    return settled


@kernel
def _settle(chain: Floats) -> bool:
    """Mend one distance after another, at first with a fading pull back to the prediction."""
    predicted = chain.copy()
    for sweep in range(_MOST_SWEEPS):
        pull = _FIRST_PULL * (1 - sweep / _PULLED_SWEEPS)
        if sweep % _SWEEPS_BETWEEN_KICKS == 0:
            _kick(chain, 1e-3 if sweep == 0 else 1.0, sweep)
        elif pull > 0:
            for residue in range(len(chain)):
                for axis in range(3):
                    chain[residue, axis] += pull * (predicted[residue, axis] - chain[residue, axis])
        if _sweep(chain) < _TOLERANCE and pull <= 0:
            return True
    return False


@inner_kernel
def _kick(chain: Floats, size: float, phase: int) -> None:
    """A straight, flat or knotted chain would stay so, for want of a side to bend to."""
    for residue in range(len(chain)):
        for axis in range(3):
            chain[residue, axis] += size * math.sin(phase + (residue + 1) * (1.7 + 0.6 * axis))


@inner_kernel
def _sweep(chain: Floats) -> float:
    """The largest correction that was made."""
    worst = 0.0
    for gap in range(len(chain) - 1, 0, -1):
        nearest, farthest = _NEAREST[min(gap, 4) - 1], _FARTHEST[min(gap, 4) - 1]
        for first in range(len(chain) - gap):
            second = first + gap
            squared = 1e-18
            for axis in range(3):
                squared += (chain[second, axis] - chain[first, axis]) ** 2
            if nearest**2 <= squared <= farthest**2:
                continue
            distance = math.sqrt(squared)
            missing = min(max(distance, nearest), farthest) - distance
            worst = abs(missing) if not abs(missing) <= worst else worst
            for axis in range(3):
                shift = (chain[second, axis] - chain[first, axis]) * missing / (2 * distance)
                chain[first, axis] -= shift
                chain[second, axis] += shift
    return worst
