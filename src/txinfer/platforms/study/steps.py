"""The study in its three parts, which one command runs in turn and Nextflow runs as tasks."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.parallel import one_blas_thread, ordered_map
from txinfer.core.progress import track
from txinfer.core.report import REPORT, write_report
from txinfer.core.settings import RunSettings
from txinfer.core.stored import refuse_model_folder
from txinfer.core.tables import write_table
from txinfer.core.work import Work, working_in
from txinfer.platforms.methods.normalizer import FEWEST_SAMPLES, Normalizer
from txinfer.platforms.settings import (
    DataSettings,
    GeneSettings,
    Method,
    Platform,
    StudySettings,
)
from txinfer.platforms.steps import LEFT_OUT, SAMPLES, need, read_inputs, write_inputs
from txinfer.platforms.study import tasks
from txinfer.platforms.study.matched import Matched, match, titrated
from txinfer.platforms.study.titration import AS_MEASURED

Settings = tuple[DataSettings, GeneSettings, StudySettings, RunSettings]

_FILES = [*(f"{name}.tsv" for name in (*tasks.TABLES, "methods")), SAMPLES, LEFT_OUT, REPORT]


@one_blas_thread()
def study(
    outdir: Path, label: str | None, settings: Settings, threads: int | None
) -> dict[str, pd.DataFrame]:
    refuse_model_folder(outdir)
    with working_in(outdir, _FILES, outdates=["*"]) as work:
        data, listed = prepare(work, label, settings), tasks.list_tasks(settings[2])
        results = ordered_map(lambda task: tasks.run_task(data, *task, *settings[2:]), listed, threads)
        return conclude(work, data, track(results, "Methods and repeats", len(listed)))


def prepare(work: Work, label: str | None, settings: Settings) -> Matched:
    data, genes, design, run = settings
    cohort, labels = read_inputs(work, data, genes)
    column = need(labels, "--label").column(label, "--label", cohort)
    matched, samples = match(cohort, column, run.published)
    work.uses(design, run)
    work.parameters |= {
        "label": column.name,
        "contrasts": list(map(str, tasks.contrasts_of(matched, design))),
    }
    write_inputs(work, cohort, samples)
    return matched


def conclude(work: Work, data: Matched, results: Iterable[tasks.Tables]) -> dict[str, pd.DataFrame]:
    tables = tasks.gather(results)
    tables["methods"] = ranking = tasks.rank_methods(tables["kappa"])
    for name, table in tables.items():
        write_table(table.round(5), work.folder / f"{name}.tsv")
    best = ranking["method"].iloc[0]
    jaccard = tables["jaccard"]
    write_report(
        work.folder,
        "txinfer.platforms",
        "study.html",
        parameters=work.parameters,
        shape=data.array.shape,
        class_sizes=data.labels.value_counts().to_dict(),
        has_counts=bool(data.counts.size),
        ranking=ranking,
        jaccard=jaccard[jaccard["percent"].between(1, 99)].groupby("method")["jaccard"].mean().dropna(),
        skipped=tables.get("skipped", pd.DataFrame(columns=["method"])).drop_duplicates("method"),
        figures=_figures(tables, data, Normalizer(Method(best), work.parameters["preset"] == "published")),
    )
    return tables


def _figures(tables: dict[str, pd.DataFrame], data: Matched, best: Normalizer) -> dict[str, Any]:
    from txinfer.platforms import plots

    rows = np.random.default_rng(0).permutation(len(data.classes))
    samples, _ = data.mixed(rows, titrated(len(rows), 50, FEWEST_SAMPLES))
    stages = {"Before": samples, f"After {best.method}": best.fit(samples)[1]}
    platforms = [platform for platform in Platform for _ in samples[platform]]
    kappas, share = tables["kappa"], "RNA-seq in training (%)"
    measured, rebuilt = (kappas[kappas["reconstruction"] == way] for way in (AS_MEASURED, "pca"))
    drawn = {
        "kappa": (measured, "percent", "kappa", ["holdout", "classifier"], (share, "kappa")),
        "rebuilt": (rebuilt, "percent", "kappa", ["holdout", "classifier"], (share, "kappa")),
        "errors": (
            tables["reconstruction"],
            "percent",
            "median_error",
            ["reconstruction", "holdout"],
            (share, "median gene's error"),
        ),
        "jaccard": (
            tables["jaccard"],
            "percent",
            "jaccard",
            ["contrast", "standard"],
            ("RNA-seq (%)", "Jaccard"),
        ),
        "small_n": (
            tables["small_n"],
            "size",
            "jaccard",
            ["contrast", "standard"],
            ("samples a class", "Jaccard"),
        ),
    }
    figures = {name: plots.curves(*each, best.method) for name, each in drawn.items()}
    stacked = {name: np.vstack(list(each.values())) for name, each in stages.items()}
    return {**figures, "components": plots.components(stacked, platforms)}
