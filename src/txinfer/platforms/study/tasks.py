"""The study as tasks, each one method in one repeat. A task's result depends on no other task."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError
from txinfer.core.settings import RunSettings
from txinfer.platforms.methods.normalizer import Normalizer
from txinfer.platforms.settings import Method, StudySettings
from txinfer.platforms.statistics.design import Contrast, parse_contrast
from txinfer.platforms.study import agreement
from txinfer.platforms.study.matched import Matched, split
from txinfer.platforms.study.titration import Row, titrate

TABLES = ("kappa", "reconstruction", "jaccard", "small_n", "skipped")

Tables = dict[str, list[Row]]


def list_tasks(study: StudySettings) -> list[tuple[int, Method]]:
    return [
        (repeat, Method(method)) for repeat in range(1, study.repeats + 1) for method in study.methods or []
    ]


def contrasts_of(data: Matched, study: StudySettings) -> list[Contrast]:
    return [
        parse_contrast(text, data.labels)
        for text in study.contrasts or agreement.usual_contrasts(data.labels)
    ]


def run_task(data: Matched, repeat: int, method: Method, study: StudySettings, run: RunSettings) -> Tables:
    """Every method meets the same splits and samples in a repeat."""
    rng, normalizer = np.random.default_rng([run.seed, repeat]), Normalizer(method, run.published)
    percents, contrasts = sorted({*range(0, 100, study.step), 100}), contrasts_of(data, study)
    (training, holdout), seed = split(data.classes, rng), int(rng.integers(2**31))
    tables: Tables = defaultdict(list)
    try:
        for percent in percents:
            for name, row in titrate(data, normalizer, training, holdout, percent, seed):
                tables[name].append({"percent": percent, **row})
        unscaled = replace(normalizer, rescales=False)
        for contrast in contrasts:
            tables["jaccard"] += agreement.on_all_samples(data, unscaled, contrast, percents, rng)
        tables["small_n"] += agreement.on_few_samples(data, unscaled, contrasts[-1], rng)
    except InputError as error:  # TDM is not defined on every matrix
        tables = {"skipped": [{"reason": str(error)}]}
    task = {"repeat": repeat, "method": method.value}
    return {
        name: [task | {key: np.asarray(value).item() for key, value in row.items()} for row in rows]
        for name, rows in tables.items()
    }


def gather(results: Iterable[Tables]) -> dict[str, pd.DataFrame]:
    """Only the tables that have rows."""
    results = list(results)
    tables = {
        name: pd.DataFrame([row for result in results for row in result.get(name, [])]) for name in TABLES
    }
    if tables["kappa"].empty:
        raise InputError("No method could be run", fix=tables["skipped"]["reason"][0].rstrip("."))
    ordered = ["repeat", "method"]
    return {
        name: each.sort_values(ordered, kind="stable", ignore_index=True)
        for name, each in tables.items()
        if len(each)
    }


def rank_methods(kappas: pd.DataFrame) -> pd.DataFrame:
    """By mean kappa over classifiers and holdouts, at the mixed levels; with each one's gap to the best.

    Repeats share their samples, so the gap's error has Nadeau and Bengio's correction.
    """
    measured = kappas[kappas["reconstruction"] == "none"]
    mixed = measured[measured["percent"].between(1, 99)]
    by_repeat = (mixed if len(mixed) else measured).pivot_table("kappa", "repeat", "method")
    best = by_repeat.mean().idxmax()
    gaps = by_repeat.rsub(by_repeat[best], axis=0)
    table = pd.DataFrame({"kappa": by_repeat.mean(), "gap": gaps.mean()})
    table["gap_error"] = gaps.std() * np.sqrt(1 / len(gaps) + 1 / 2)
    for name, percent, holdout in (("array_to_rnaseq", 0, "rnaseq"), ("rnaseq_to_array", 100, "array")):
        across = measured[(measured["percent"] == percent) & (measured["holdout"] == holdout)]
        table[name] = across.groupby("method")["kappa"].mean()
    return table.sort_values("kappa", ascending=False, kind="stable").reset_index()
