"""The comparison's three parts as tasks. Each draws the same split from the same tables."""

from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from txinfer.core.commands import OutputFolder, Threads, with_settings
from txinfer.core.output import output_file, output_folder
from txinfer.core.settings import RunSettings
from txinfer.core.work import working_in
from txinfer.loops.commands import Tables
from txinfer.loops.evaluation.steps import FILES, Contest
from txinfer.loops.evaluation.trials import Trial
from txinfer.loops.settings import TO_TRAIN, SplitSettings, TrainSettings, require_libraries


@with_settings
def plan(
    tables: Tables,
    *,
    target: Annotated[Path, typer.Option("-o", help="The text file to write.")],
    training: TrainSettings,
    splitting: SplitSettings,
    run: RunSettings,
) -> None:
    """Check the settings and the split, and number the settings, one a line."""
    require_libraries(*TO_TRAIN, "xgboost")
    recipes = Contest.prepare(tables, (training, splitting, run)).recipes
    with output_file(target) as scratch:
        scratch.write_text("".join(f"{number}\n" for number in range(len(recipes))))


@with_settings
def trial(
    tables: Tables,
    *,
    number: Annotated[int, typer.Option(help="Its place among the settings, from 0.")],
    outdir: OutputFolder,
    threads: Threads = None,
    training: TrainSettings,
    splitting: SplitSettings,
    run: RunSettings,
) -> None:
    """Train and test one of the settings."""
    contest = Contest.prepare(tables, (training, splitting, run))
    with output_folder(outdir) as staging:
        for name, table in contest.run(list(contest.recipes)[number], threads)._asdict().items():
            table.to_parquet(staging.path / f"{name}.parquet")


@with_settings
def conclude(
    tables: Tables,
    *,
    trial: Annotated[list[Path], typer.Option(help="Each trial's folder, in the settings' order.")],
    outdir: OutputFolder,
    threads: Threads = None,
    training: TrainSettings,
    splitting: SplitSettings,
    run: RunSettings,
) -> None:
    """Score the trials beside the baselines, and write the report."""
    found = [Trial(*(pd.read_parquet(each / f"{name}.parquet") for name in Trial._fields)) for each in trial]
    with working_in(outdir, FILES) as work:
        Contest.prepare(tables, (training, splitting, run)).conclude(work, found, threads)
