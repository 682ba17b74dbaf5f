"""Solved loops with what is known of each."""

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.arrays import Flags, Floats, Ints
from txinfer.core.errors import InputError, listing
from txinfer.loops.alphabet import Tokens, tokenize
from txinfer.loops.geometry.frame import in_frame
from txinfer.loops.settings import LONGEST, Kind


@dataclass(frozen=True)
class LoopSet:
    about: pd.DataFrame
    """A row a loop: `cdr3`, `set`, `structure`, `deposited` (or empty), and `like`, which for a fragment is
    the CDR3 whose shape it was chosen for. The index numbers the loops, and a subset keeps it."""
    xyz: Floats
    """[loop, position, axis] in the loop frame, with zeros past a loop's end."""

    @classmethod
    def of(cls, about: pd.DataFrame, chains: Sequence[Floats]) -> "LoopSet":
        """From C-alphas in any frame."""
        lengths = np.array([len(chain) for chain in chains], np.int64)
        xyz = np.zeros((len(chains), lengths.max() if len(chains) else LONGEST, 3))
        for padded, chain in zip(xyz, chains, strict=True):
            padded[: len(chain)] = chain
        return cls(about.reset_index(drop=True), in_frame(xyz, lengths))

    def __len__(self) -> int:
        return len(self.xyz)

    def __getitem__(self, rows: Any) -> "LoopSet":
        return LoopSet(self.about.iloc[rows], self.xyz[rows])

    @property
    def width(self) -> int:
        return self.xyz.shape[1]

    @functools.cached_property
    def sequences(self) -> list[str]:
        return self.about["cdr3"].tolist()

    @functools.cached_property
    def lengths(self) -> Ints:
        return np.array(self.about["cdr3"].str.len(), np.int64)

    @functools.cached_property
    def tokens(self) -> Tokens:
        return tokenize(self.sequences, self.width)

    @functools.cached_property
    def shares(self) -> Floats:
        """A sequence counts once, however often it was solved."""
        return 1 / self.about.groupby(["set", "cdr3"])["cdr3"].transform("size").to_numpy(np.float64)

    def is_in(self, *kinds: Kind) -> Flags:
        return self.about["set"].isin(kinds).to_numpy()

    @functools.cached_property
    def main_kind(self) -> Kind:
        """The set that is most like real CDR3s. A model predicts loops of this set."""
        return next(kind for kind in Kind if self.is_in(kind).any())

    def main(self) -> "LoopSet":
        return self[self.is_in(self.main_kind)]

    def counts(self) -> pd.DataFrame:
        grouped = self.about.assign(length=self.lengths).groupby(["set", "length"])["cdr3"]
        return grouped.agg(loops="size", sequences="nunique").reset_index()


def of_sets(loops: LoopSet, kinds: Collection[Kind], flag: str) -> LoopSet:
    if not loops.is_in(*kinds).any():
        raise InputError(
            f"No loop is of {listing(kinds)}; there are {listing(loops.about['set'].unique())}",
            fix=f"Change {flag}, or give a table of that set",
        )
    return loops[loops.is_in(*kinds)]
