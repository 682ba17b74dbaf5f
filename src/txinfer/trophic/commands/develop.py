"""The commands that build and test a model."""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import RESULTS, OutputFolder, Threads, with_settings
from txinfer.trophic.settings import (
    EvaluationSettings,
    LearnerSettings,
    ReferenceSettings,
    SearchSettings,
    TrainingSettings,
)

_TABLE = typer.Argument(help="TPM of labelled transcriptomes: a row each, and a column for each Pfam.")


@with_settings
def train(
    table: Annotated[Path, _TABLE],
    *,
    outdir: OutputFolder = Path("model"),
    tuned: Annotated[
        Path | None, typer.Option(help="The tuned.json of `tune`, in place of the learner's options.")
    ] = None,
    training: TrainingSettings,
    learner: LearnerSettings,
    references: ReferenceSettings,
) -> None:
    """Train a model for `predict --model`."""
    from txinfer.trophic.develop import steps

    steps.train(table, outdir, (training, learner, references), tuned)


@with_settings
def select(
    table: Annotated[Path, _TABLE],
    *,
    outdir: OutputFolder = RESULTS,
    threads: Threads = None,
    training: TrainingSettings,
    search: SearchSettings,
    learner: LearnerSettings,
    references: ReferenceSettings,
) -> None:
    """Find the Pfams whose loss makes a model worse, for `--features`."""
    from txinfer.trophic.develop import steps

    steps.select(table, outdir, (training, learner, references), search, threads)


@with_settings
def tune(
    table: Annotated[Path, _TABLE],
    *,
    outdir: OutputFolder = RESULTS,
    threads: Threads = None,
    training: TrainingSettings,
    search: SearchSettings,
    learner: LearnerSettings,
    references: ReferenceSettings,
) -> None:
    """Search a grid of the learner's settings, for `train --tuned`."""
    from txinfer.trophic.develop import steps

    steps.tune(table, outdir, (training, learner, references), search, threads)


@with_settings
def evaluate(
    table: Annotated[Path | None, _TABLE] = None,
    *,
    outdir: OutputFolder = RESULTS,
    model: Annotated[
        Path | None, typer.Option(help="Score this saved model on the table, and train nothing.")
    ] = None,
    threads: Threads = None,
    evaluation: EvaluationSettings,
    training: TrainingSettings,
    search: SearchSettings,
    learner: LearnerSettings,
    references: ReferenceSettings,
) -> None:
    """Cross-validate with whole species held out, or score a saved model on new cultures."""
    from txinfer.trophic.develop import steps

    steps.evaluate(table, outdir, (training, learner, references), search, evaluation, model, threads)
