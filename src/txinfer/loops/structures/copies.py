"""A sequence's repeated structures: one shape that stands for them, and how far they differ."""

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats, Ints
from txinfer.loops.geometry.frame import present
from txinfer.loops.loopset import LoopSet


def merge(loops: LoopSet, threshold: float, published: bool) -> LoopSet:
    """A loop for each set and sequence: the copy nearest to the copies' mean, or as published that mean,
    whose steps are too short. A fragment's copies count only if nearly as like a CDR3 as its best."""
    mse = loops.about["like_rmsd"].astype(float).fillna(0) ** 2
    loops = loops[(mse - mse.groupby(_groups(loops)).transform("min") <= threshold).to_numpy()]
    groups = _groups(loops)
    means = _means(loops.xyz, groups)
    central = pd.Series(((loops.xyz - means[groups]) ** 2).sum(axis=(1, 2)).round(6)).groupby(groups).idxmin()
    about = loops.about.iloc[central].assign(copies=np.bincount(groups))
    return LoopSet(about, means if published else loops.xyz[central])


def spread(loops: LoopSet) -> pd.DataFrame:
    """For sequences with several copies, each position's standard deviation: by axis, and in space."""
    groups = _groups(loops)
    copies, first = np.bincount(groups), loops[np.unique(groups, return_index=True)[1]]
    squares = _means((loops.xyz - _means(loops.xyz, groups)[groups]) ** 2, groups)
    group, place = np.nonzero(present(first.lengths, first.width) & (copies > 1)[:, None])
    variance = squares[group, place] * (copies[group] / (copies[group] - 1))[:, None]
    table = first.about[["cdr3", "set"]].iloc[group].assign(copies=copies[group], position=place + 1)
    table[["sd_x", "sd_y", "sd_z", "sd"]] = np.sqrt(np.column_stack([variance, variance.sum(axis=1)])).round(
        3
    )
    return table


def _groups(loops: LoopSet) -> Ints:
    return np.array(loops.about.groupby(["set", "cdr3"]).ngroup(), np.int64)


def _means(values: Floats, groups: Ints) -> Floats:
    sums = np.zeros((groups.max() + 1, *values.shape[1:]))
    np.add.at(sums, groups, values)
    return sums / np.bincount(groups)[:, None, None]
