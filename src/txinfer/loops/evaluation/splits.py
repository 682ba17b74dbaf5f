"""Training and test parts between which no sequence, and no choice of fragment, leaks."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError, listing
from txinfer.loops.identity import cluster_folds, resembles, without_kin
from txinfer.loops.loopset import LoopSet, of_sets
from txinfer.loops.settings import Kind, Split, SplitSettings


class Part(NamedTuple):
    train: LoopSet
    test: LoopSet


def split(
    loops: LoopSet, kinds: Collection[Kind], settings: SplitSettings, only: Collection[str] | None, seed: int
) -> tuple[list[Part], pd.DataFrame]:
    """The parts; and the test set's loops that are neither learnt nor tested, with the reason."""
    train, test = of_sets(loops, kinds, "--train-sets"), of_sets(loops, [settings.test_set], "--test-set")
    reasons: list[pd.DataFrame] = []

    def keep(test: LoopSet, wanted: np.ndarray, reason: str) -> LoopSet:
        reasons.append(test.about.loc[~wanted, ["cdr3"]].drop_duplicates().assign(reason=reason))
        return test[wanted]

    if settings.split is Split.SETS and settings.test_set in kinds:
        raise InputError(
            f"'{settings.test_set}' would be learnt and tested", fix="Leave it out of --train-sets"
        )
    if settings.split is Split.DATE:
        train, test, earlier = _by_date(train, test, str(settings.date))
        test = keep(test, ~resembles(test.sequences, earlier, settings.identity), "like an earlier sequence")
    if settings.split is Split.SETS and settings.drop_shared:
        train = without_kin(train, test, identity=1)
    if only is not None:
        test = keep(test, test.about["cdr3"].isin(only).to_numpy(), "not among --test-sequences")
    tests = [test]
    if settings.split is Split.CLUSTER and test:
        folds = cluster_folds(test.sequences, settings.folds, settings.identity, seed)
        tests = [test[folds == fold] for fold in np.unique(folds)]
    parts = []
    for each in tests:
        seen = train if settings.split is Split.SETS else without_kin(train, each, settings.identity)
        known = np.isin(each.lengths, seen.main().lengths if seen else [])
        if each := keep(each, known, "no training loop has its length"):
            parts.append(Part(seen, each))
    left_out = pd.concat(reasons)
    if not parts:
        raise InputError(
            f"No loop is left to test ({listing(left_out['reason'].unique())})", fix="Change the split"
        )
    return parts, left_out


def _by_date(train: LoopSet, test: LoopSet, last_day: str) -> tuple[LoopSet, LoopSet, list[str]]:
    """Loops without a date count as early."""
    dated = test[(test.about["deposited"] != "").to_numpy()]
    late = (dated.about["deposited"] > last_day).to_numpy()
    if not late.any():
        span = f"the last is of {dated.about['deposited'].max()}" if dated else "none has a date"
        raise InputError(
            f"No test loop was deposited after {last_day}: {span}",
            fix="Give an earlier --date, and a table with the column 'deposited'",
        )
    return train[(train.about["deposited"] <= last_day).to_numpy()], dated[late], dated[~late].sequences
