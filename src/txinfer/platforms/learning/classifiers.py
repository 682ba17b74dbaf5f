"""Classifiers, each tuned by cross-validation inside its training samples. Classes are numbered from 0."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import LinearSVC

from txinfer.core.arrays import Floats, Ints
from txinfer.platforms.learning.lasso import largest_penalty, lasso_path
from txinfer.platforms.settings import Classifier

FOLDS = 5

Split = tuple[Ints, Ints]

_COSTS = 10.0 ** np.arange(-1, 3.1, 0.5)  # for samples of about unit length
_LASSO_STEPS = np.geomspace(1, 0.01, 30)

# Costs at the far end of a path converge slowly, and cross-validation passes over them.
warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.(svm|linear_model)")
# Its successor is only in scikit-learn 1.10 and later; pyproject.toml stops before 1.14, which drops it.
warnings.filterwarnings("ignore", "'C' was deprecated", FutureWarning)


class Linear(NamedTuple):
    weights: Floats
    """[class, gene]"""
    intercepts: Floats

    def scores(self, values: Floats) -> Floats:
        """Summed for each sample alone, since a matrix product's last digits depend on the batch."""
        return (
            np.array([(self.weights * row).sum(axis=1) for row in np.ascontiguousarray(values)])
            + self.intercepts
        )

    def predict(self, values: Floats) -> Ints:
        return (values @ self.weights.T + self.intercepts).argmax(axis=1)

    def probabilities(self, values: Floats) -> Floats:
        return softmax(self.scores(values), axis=1)


def folds(classes: Ints, groups: Ints, seed: int) -> list[Split]:
    """Stratified. Samples of one group, such as a patient on both platforms, stay together."""
    fewest = min(len(np.unique(groups[classes == each])) for each in np.unique(classes))
    splitter = StratifiedGroupKFold(min(FOLDS, max(fewest, 2)), shuffle=True, random_state=seed)
    return list(splitter.split(classes, classes, groups))


def kappa(truth: Ints, predicted: Ints) -> float:
    """Cohen's; NaN if only one class occurs."""
    count = max(truth.max(), predicted.max()) + 1
    chance = np.bincount(truth, minlength=count) @ np.bincount(predicted, minlength=count) / len(truth) ** 2
    return float((np.mean(truth == predicted) - chance) / (1 - chance)) if chance < 1 else np.nan


class Paths:
    """A linear classifier at each strength of its penalty, strongest first, on any of these samples."""

    def __init__(self, kind: Classifier, values: Floats, classes: Ints, class_count: int) -> None:
        self.kind, self.classes, self.class_count = kind, classes, class_count
        self.centre, spread = values.mean(axis=0), values.std(axis=0)
        self.spread = np.where(spread > 1e-9, spread, np.inf)
        self.features = self.standard = (values - self.centre) / self.spread
        self.back = None
        if kind is Classifier.LASSO:
            self.penalties = largest_penalty(self.features, np.eye(class_count)[classes]) * _LASSO_STEPS
            return
        self.spread = self.spread * np.sqrt(values.shape[1])
        self.features = self.standard = self.standard / np.sqrt(values.shape[1])
        if values.shape[1] > len(values):  # the weights lie in the span of the samples
            variances, axes = np.linalg.eigh(self.standard @ self.standard.T)
            kept = variances > 1e-9
            self.features, self.back = (
                axes[:, kept] * variances[kept] ** 0.5,
                axes[:, kept] / variances[kept] ** 0.5,
            )

    def along(self, rows: Any = slice(None)) -> Iterator[Linear]:
        """In the coordinates of `features`."""
        features, classes = self.features[rows], self.classes[rows]
        if self.kind is Classifier.LASSO:
            for fitted in lasso_path(features, np.eye(self.class_count)[classes], self.penalties):
                yield Linear(*fitted)
            return
        is_svm = self.kind is Classifier.SVM
        model = (
            LinearSVC(dual=False, tol=1e-3) if is_svm else LogisticRegression(warm_start=True, max_iter=300)
        )
        for cost in _COSTS[::2] / 10 if is_svm else _COSTS:
            model.set_params(C=cost).fit(features, classes)
            weights, intercepts = (
                np.zeros((self.class_count, features.shape[1])),
                np.full(self.class_count, -1e3),
            )
            intercepts[model.classes_] = 0
            scored = model.classes_[-len(model.coef_) :]  # of two classes, only the second has a score
            weights[scored], intercepts[scored] = model.coef_, model.intercept_
            yield Linear(weights, intercepts)

    def on_genes(self, fitted: Linear) -> Linear:
        weights = fitted.weights if self.back is None else fitted.weights @ self.back.T @ self.standard
        weights = weights / self.spread
        return Linear(weights, fitted.intercepts - weights @ self.centre)


def losses(kind: Classifier, scores: Floats, classes: Ints) -> Floats:
    """[step, sample] from `scores` [step, sample, class]: errors for the SVM, and else the deviance."""
    if kind is Classifier.SVM:
        return (scores.argmax(axis=2) != classes).astype(np.float64)
    return -log_softmax(scores, axis=2)[:, np.arange(len(classes)), classes].clip(-12)


def best_step(kind: Classifier, fold_losses: Floats) -> int:
    """From [fold, step]. The LASSO takes the strongest penalty within one standard error of the best."""
    means = fold_losses.mean(axis=0)
    best = int(means.argmin())
    slack = fold_losses[:, best].std(ddof=1) / np.sqrt(len(fold_losses)) if kind is Classifier.LASSO else 0
    return int(np.argmax(means <= means[best] + slack))


def train_linear(kind: Classifier, values: Floats, classes: Ints, splits: list[Split]) -> Linear:
    paths = Paths(kind, values, classes, int(classes.max()) + 1)
    fold_losses = []
    for training, test in splits:
        held_out = paths.features[test]
        scores = np.array([held_out @ each.weights.T + each.intercepts for each in paths.along(training)])
        fold_losses.append(losses(kind, scores, classes[test]).mean(axis=1))
    step = best_step(kind, np.array(fold_losses))
    return paths.on_genes(next(each for index, each in enumerate(paths.along()) if index == step))
