"""Classifiers and reconstructions, as RNA-seq takes the place of arrays in training."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning

from txinfer.core.arrays import Floats, Ints
from txinfer.platforms.learning.classifiers import folds, kappa, train_linear
from txinfer.platforms.learning.components import principal_axes
from txinfer.platforms.learning.forest import train_forest
from txinfer.platforms.methods.normalizer import FEWEST_SAMPLES, Normalizer
from txinfer.platforms.settings import Classifier, Platform
from txinfer.platforms.study.matched import Matched, titrated

COMPONENTS = 50
AS_MEASURED = "none"

# A reconstruction is the same under any rotation of the components, so it does not need ICA's to settle.
warnings.filterwarnings("ignore", "FastICA did not converge", ConvergenceWarning)

Row = dict[str, Any]


def titrate(
    data: Matched, normalizer: Normalizer, training: Ints, holdout: Ints, percent: int, seed: int
) -> Iterator[tuple[str, Row]]:
    """Rows of the tables `kappa` and `reconstruction`."""
    samples, rows = data.mixed(training, titrated(len(training), percent, FEWEST_SAMPLES))
    fitted, normalized = normalizer.fit(samples)
    values = np.vstack(list(normalized.values()))
    for absent in set(Platform) - samples.keys():
        fitted = fitted.calibrated(absent, data.on(absent)[training])
    classifiers = _classifiers(values, data.classes[rows], seed)
    reconstructions = _reconstructions(values, seed)
    for platform in Platform:
        measured = fitted.transform(platform, data.on(platform)[holdout])
        for way, reconstruct in reconstructions.items():
            seen, where = reconstruct(measured), {"holdout": platform.value, "reconstruction": way}
            for name, predict in classifiers.items():
                yield (
                    "kappa",
                    {**where, "classifier": name, "kappa": kappa(data.classes[holdout], predict(seen))},
                )
            if way != AS_MEASURED:
                errors = gene_errors(measured, seen)
                yield (
                    "reconstruction",
                    {**where, "mean_error": errors.mean(), "median_error": np.median(errors)},
                )


def gene_errors(measured: Floats, reconstructed: Floats) -> Floats:
    """The mean absolute error over the mean absolute deviation, of each gene that varies."""
    deviation = np.abs(measured - measured.mean(axis=0)).mean(axis=0)
    return np.abs(measured - reconstructed).mean(axis=0)[deviation > 1e-12] / deviation[deviation > 1e-12]


def _classifiers(values: Floats, classes: Ints, seed: int) -> dict[str, Callable[[Floats], Ints]]:
    splits = folds(classes, np.arange(len(classes)), seed)
    linear = {
        kind.value: train_linear(kind, values, classes, splits) for kind in (Classifier.LASSO, Classifier.SVM)
    }
    return {name: each.predict for name, each in linear.items()} | {
        "forest": train_forest(values, classes, seed).predict
    }


def _reconstructions(values: Floats, seed: int) -> dict[str, Callable[[Floats], Floats]]:
    centre, axes, _ = principal_axes(values, COMPONENTS)
    independent = FastICA(random_state=seed, max_iter=100).fit((values - centre) @ axes.T)

    def through_ica(samples: Floats) -> Floats:
        return (
            independent.inverse_transform(independent.transform((samples - centre) @ axes.T)) @ axes + centre
        )

    return {
        AS_MEASURED: lambda samples: samples,
        "pca": lambda samples: (samples - centre) @ axes.T @ axes + centre,
        "ica": through_ica,
    }
