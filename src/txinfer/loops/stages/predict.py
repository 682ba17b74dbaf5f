"""Prediction as two tasks, because Nextflow must know a sheet's files before it can stage them."""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import OutputFolder, Threads, with_settings
from txinfer.core.fanout import staged_files, write_samples
from txinfer.core.samples import read_samples
from txinfer.loops.commands import ModelFolder
from txinfer.loops.prediction.sources import SHEET_COLUMN, is_sheet
from txinfer.loops.settings import TO_PREDICT, ModelFileSettings, RepertoireSettings, require_libraries


def check(source: Path, target: Annotated[Path, typer.Option("-o", help="The JSON file to write.")]) -> None:
    """List a sheet's repertoires; none if the source is itself one."""
    write_samples(target, source, read_samples(source, [SHEET_COLUMN]) if is_sheet(source) else [])


@with_settings
def predict(
    source: Path,
    samples: Annotated[Path, typer.Argument(help="The JSON that the check wrote.")],
    *,
    file: Annotated[list[Path] | None, typer.Option(help="Each listed repertoire.")] = None,
    model: ModelFolder = None,
    outdir: OutputFolder,
    threads: Threads = None,
    reading: RepertoireSettings,
    files: ModelFileSettings,
) -> None:
    """Predict for all samples at once, so that a CDR3 that they share is predicted once."""
    require_libraries(*TO_PREDICT)
    from txinfer.loops.prediction import steps

    staged = dict(sorted((sample["name"], path) for sample, path in staged_files(samples, file or [])))
    steps.predict(source, outdir, model, (reading, files), threads, staged)
