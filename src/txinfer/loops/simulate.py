"""Hairpins whose shape follows from their sequence by a known rule. They are no model of real loops."""

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.loops.alphabet import AMINO_ACIDS
from txinfer.loops.geometry.chain import physical
from txinfer.loops.loopset import LoopSet
from txinfer.loops.settings import Kind

# A start of the V gene and how far it leans the tip along x; an end of the J gene and how far along y.
_V_GENES = {"CAS": 6.0, "CAV": -2.0, "CSA": 2.0, "CAL": 10.0}
_J_GENES = {"QYF": 5.0, "LTF": -5.0, "LIW": 2.0, "AFF": -2.0}
_TIP_NOISE = 0.6


def simulate_sequences(
    rng: np.random.Generator, count: int, lengths: tuple[int, int] = (11, 16)
) -> list[str]:
    starts, ends = rng.choice(list(_V_GENES), count), rng.choice(list(_J_GENES), count)
    middles = rng.choice(list(AMINO_ACIDS), (count, lengths[1] - 6)).view(f"U{lengths[1] - 6}")[:, 0]
    sizes = rng.integers(lengths[0], lengths[1] + 1, count) - 6
    return [f"{v}{middle[:size]}{j}" for v, middle, size, j in zip(starts, middles, sizes, ends, strict=True)]


def simulate(seed: int, count: int) -> LoopSet:
    rng = np.random.default_rng(seed)
    sequences = simulate_sequences(rng, count)
    years = rng.integers(2000, 2020, count)
    about = pd.DataFrame({"cdr3": sequences, "set": Kind.CDR.value, "like": ""})
    about = about.assign(
        structure=[f"s{n}" for n in range(count)], deposited=[f"{year}-06-01" for year in years]
    )
    rough = LoopSet.of(about, [_hairpin(sequence, rng) for sequence in sequences])
    return LoopSet(rough.about, physical(rough.xyz, rough.lengths))


def _hairpin(sequence: str, rng: np.random.Generator) -> Floats:
    along = np.linspace(0, 1, len(sequence))
    height = 1 - np.abs(2 * along - 1)
    pleat = 0.9 * (-1.0) ** np.arange(len(sequence)) * (height > 0)
    xyz = np.column_stack([2.95 * (1 - np.cos(np.pi * along)), pleat, 1.35 * len(sequence) * height])
    lean = rng.normal([_V_GENES[sequence[:3]], _J_GENES[sequence[-3:]], 0], _TIP_NOISE)
    return xyz + np.outer(height, lean)
