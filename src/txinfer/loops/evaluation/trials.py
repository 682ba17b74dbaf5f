"""One contender on every part of a split, residue by residue."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.loops.evaluation.baselines import BASELINES
from txinfer.loops.evaluation.splits import Part
from txinfer.loops.geometry.frame import present
from txinfer.loops.recipe import Recipe

PREDICTED, TRUE, REGRESSED = ([prefix + axis for axis in "xyz"] for prefix in ("", "true_", "regressed_"))


class Trial(NamedTuple):
    residues: pd.DataFrame
    losses: pd.DataFrame

    @classmethod
    def joined(cls, trials: Iterable["Trial"]) -> "Trial":
        return cls(*(pd.concat(tables, ignore_index=True) for tables in zip(*trials, strict=True)))


def try_recipe(name: str, recipe: Recipe, parts: Sequence[Part], seeds: range, threads: int | None) -> Trial:
    from txinfer.loops.learning.training import Trainer

    trials = []
    for seed in seeds:
        trainer = Trainer(recipe, seed, threads)
        for fold, part in enumerate(parts, 1):
            trained = trainer.train(part.train)
            shapes = trained.model.predict(part.test.tokens)
            labels: dict[str, Any] = {"method": name, "seed": seed, "fold": fold}
            residues = _residues(part, labels, shapes.xyz, shapes.regressed, shapes.errors)
            trials.append(Trial(residues, trained.losses.assign(**labels).round(6)))
    return Trial.joined(trials)


def try_baselines(parts: Sequence[Part], seeds: range, threads: int | None) -> pd.DataFrame:
    tables = []
    for name, baseline in BASELINES.items():
        for seed in seeds:
            for fold, part in enumerate(parts, 1):
                xyz = baseline(part.train.main(), part.test, seed, threads)
                labels = {"method": name, "seed": seed, "fold": fold}
                tables.append(_residues(part, labels, xyz, xyz, np.full(xyz.shape[:2], np.nan)))
    return pd.concat(tables, ignore_index=True)


def _residues(
    part: Part, labels: dict[str, object], xyz: Floats, regressed: Floats, errors: Floats
) -> pd.DataFrame:
    about = part.test.about
    inside = present(part.test.lengths, part.test.width)
    loop, place = np.nonzero(inside)
    loops = about[["cdr3", "structure"]].assign(
        first=~about["cdr3"].duplicated(), shared=about["cdr3"].isin(part.train.sequences)
    )
    table = loops.iloc[loop].reset_index(names="loop").assign(position=place + 1)
    for columns, values in ((PREDICTED, xyz), (TRUE, part.test.xyz), (REGRESSED, regressed)):
        table[columns] = values[inside].round(3) + 0.0
    table["expected_error"] = errors[inside].round(3)
    return pd.concat([pd.DataFrame(labels, table.index), table], axis=1)
