"""What `train`, `select`, `tune` and `evaluate` do, from their inputs to a results folder."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd

from txinfer.core.errors import InputError, require_extra
from txinfer.core.provenance import read_record, write_record
from txinfer.core.report import REPORT
from txinfer.core.tables import write_table
from txinfer.core.work import Work, working_in
from txinfer.trophic import marprism
from txinfer.trophic.develop.configurations import Variant, read_variants
from txinfer.trophic.develop.cultures import score_cultures
from txinfer.trophic.develop.labelled import Labelled, read_labelled
from txinfer.trophic.develop.report import write_evaluation_report
from txinfer.trophic.model.store import DESCRIPTION, TREES, read_model, train_model, write_model
from txinfer.trophic.settings import (
    EvaluationSettings,
    LearnerSettings,
    ReferenceSettings,
    SearchSettings,
    TrainingSettings,
)

log = logging.getLogger(__name__)

ROWS = "training_rows.tsv"
FEATURES, IMPORTANCE = "features.tsv", "importance.tsv"
TUNED, GRID = "tuned.json", "grid.tsv"
_VALIDATION = (
    "scores",
    "confusion",
    "learning_curve",
    "coverage_curve",
    "held_out",
    "folds",
    "evaluated_rows",
)
_CULTURES = ("culture_scores", "conditions", "cultures")

Common = tuple[TrainingSettings, LearnerSettings, ReferenceSettings]


def train(table: Path, outdir: Path, settings: Common, tuned: Path | None) -> None:
    training, learner, references = settings
    with working_in(outdir, [DESCRIPTION, TREES, ROWS]) as work:
        learner = _read_tuned(tuned) if tuned else learner
        work.uses(learner, tuned=tuned)
        data = _training_rows(work, table, training, references)
        model = train_model(data.values, data.pfams, data.modes, data.names, learner)
        genes = marprism.core_genes(references)[0] if references.core_genes else None
        write_model(work.folder, replace(model, core_genes=genes))
        log.info("The model uses %d of %d Pfams.", len(model.pfams), len(data.pfams))


def select(table: Path, outdir: Path, settings: Common, search: SearchSettings, threads: int | None) -> None:
    require_extra("trophic", "xgboost", "sklearn")
    from txinfer.trophic.develop.selection import importances

    training, learner, references = settings
    with working_in(outdir, [FEATURES, IMPORTANCE, ROWS]) as work:
        work.uses(learner, search)
        scores = importances(
            _training_rows(work, table, training, references), learner, search.published, threads
        )
        if not scores["selected"].any():
            raise InputError("permuting no single Pfam lowers the F1", file=table, fix="Train on all of them")
        # Features stay in the table's order, which decides between equally good splits.
        write_table(scores.loc[scores["selected"], ["pfam", "importance"]], work.folder / FEATURES)
        write_table(
            scores.sort_values("importance", ascending=False, kind="stable"), work.folder / IMPORTANCE
        )
        log.info("%d of %d Pfams selected.", scores["selected"].sum(), len(scores))


def tune(table: Path, outdir: Path, settings: Common, search: SearchSettings, threads: int | None) -> None:
    require_extra("trophic", "xgboost", "sklearn")
    from txinfer.trophic.develop.tuning import best_settings, grid_scores

    training, learner, references = settings
    with working_in(outdir, [TUNED, GRID, ROWS]) as work:
        work.uses(learner, search)
        scores = grid_scores(
            _training_rows(work, table, training, references), learner, search.published, threads
        )
        write_table(scores, work.folder / GRID)
        write_record(work.folder / TUNED, asdict(best_settings(scores, learner)))
        log.info(
            "The best of %d settings scores %.3f. That flatters it: `evaluate` gives a fair figure.",
            len(scores),
            scores["f1"].iloc[0],
        )


def evaluate(
    table: Path | None,
    outdir: Path,
    settings: Common,
    search: SearchSettings,
    evaluation: EvaluationSettings,
    model: Path | None,
    threads: int | None,
) -> dict[str, pd.DataFrame]:
    training, learner, references = settings
    names = [f"{name}.tsv" for name in (_CULTURES if model else _VALIDATION)]
    with working_in(outdir, [*names, REPORT]) as work:
        work.uses(training, table=table)
        if model:
            tables = _score_model(work, table, model, training, references)
        else:
            work.uses(learner, search, evaluation)
            variants = read_variants(
                Variant("model", table, training, learner, evaluation.select, evaluation.tune),
                evaluation.configurations,
            )
            parts = dict(_validate(work, variants, references, search, evaluation.folds, threads))
            tables = {
                stem: pd.concat(
                    {name: part[stem] for name, part in parts.items()}, names=["configuration"]
                ).reset_index(level=0)
                for stem in _VALIDATION
            }
        for stem, frame in tables.items():
            write_table(frame.round(4), work.folder / f"{stem}.tsv")
        write_evaluation_report(work.folder, tables, work.parameters)
    return {stem: frame.reset_index(drop=True) for stem, frame in tables.items()}


def _score_model(
    work: Work, table: Path | None, folder: Path, training: TrainingSettings, references: ReferenceSettings
) -> dict[str, pd.DataFrame]:
    if table is None:
        raise InputError("There is no table to score the model on", fix="Give one")
    model = read_model(folder)
    work.uses(model=folder)
    work.inputs += [folder / DESCRIPTION, folder / TREES]
    tables = score_cultures(
        read_labelled(table, training, _core_genes(training, references), model.pfams), model
    )
    for row in tables["culture_scores"].itertuples():
        log.info(
            "Right: %s of %s %ss (always answering Phot: %s).",
            row.right,
            row.of,
            row.unit,
            row.right_if_always_phot,
        )
    log.info(
        "Rows: %s.",
        "; ".join(f"{name}: {count}" for name, count in tables["cultures"]["status"].value_counts().items()),
    )
    return tables


def _validate(
    work: Work,
    variants: list[Variant],
    references: ReferenceSettings,
    search: SearchSettings,
    folds: int | None,
    threads: int | None,
) -> Iterator[tuple[str, Mapping[str, pd.DataFrame]]]:
    require_extra("trophic", "xgboost", "sklearn")
    from txinfer.trophic.develop.evaluation import Configuration, cross_validate

    # Every table is read first, so that a fault in the last does not wait for the others' folds.
    loaded = [
        (each, read_labelled(each.table, each.training, _core_genes(each.training, references)))
        for each in variants
        if each.table
    ]
    for each, data in loaded:
        files = [each.table, each.training.labels, each.training.features, each.training.exclude]
        work.inputs += filter(None, files)
        select = not (search.published or each.training.features) if each.select is None else each.select
        tune = not search.published if each.tune is None else each.tune
        configuration = Configuration(each.name, data.for_training(), each.learner, select, tune)
        tables = cross_validate(configuration, search.published, folds, threads)
        tables["folds"] = tables["folds"].assign(
            selected=select, tuned=tune, features_given=each.training.features is not None
        )
        overall = tables["scores"].iloc[0]
        log.info("%s: weighted F1 %.3f, standard error %.3f.", each.name, overall["f1"], overall["se"])
        yield each.name, {**tables, "evaluated_rows": data.account()}


def _training_rows(
    work: Work, table: Path, training: TrainingSettings, references: ReferenceSettings
) -> Labelled:
    work.uses(training, references, table=table)
    data = read_labelled(table, training, _core_genes(training, references))
    write_table(data.account(), work.folder / ROWS)
    return data.for_training()


def _core_genes(training: TrainingSettings, references: ReferenceSettings) -> list[str]:
    return marprism.core_genes(references)[0] if training.min_row_coverage or references.core_genes else []


def _read_tuned(path: Path) -> LearnerSettings:
    try:
        return LearnerSettings(**read_record(path))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"these are no settings ({error})", file=path, fix=f"Give the {TUNED} that `tune` wrote"
        ) from error
