"""Cross-validation. Whatever is chosen from data is chosen inside each fold, from its training rows alone."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError, listing
from txinfer.core.parallel import ordered_map
from txinfer.core.progress import track
from txinfer.trophic.develop import selection, splits, tuning
from txinfer.trophic.develop.labelled import Labelled
from txinfer.trophic.develop.scoring import confusion, f1_scores
from txinfer.trophic.develop.thinning import thinned
from txinfer.trophic.model.ensemble import predict, probabilities
from txinfer.trophic.model.learners import fit_trees
from txinfer.trophic.modes import MODES, PROBABILITIES
from txinfer.trophic.settings import LearnerSettings

TRAINING_SHARES = (0.2, 0.4, 0.6, 0.8, 1.0)
COVERAGES = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)
OVERALL = "weighted"

_FOLDS, _PUBLISHED_SPLITS = 5, 6
_BOOTSTRAPS = 2000
_FEWEST_SPECIES = 3


@dataclass(frozen=True)
class Configuration:
    name: str
    data: Labelled
    learner: LearnerSettings
    select: bool
    tune: bool


@dataclass(frozen=True)
class _Fold:
    about: dict[str, Any]
    calls: pd.DataFrame
    """For each tested row: its call at each share of the training data, and at each coverage."""


def cross_validate(
    configuration: Configuration, published: bool, folds: int | None, threads: int | None
) -> dict[str, pd.DataFrame]:
    """The result tables, by the stem of their file's name."""
    data, seed = configuration.data, configuration.learner.seed
    if published:
        parts = splits.published(data.modes, folds or _PUBLISHED_SPLITS)
    else:
        parts = splits.folds(data.modes, _species(data), folds or _FOLDS, seed)
    done = ordered_map(lambda job: _run_fold(configuration, *job, published), enumerate(parts, 1), threads)
    results = list(track(done, f"Evaluating {configuration.name}", len(parts)))
    calls = pd.concat([fold.calls for fold in results], ignore_index=True)

    def scores(column: str) -> pd.DataFrame:
        return _scores(calls, column, published, seed)

    def curve(name: str, steps: Sequence[float]) -> pd.DataFrame:
        tables = {step: scores(f"{name}_{step}") for step in steps}
        return pd.concat(tables, names=[name]).reset_index(level=0)

    matrix = pd.DataFrame(
        confusion(calls["true"].to_numpy(), calls["called"].to_numpy()), columns=list(MODES)
    )
    matrix.insert(0, "true", MODES)
    held_out = calls[["fold", "sample", "species", "label", *PROBABILITIES]].assign(
        prediction=np.array(MODES)[calls["called"]]
    )
    return {
        "scores": scores("called").assign(
            commonest_mode_f1=scores("commonest")["f1"].to_numpy(),
            mean_probability=_claimed(calls),
        ),
        "confusion": matrix,
        "learning_curve": curve("training_share", TRAINING_SHARES),
        "coverage_curve": curve("coverage", COVERAGES),
        "held_out": held_out,
        "folds": pd.DataFrame([fold.about for fold in results]),
    }


def _species(data: Labelled) -> splits.Rows:
    species = data.species
    if species is None or species.max() + 1 < _FEWEST_SPECIES:
        unnamed = data.rows.loc[data.rows["species"] == "", "sample"]
        raise InputError(
            f"whole species are held out, but {listing(unnamed, 3)} has no species"
            if species is None
            else f"whole species are held out, but there are fewer than {_FEWEST_SPECIES}",
            file=data.file,
            fix="Give a 'species' column, here or in --labels; --preset published ignores species",
        )
    return species


def _run_fold(configuration: Configuration, number: int, split: splits.Split, published: bool) -> _Fold:
    learner = configuration.learner
    learnt, tested = map(configuration.data.take, split)
    if configuration.select:
        chosen = np.flatnonzero(selection.importances(learnt, learner, published, threads=1)["selected"])
        # Where the modes are plain, no single Pfam is ever missed; all are then kept.
        if len(chosen):
            learnt, tested = learnt.keep(chosen), tested.keep(chosen)
    if configuration.tune:
        learner = tuning.best_settings(tuning.grid_scores(learnt, learner, published, threads=1), learner)
    trees = fit_trees(learnt.values, learnt.modes, learner)

    rng = np.random.default_rng([learner.seed, number])
    chances = probabilities(trees, tested.values)
    calls: dict[str, Any] = {"fold": number, "true": tested.modes, "called": chances.argmax(axis=1)}
    calls |= {
        "commonest": np.bincount(learnt.modes).argmax(),
        **dict(zip(PROBABILITIES, chances.T, strict=True)),
    }
    # Whole species are added, since that is how a training set grows.
    species = learnt.species
    units = np.arange(len(learnt.modes)) if published or species is None else species
    rank = rng.permutation(units.max() + 1)[units]
    for share in TRAINING_SHARES:
        some = rank < max(round(share * (units.max() + 1)), 1)
        smaller = trees if some.all() else fit_trees(learnt.values[some], learnt.modes[some], learner)
        calls[f"training_share_{share}"] = predict(smaller, tested.values)
    for share in COVERAGES:
        calls[f"coverage_{share}"] = predict(trees, thinned(tested.values, tested.gauge, share, rng))
    sizes = {
        "fold": number,
        "training_rows": len(split[0]),
        "tested_rows": len(split[1]),
        "features": len(learnt.pfams),
    }
    return _Fold(sizes | asdict(learner), tested.rows.assign(**calls))


def _scores(calls: pd.DataFrame, column: str, published: bool, seed: int) -> pd.DataFrame:
    """Published: the mean over splits. Else all calls pooled, with an error from resampling species."""
    units = calls.groupby(calls["fold"] if published else calls["species"].str.casefold())
    matrices = np.array([confusion(unit["true"].to_numpy(), unit[column].to_numpy()) for _, unit in units])
    pooled = matrices.sum(axis=0)
    if published:
        each = pd.DataFrame(f1_scores(matrices))
        f1, error = each.mean().to_numpy(), each.sem().to_numpy()
    else:
        draws = np.random.default_rng(seed).multinomial(
            len(matrices), np.full(len(matrices), 1 / len(matrices)), _BOOTSTRAPS
        )
        f1, error = (
            f1_scores(pooled),
            pd.DataFrame(f1_scores(np.tensordot(draws, matrices, 1))).std().to_numpy(),
        )
    rows, right = (np.array([each.sum(), *each]) for each in (pooled.sum(axis=1), pooled.diagonal()))
    accuracy = right / np.where(rows > 0, rows, np.nan)
    return pd.DataFrame(
        {"class": [OVERALL, *MODES], "f1": f1, "se": error, "accuracy": accuracy, "rows": rows}
    )


def _claimed(calls: pd.DataFrame) -> list[float]:
    """The mean probability of the calls, to set beside their accuracy."""
    sureness = calls[PROBABILITIES].max(axis=1)
    return [sureness.mean(), *(sureness[calls["true"] == mode].mean() for mode in range(len(MODES)))]
