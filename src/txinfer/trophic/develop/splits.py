"""Splitting rows into a part to learn from and a part to test on. Given species, none is on both sides."""

import warnings

import numpy as np
from numpy.typing import NDArray
from sklearn import model_selection

from txinfer.core.errors import InputError

Rows = NDArray[np.intp]
Split = tuple[Rows, Rows]

PUBLISHED_SEED = 7


def shuffled(modes: Rows, species: Rows | None, count: int, seed: int) -> list[Split]:
    """Random 70/30 splits, as feature selection makes them."""
    if species is None or len(np.unique(species)) < 2:
        return list(model_selection.ShuffleSplit(count, test_size=0.3, random_state=seed).split(modes))
    return list(
        model_selection.GroupShuffleSplit(count, test_size=0.3, random_state=seed).split(
            modes, modes, species
        )
    )


def folds(modes: Rows, species: Rows | None, count: int, seed: int) -> list[Split]:
    """Every row is tested once, and the folds are as alike in their modes as they can be."""
    groups = np.arange(len(modes)) if species is None or len(np.unique(species)) < 2 else species
    if count >= len(np.unique(groups)):
        return list(model_selection.LeaveOneGroupOut().split(modes, modes, groups))
    splitter = model_selection.StratifiedGroupKFold(
        min(count, np.bincount(modes).max()), shuffle=True, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a rare mode misses some folds
        return [split for split in splitter.split(modes, modes, groups) if len(split[0]) and len(split[1])]


def published(modes: Rows, count: int) -> list[Split]:
    """MarPRISM's cross-validation: stratified shuffles that test 10%, whatever the species."""
    try:
        return list(
            model_selection.StratifiedShuffleSplit(count, random_state=PUBLISHED_SEED).split(modes, modes)
        )
    except ValueError as error:
        raise InputError(
            f"There are too few rows for the published splits ({error})", fix="Leave out --preset"
        ) from error
