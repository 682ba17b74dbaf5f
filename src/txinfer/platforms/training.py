"""Fitting a model on a cohort: choosing the method, normalizing, and training the classifier."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError, listing
from txinfer.core.parallel import ordered_map
from txinfer.core.progress import track
from txinfer.core.settings import RunSettings
from txinfer.platforms.inputs.cohort import Cohort
from txinfer.platforms.inputs.labels import sample_table
from txinfer.platforms.learning.choice import Score, Training, cross_validate
from txinfer.platforms.learning.classifiers import train_linear
from txinfer.platforms.methods.normalizer import Normalizer
from txinfer.platforms.model import TOO_SPARSE, Model, is_full, profiled
from txinfer.platforms.settings import FALLBACK_METHOD, Method, ModelSettings

FEWEST_IN_A_CLASS = 3
MOST_COMPARED = 1000  # samples; cross-validating a method costs their square
_MOST_CLASSES = 100

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fitted:
    model: Model
    samples: pd.DataFrame
    """Every sample: its name, platform, label and status."""
    before: Floats
    after: Floats
    """The samples that are used, complete; and normalized."""
    scores: pd.DataFrame | None
    """Each method that was cross-validated, best first."""
    reason: str
    """Why this method."""
    cautions: list[str]


def fit_model(
    cohort: Cohort, labels: pd.Series | None, settings: ModelSettings, run: RunSettings, threads: int | None
) -> Fitted:
    full = {platform: is_full(matrix) for platform, matrix in cohort.items()}
    profiles, values = {}, {}
    for platform, matrix in cohort.items():
        profiles[platform], values[platform] = profiled(matrix, full[platform], run.published)
    samples = sample_table(cohort)
    used = np.concatenate(list(full.values()))
    samples["label"] = pd.Series(None if labels is None else labels.to_numpy(), samples.index, "str")
    samples["status"] = np.where(used, "ok", f"left out: {TOO_SPARSE}")
    persons = pd.factorize(samples.pop("person"))[0]
    cautions = (
        [] if labels is None else _drop_rare_classes(samples, used, persons) + _check_balance(samples[used])
    )
    classes, names = pd.factorize(samples["label"][used], sort=True)
    training = Training(values, classes, persons[used])
    base = Normalizer(settings.method or FALLBACK_METHOD, run.published, not settings.no_rescale)
    scores, reason = (
        None,
        "as --method says" if settings.method else "the default without labels on both platforms",
    )
    if labels is not None:
        is_chosen = settings.method is None and samples[used].dropna()["platform"].nunique() == 2
        tried = training.thinned(MOST_COMPARED, run.seed) if is_chosen else training
        scores = _compare(base, list(Method) if is_chosen else [base.method], tried, settings, run, threads)
        base = replace(base, method=Method(scores["method"].iloc[0]))
        reason = "the best in cross-validation" if is_chosen else reason
        reason += "" if tried is training else f" on {len(tried.classes):,} of the samples"
    normalizer, normalized = base.fit(values)
    if labels is not None and base.method is Method.RANK and not run.published:
        for platform in values.keys() - set(samples[used].dropna()["platform"]):
            known = {name: each for name, each in values.items() if name is not platform}
            normalizer = base.fit(known)[0].calibrated(platform, values[platform])
            normalized[platform] = normalizer.transform(platform, values[platform])
    after, classifier = np.vstack(list(normalized.values())), None
    if labels is not None:
        rows = training.labelled
        classifier = train_linear(settings.classifier, after[rows], classes[rows], training.splits(run.seed))
    scales = {platform: matrix.scale for platform, matrix in cohort.items()}
    genes = next(iter(cohort.values())).names
    model = Model(genes, normalizer, profiles, scales, list(names), classifier, settings.classifier)
    log.info("Method: %s, %s.", base.method, reason)
    if scores is not None:
        sizes = ", ".join(f"{name} {size}" for name, size in samples["label"][used].value_counts().items())
        log.info("Classes: %s. Kappa in cross-validation: %.2f.", sizes, scores["kappa"][0])
        cautions += ["The classifier does little better than chance."] * bool(scores["kappa"][0] < 0.2)
    if base.method is Method.RANK and len(cohort) > 1:
        cautions.append(
            "Ranks serve a classifier, but leave the platforms apart. To cluster, give another --method."
        )
    for caution in cautions:
        log.warning(caution)
    return Fitted(model, samples, np.vstack(list(values.values())), after, scores, reason, cautions)


def _drop_rare_classes(samples: pd.DataFrame, used: np.ndarray, persons: np.ndarray) -> list[str]:
    sizes = pd.Series(persons)[used].groupby(samples["label"][used]).nunique()
    rare = sizes.index[sizes < FEWEST_IN_A_CLASS]
    if not 2 <= len(sizes) - len(rare) <= _MOST_CLASSES:
        raise InputError(
            f"The labels have {len(sizes) - len(rare)} classes of {FEWEST_IN_A_CLASS} or more samples "
            f"({listing(f'{name}: {size}' for name, size in sizes.items())})",
            fix=f"Name a column with 2 to {_MOST_CLASSES} such classes",
        )
    is_rare = samples["label"].isin(rare) & used
    samples.loc[is_rare, "status"] = f"not trained on: its class has under {FEWEST_IN_A_CLASS} samples"
    samples.loc[is_rare, "label"] = np.nan
    return [f"These classes are too small to learn, and are never predicted: {listing(rare)}."] * bool(
        len(rare)
    )


def _check_balance(samples: pd.DataFrame) -> list[str]:
    counts = pd.crosstab(samples["label"], samples["platform"])
    if counts.shape[1] < 2:
        return []
    if not (counts > 0).all(axis=1).any():
        raise InputError(
            "No class has samples on both platforms, so a classifier would learn the platform",
            fix="Add such samples; or fit on one platform, and `calibrate` for the other",
        )
    shares = counts / counts.sum()
    if (shares.iloc[:, 0] - shares.iloc[:, 1]).abs().sum() / 2 < 0.3:
        return []
    return [
        "The platforms hold the classes in very different shares. Methods that match each gene "
        "across them then remove true differences, and a classifier may lean on the platform."
    ]


def _compare(
    base: Normalizer,
    methods: list[Method],
    training: Training,
    settings: ModelSettings,
    run: RunSettings,
    threads: int | None,
) -> pd.DataFrame:
    def score(method: Method) -> Score | InputError:
        try:
            return cross_validate(replace(base, method=method), settings.classifier, training, run.seed)
        except InputError as error:
            return error

    results = list(track(ordered_map(score, methods, threads, ahead=1), "Cross-validating", len(methods)))
    if all(isinstance(result, InputError) for result in results):
        raise InputError("Cross-validation failed", fix=str(results[0]).rstrip("."))
    table = pd.DataFrame(
        {"method": method.value, "status": str(result)}
        if isinstance(result, InputError)
        else {"method": method.value, **{f"kappa_{name}": value for name, value in result.kappas.items()}}
        | {"loss": result.loss, "status": "ok"}
        for method, result in zip(methods, results, strict=True)
    )
    kappas = table.filter(like="kappa_")
    table = pd.concat(
        [table["method"], kappas.mean(axis=1).rename("kappa"), kappas, table[["loss", "status"]]], axis=1
    )
    return table.sort_values(["loss", "kappa"], ascending=[True, False], ignore_index=True)
