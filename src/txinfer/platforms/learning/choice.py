"""Which method predicts held-out samples of both platforms best?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats, Ints
from txinfer.platforms.learning.classifiers import Paths, Split, best_step, folds, kappa, losses
from txinfer.platforms.methods.normalizer import Normalizer, Samples
from txinfer.platforms.settings import Classifier, Platform

UNLABELLED = -1

_FEWEST_KEPT = 10


@dataclass(frozen=True)
class Training:
    """`classes` and `people` run over the platforms' samples in turn."""

    samples: Samples
    classes: Ints
    people: Ints
    """The same number for samples of the same name."""

    @property
    def labelled(self) -> Ints:
        return np.flatnonzero(self.classes != UNLABELLED)

    @property
    def platforms(self) -> list[Platform]:
        return [platform for platform, values in self.samples.items() for _ in values]

    def splits(self, seed: int) -> list[Split]:
        """Places among the labelled samples."""
        return folds(self.classes[self.labelled], self.people[self.labelled], seed)

    def thinned(self, most: int, seed: int) -> "Training":
        """About `most` samples, with each class's share on each platform. A person stays or goes whole."""
        if len(self.classes) <= most:
            return self
        platforms = np.array(self.platforms)
        lots = pd.Series(np.random.default_rng(seed).random(self.people.max() + 1)[self.people])
        strata = lots.groupby([self.classes, platforms])
        quota = np.maximum(strata.transform("size") * most / len(lots), _FEWEST_KEPT)
        kept = np.isin(self.people, self.people[strata.rank() <= quota])
        samples = {name: values[kept[platforms == name]] for name, values in self.samples.items()}
        return Training(samples, self.classes[kept], self.people[kept])


class Score(NamedTuple):
    kappas: Mapping[Platform, float]
    loss: float
    """The mean over platforms."""


def cross_validate(normalizer: Normalizer, kind: Classifier, training: Training, seed: int) -> Score:
    """The normalizer too is fitted without the held-out samples."""
    labelled, platforms = training.labelled, np.array(training.platforms)
    truth, class_count = training.classes[labelled], int(training.classes.max()) + 1
    scores: dict[int, Floats] = {}
    fold_losses = []
    for _, test in training.splits(seed):
        held = np.isin(np.arange(len(platforms)), labelled[test])
        parts = [
            (platform, values, held[platforms == platform]) for platform, values in training.samples.items()
        ]
        fitted, seen = normalizer.fit({platform: values[~own] for platform, values, own in parts})
        unseen = np.vstack(
            [fitted.transform(platform, values[own]) for platform, values, own in parts if own.any()]
        )
        classes = training.classes[~held]
        known = classes != UNLABELLED
        paths = Paths(kind, np.vstack(list(seen.values()))[known], classes[known], class_count)
        along = np.array(
            [unseen @ each.weights.T + each.intercepts for each in map(paths.on_genes, paths.along())]
        )
        fold_losses.append(losses(kind, along, truth[test]).mean(axis=1))
        scores |= dict(zip(test, along.transpose(1, 0, 2), strict=True))
    best = np.array([scores[place] for place in range(len(truth))])[:, best_step(kind, np.array(fold_losses))]
    own = {platform: platforms[labelled] == platform for platform in training.samples}
    own = {platform: rows for platform, rows in own.items() if rows.any()}
    loss = losses(kind, best[np.newaxis], truth)[0]
    kappas = {platform: kappa(truth[rows], best[rows].argmax(axis=1)) for platform, rows in own.items()}
    return Score(kappas, float(np.mean([loss[rows].mean() for rows in own.values()])))
