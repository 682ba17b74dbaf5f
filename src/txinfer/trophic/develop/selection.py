"""Feature selection by mean decrease in accuracy, on sets in which the phototrophs are thinned out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from txinfer.core.parallel import ordered_map
from txinfer.core.progress import track
from txinfer.trophic.develop import splits
from txinfer.trophic.develop.labelled import Labelled
from txinfer.trophic.develop.scoring import weighted_f1
from txinfer.trophic.model.ensemble import Rows, Trees, scores
from txinfer.trophic.model.learners import fit_trees
from txinfer.trophic.modes import PHOT
from txinfer.trophic.settings import LearnerSettings

PHOTOTROPHS = (50, 80, 100, 120)
SPLITS, TREES, BINS = 10, 100, 16


def importances(
    data: Labelled, learner: LearnerSettings, published: bool, threads: int | None
) -> pd.DataFrame:
    """Each Pfam's score in each set. It is `selected` if any is above 0."""
    available = int(np.count_nonzero(data.modes == PHOT))
    table = pd.DataFrame({"pfam": data.pfams})
    for size in sorted({min(size, available) for size in PHOTOTROPHS}):
        table[f"phot_{size}"] = mean_decrease(
            undersampled(data, size, learner.seed), learner, published, threads
        ).round(4)
    best = table.iloc[:, 1:].max(axis=1)
    return table.assign(importance=best, selected=best > 0)


def undersampled(data: Labelled, phototrophs: int, seed: int) -> Labelled:
    dropped = np.random.default_rng([seed, phototrophs]).permutation(np.flatnonzero(data.modes == PHOT))[
        phototrophs:
    ]
    return data.take(np.setdiff1d(np.arange(len(data.modes)), dropped))


def mean_decrease(
    data: Labelled, learner: LearnerSettings, published: bool, threads: int | None
) -> NDArray[np.float64]:
    """Each column's relative drop in weighted F1 when it is permuted, averaged over the splits."""
    modes = data.modes
    # No tree can split on a column that is the same in every row.
    varying = np.flatnonzero(np.ptp(data.values, axis=0))
    values = np.ascontiguousarray(data.values[:, varying])

    def one_split(job: tuple[int, splits.Split]) -> NDArray[np.float64]:
        number, (learnt, tested) = job
        trees = fit_trees(
            values[learnt], modes[learnt], replace(learner, trees=TREES), None if published else BINS
        )
        return decreases(
            trees,
            values[tested],
            modes[tested],
            lambda column: permutation(learner.seed, number, varying[column], len(tested)),
        )

    jobs = enumerate(splits.shuffled(modes, None if published else data.species, SPLITS, learner.seed))
    means = np.zeros(len(data.pfams))
    if len(varying):
        means[varying] = np.mean(
            list(track(ordered_map(one_split, jobs, threads), "Selecting features", SPLITS)), axis=0
        )
    return means


def permutation(seed: int, split: int, column: int, rows: int) -> NDArray[np.int64]:
    """Each column has its own, so it does not matter which others are permuted."""
    return np.random.default_rng([seed, split, column]).permutation(rows)


def decreases(
    trees: Trees, rows: Rows, modes: NDArray[np.intp], shuffle: Callable[[int], NDArray[np.int64]]
) -> NDArray[np.float64]:
    """A column that no tree uses scores exactly 0. For any other, only the trees that use it are walked."""
    drops = np.zeros(rows.shape[1])
    total = scores(trees, rows)
    unpermuted = weighted_f1(modes, total.argmax(axis=1))
    compact, used = trees.compacted()
    values = rows[:, used]
    for index, column in enumerate(used.tolist() if unpermuted else ()):
        both = np.vstack([values, values])
        both[len(rows) :, index] = values[shuffle(column), index]
        before, after = np.split(scores(compact.using(index), both), 2)
        called = (total + (after - before)).round(7).argmax(axis=1)
        drops[column] = (unpermuted - weighted_f1(modes, called)) / unpermuted
    return drops
