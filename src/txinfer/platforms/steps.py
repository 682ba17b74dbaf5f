"""What the commands for a user's own data do, from their inputs to a results folder."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError
from txinfer.core.parallel import one_blas_thread
from txinfer.core.report import REPORT, write_report
from txinfer.core.settings import RunSettings, Scale
from txinfer.core.stored import DESCRIPTION, refuse_model_folder
from txinfer.core.tables import write_matrix, write_table
from txinfer.core.work import Work, working_in
from txinfer.platforms.differential import FDR, compare_groups
from txinfer.platforms.inputs.cohort import Cohort, read_cohort, read_for_model
from txinfer.platforms.inputs.labels import Labels, read_labels
from txinfer.platforms.inputs.matrices import Matrix
from txinfer.platforms.settings import (
    ComparisonSettings,
    DataSettings,
    GeneSettings,
    Method,
    ModelSettings,
    Platform,
)
from txinfer.platforms.statistics.design import parse_contrast
from txinfer.platforms.store import ARRAYS, read_model, write_model
from txinfer.platforms.training import fit_model

NORMALIZED, PREDICTIONS, SAMPLES, LEFT_OUT = (
    "normalized.tsv",
    "predictions.tsv",
    "samples.tsv",
    "left_out.tsv",
)
METHODS, DIFFERENTIAL = "methods.tsv", "differential.tsv"

_EVERY_RUN = [SAMPLES, LEFT_OUT, REPORT]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Results:
    """Each table is the file of its name. `normalized` is genes by samples."""

    samples: pd.DataFrame
    normalized: pd.DataFrame
    predictions: pd.DataFrame | None = None
    methods: pd.DataFrame | None = None


def read_inputs(work: Work, data: DataSettings, genes: GeneSettings) -> tuple[Cohort, Labels | None]:
    work.uses(data, genes)
    labels = None if data.labels is None else read_labels(data.labels)
    return read_cohort(data, genes, labels.table.index if labels else ()), labels


def need(labels: Labels | None, flag: str) -> Labels:
    if labels is None:
        raise InputError(f"{flag} names a column of a sheet, but there is none", fix="Give --labels")
    return labels


def write_inputs(work: Work, cohort: Cohort, samples: pd.DataFrame) -> None:
    """What became of each sample and gene."""
    write_table(samples, work.folder / SAMPLES)
    dropped = [
        (gene, platform.value, why) for platform, each in cohort.items() for gene, why in each.left_out
    ]
    write_table(pd.DataFrame(dropped, columns=["gene", "platform", "reason"]), work.folder / LEFT_OUT)
    work.parameters["decisions"] = {platform.value: each.decisions for platform, each in cohort.items()}


def _write_account(work: Work, cohort: Cohort, samples: pd.DataFrame, template: str, **content: Any) -> None:
    write_inputs(work, cohort, samples)
    write_report(work.folder, __package__, template, parameters=work.parameters, samples=samples, **content)


@one_blas_thread()
def fit(
    outdir: Path,
    label: str | None,
    settings: tuple[DataSettings, GeneSettings, ModelSettings, RunSettings],
    threads: int | None,
) -> Results:
    from txinfer.platforms import plots

    data, genes, modelling, run = settings
    with working_in(outdir, [NORMALIZED, DESCRIPTION, ARRAYS, *_EVERY_RUN], outdates=["*"]) as work:
        cohort, labels = read_inputs(work, data, genes)
        column = need(labels, "--label").column(label, "--label", cohort) if labels or label else None
        fitted = fit_model(cohort, column, modelling, run, threads)
        work.uses(modelling, run)
        work.parameters |= {
            "label": None if column is None else column.name,
            "method": fitted.model.normalizer.method,
        }
        write_model(work.folder, fitted.model)
        samples, used = fitted.samples, ~fitted.samples["status"].str.startswith("left out").to_numpy()
        twice = samples["sample"].duplicated(keep=False)
        samples.insert(
            1, "column", samples["sample"].mask(twice, samples["sample"] + "." + samples["platform"])
        )
        gaps = np.vstack([np.isnan(matrix.values) for matrix in cohort.values()])[used]
        normalized = _write_normalized(
            work, fitted.model.genes, list(samples["column"][used]), fitted.after, gaps
        )
        if fitted.scores is not None:
            write_table(fitted.scores.round(4), work.folder / METHODS)
        stages = {"Before": fitted.before, f"After {fitted.model.normalizer.method}": fitted.after}
        figure = plots.components(stages, list(samples["platform"][used]))
        _write_account(work, cohort, samples, "fit.html", fitted=fitted, figure=figure)
    return Results(samples, normalized, methods=fitted.scores)


def calibrate(
    folder: Path,
    source: Path | pd.DataFrame,
    outdir: Path,
    platform: Platform,
    scale: Scale | None,
    genes: GeneSettings,
) -> Results:
    from txinfer.platforms import plots

    model = read_model(folder)
    if model.normalizer.published:
        raise InputError(
            "A published model learns each holdout anew", fix="Run `apply`, which needs no calibration"
        )
    if outdir.exists() and outdir.samefile(folder):
        refuse_model_folder(outdir)
    with working_in(outdir, [NORMALIZED, DESCRIPTION, ARRAYS, *_EVERY_RUN], outdates=["*"]) as work:
        work.uses(genes, input=source, model=folder / ARRAYS)
        work.parameters |= {"platform": platform, "scale": scale}
        matrix = read_for_model(source, platform, scale, genes, model.genes)
        calibrated, used = model.calibrated(matrix)
        write_model(work.folder, calibrated)
        if used.sum() < 30:
            log.warning("A calibration on %d samples is noisy. Give some dozens.", used.sum())
        values, status = calibrated.apply(matrix)
        samples, normalized = _write_applied(work, matrix, values, status)
        own, fits = model.normalizer.reference_platform, ~np.isnan(values[:, 0])
        reference = model.normalizer.reference
        stages = {
            "Before": np.vstack([reference, calibrated.profiles[platform].completed(matrix.values[fits])]),
            "After": np.vstack([model.normalizer.transform(own, reference), values[fits]]),
        }
        figure = plots.components(stages, [own] * len(reference) + [platform] * int(fits.sum()))
        _write_account(
            work, {platform: matrix}, samples, "calibrate.html", model=model, used=used.sum(), figure=figure
        )
    return Results(samples, normalized)


def apply(
    folder: Path,
    source: Path | pd.DataFrame,
    outdir: Path,
    platform: Platform,
    scale: Scale | None,
    genes: GeneSettings,
) -> Results:
    model = read_model(folder)
    if platform not in model.profiles and not model.normalizer.published:
        raise InputError(
            f"the model has seen no {platform} sample",
            file=folder,
            fix=f"First run: txinfer platforms calibrate MODEL TABLE --platform {platform} -o NEW_MODEL, "
            "with some dozens of such samples, which need no labels",
        )
    refuse_model_folder(outdir)
    with working_in(
        outdir, [NORMALIZED, *_EVERY_RUN, *[PREDICTIONS] * bool(model.classes)], outdates=["*"]
    ) as work:
        work.uses(genes, input=source, model=folder / ARRAYS)
        work.parameters |= {"platform": platform, "scale": scale}
        matrix = read_for_model(source, platform, scale, genes, model.genes)
        if not scale and not model.normalizer.published and matrix.scale is not model.scales[platform]:
            raise InputError(
                f"the values look {matrix.scale}, "
                f"but the model's {platform} table was {model.scales[platform]}",
                file=matrix.file,
                fix="Check --platform. If the table differs from training only by log2(x + 1), give --scale",
            )
        values, status = model.apply(matrix)
        samples, normalized = _write_applied(work, matrix, values, status)
        predictions = model.predictions(matrix.samples, values, status) if model.classes else None
        if predictions is not None:
            write_table(predictions.round(5), work.folder / PREDICTIONS)
        _write_account(work, {platform: matrix}, samples, "apply.html", model=model, predictions=predictions)
    return Results(samples, normalized, predictions)


@one_blas_thread()
def test(
    outdir: Path,
    group: str | None,
    method: Method | None,
    settings: tuple[DataSettings, GeneSettings, ComparisonSettings, RunSettings],
) -> pd.DataFrame:
    from txinfer.platforms import plots

    data, genes, comparison, run = settings
    refuse_model_folder(outdir)
    with working_in(outdir, [DIFFERENTIAL, *_EVERY_RUN], outdates=["*"]) as work:
        cohort, labels = read_inputs(work, data, genes)
        sheet = need(labels, "--group")
        groups = sheet.column(group, "--group", cohort)
        contrast = parse_contrast(comparison.contrast, groups, comparison.reference)
        covariates = [sheet.categories(name, cohort) for name in comparison.covariates or []]
        covariates += [sheet.numbers(name, cohort) for name in comparison.numeric_covariates or []]
        if run.published and len(cohort) > 1:
            method = method or Method.QN
        tested = compare_groups(cohort, groups, contrast, covariates, method, run.published)
        work.uses(comparison, run)
        work.parameters |= {"group": groups.name, "contrast": str(contrast), "method": method}
        table = tested.genes.sort_values("p_value", kind="stable", ignore_index=True)
        write_table(table, work.folder / DIFFERENTIAL)
        found = table.dropna(subset="p_value")
        content = {
            "genes": found,
            "notes": tested.notes,
            "rate": FDR,
            "figure": plots.differences(found, FDR),
        }
        _write_account(work, cohort, tested.samples, "test.html", **content)
    return table


def _write_applied(
    work: Work, matrix: Matrix, values: Floats, status: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The new samples' table, and their normalized values."""
    samples = pd.DataFrame({"sample": matrix.samples, "platform": matrix.platform.value, "status": status})
    return samples, _write_normalized(work, matrix.names, matrix.samples, values, np.isnan(matrix.values))


def _write_normalized(
    work: Work, genes: list[str], samples: list[str], values: Floats, gaps: Any
) -> pd.DataFrame:
    """What was missing stays so."""
    table = pd.DataFrame(np.where(gaps, np.nan, values).T, pd.Index(genes, name="gene"), samples)
    write_matrix(table, work.folder / NORMALIZED)
    return table
