"""Samples that have both platforms and a label, and the random choices of one repeat."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.arrays import Flags, Floats, Ints
from txinfer.core.errors import InputError, listing
from txinfer.core.settings import Scale
from txinfer.platforms.inputs.cohort import Cohort
from txinfer.platforms.inputs.labels import sample_table
from txinfer.platforms.model import is_full, profiled
from txinfer.platforms.settings import Platform

FEWEST_IN_A_CLASS = 8


@dataclass(frozen=True)
class Matched:
    array: Floats
    rnaseq: Floats
    """Complete log2 values, a row for each sample."""
    counts: Floats
    """The RNA-seq as it was given, if unlogged; else empty."""
    classes: Ints
    names: np.ndarray
    """Of the classes."""

    @property
    def labels(self) -> pd.Series:
        return pd.Series(self.names[self.classes])

    def on(self, platform: Platform) -> Floats:
        return self.array if platform is Platform.ARRAY else self.rnaseq

    def mixed(self, rows: Ints, is_rnaseq: Flags) -> tuple[dict[Platform, Floats], Ints]:
        """Each of these samples from one platform, and the order in which they then stand."""
        parts = {Platform.ARRAY: rows[~is_rnaseq], Platform.RNASEQ: rows[is_rnaseq]}
        samples = {platform: self.on(platform)[own] for platform, own in parts.items() if len(own)}
        return samples, np.concatenate(list(parts.values()))

    def save(self, file: Path) -> None:
        np.savez(file, **vars(self))

    @classmethod
    def load(cls, file: Path) -> "Matched":
        with np.load(file) as stored:
            return cls(**stored)


def match(cohort: Cohort, labels: pd.Series, published: bool) -> tuple[Matched, pd.DataFrame]:
    """And each sample's status."""
    if len(cohort) < 2:
        raise InputError(
            "The study needs the same samples on both platforms", fix="Give --array and --rnaseq"
        )
    samples = sample_table(cohort).assign(label=labels.to_numpy())
    is_usable = np.concatenate([is_full(matrix) for matrix in cohort.values()]) & samples["label"].notna()
    is_paired = is_usable.groupby(samples["person"]).transform("sum") == 2
    sizes = samples["label"][is_paired].value_counts() // 2
    used = is_paired & samples["label"].isin(sizes.index[sizes >= FEWEST_IN_A_CLASS])
    if samples["label"][used].nunique() < 2:
        array, rnaseq = (listing(cohort[platform].samples[:2]) for platform in Platform)
        raise InputError(
            f"{is_paired.sum() // 2} labelled samples are on both platforms "
            f"(the arrays are {array}; the RNA-seq {rnaseq})",
            fix=f"The study needs two classes of {FEWEST_IN_A_CLASS} such samples, named alike in both",
        )
    values = {}
    for platform, matrix in cohort.items():
        rows = used[samples["platform"] == platform].to_numpy()
        own = samples[used & (samples["platform"] == platform)]
        order = own["person"].argsort().to_numpy()
        values[platform], given = profiled(matrix, rows, published)[1][order], matrix.values[rows][order]
    counts = np.exp2(given) - 1 if matrix.scale is Scale.LINEAR else np.empty(0)
    classes, names = pd.factorize(own["label"].iloc[order], sort=True)
    reasons = [
        "left out: no label, or too many gaps",
        "left out: on one platform",
        "left out: its class is small",
    ]
    samples["status"] = np.select([~is_usable, ~is_paired, ~used], reasons, "ok")
    matched = Matched(values[Platform.ARRAY], values[Platform.RNASEQ], counts, classes, np.array(list(names)))
    return matched, samples[["sample", "platform", "label", "status"]]


def split(classes: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Two thirds of each class for training, in random order; and the holdout."""
    shuffled = rng.permutation(len(classes))
    place = pd.Series(classes[shuffled]).groupby(classes[shuffled]).cumcount().to_numpy()
    is_training = place < np.ceil(2 / 3 * np.bincount(classes))[classes[shuffled]]
    return rng.permutation(shuffled[is_training]), shuffled[~is_training]


def titrated(count: int, percent: int, fewest: int) -> Flags:
    """Which of so many samples are RNA-seq. A platform that is there at all has at least the `fewest`."""
    share = -(-count * percent // 100)
    return np.arange(count) < (share if percent in (0, 100) else min(max(share, fewest), count - fewest))
