"""Grid search by five-fold cross-validation, on a set with at most 100 phototrophs."""

import itertools
from dataclasses import replace
from typing import Any

import pandas as pd

from txinfer.core.parallel import ordered_map
from txinfer.core.progress import track
from txinfer.trophic.develop import splits
from txinfer.trophic.develop.labelled import Labelled
from txinfer.trophic.develop.scoring import weighted_f1
from txinfer.trophic.develop.selection import undersampled
from txinfer.trophic.model.ensemble import Trees, levels, predict
from txinfer.trophic.model.learners import fit_trees
from txinfer.trophic.settings import Learner, LearnerSettings

FOLDS, PHOTOTROPHS = 5, 100
TREE_COUNTS = (1000, 100, 10)

# MarPRISM's values come first, so that a tie goes to them.
_GRIDS: dict[str, dict[str, tuple[Any, ...]]] = {
    "published": {
        "depth": (3, 10, 20),
        "learning_rate": (0.1, 0.05, 0.15, 0.2),
        "gamma": (0.0, 0.5, 1.0),
        "reg_lambda": (1.0, 0.5, 0.0),
    },
    Learner.XGBOOST: {"depth": (3, 10), "learning_rate": (0.1,), "gamma": (0.0, 1.0), "reg_lambda": (1.0,)},
    Learner.FOREST: {"depth": (100, 3), "min_leaf": (1, 3)},
}
_AMPLE_DEPTH = 10


def grid_scores(
    data: Labelled, learner: LearnerSettings, published: bool, threads: int | None
) -> pd.DataFrame:
    """Each setting's mean weighted F1 and its standard error, the best first."""
    grid = dict(_GRIDS["published" if published and learner.learner == Learner.XGBOOST else learner.learner])
    depths = grid.pop("depth")
    data = undersampled(data, PHOTOTROPHS, learner.seed)
    folds = splits.folds(data.modes, None if published else data.species, FOLDS, learner.seed)

    def score(job: tuple[tuple[Any, ...], splits.Split]) -> list[dict[str, Any]]:
        """Fewer trees are the first of the most; and trees that never met one limit need no higher one."""
        values, (learnt, tested) = job
        rows = []
        unbounded: Trees | None = None
        for depth in depths:
            chosen = {"depth": depth, **dict(zip(grid, values, strict=True))}
            reusable = unbounded if depth > _AMPLE_DEPTH else None
            trees = reusable or fit_trees(
                data.values[learnt], data.modes[learnt], replace(learner, trees=TREE_COUNTS[0], **chosen)
            )
            unbounded = trees if depth == _AMPLE_DEPTH and len(levels(trees)) <= depth else None
            for count in TREE_COUNTS:
                called = predict(trees.first(count / TREE_COUNTS[0]), data.values[tested])
                rows.append({"trees": count, **chosen, "f1": weighted_f1(data.modes[tested], called)})
        return rows

    jobs = list(itertools.product(itertools.product(*grid.values()), folds))
    scored = pd.DataFrame(
        [row for rows in track(ordered_map(score, jobs, threads), "Tuning", len(jobs)) for row in rows]
    )
    table = scored.groupby(list(scored.columns[:-1]), sort=False).agg(f1=("f1", "mean"), se=("f1", "sem"))
    return table.round(4).sort_values("f1", ascending=False, kind="stable").reset_index()


def best_settings(scores: pd.DataFrame, learner: LearnerSettings) -> LearnerSettings:
    return replace(
        learner,
        **{
            str(name): value
            for name, value in scores.drop(columns=["f1", "se"]).to_dict("records")[0].items()
        },
    )
