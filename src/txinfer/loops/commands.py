"""`txinfer loops ...`. Each command imports its numeric libraries when it runs."""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import RESULTS, OutputFolder, Threads, command_group, with_settings
from txinfer.core.settings import RunSettings
from txinfer.loops.settings import (
    TO_PREDICT,
    TO_TRAIN,
    ExtractSettings,
    ModelFileSettings,
    RepertoireSettings,
    SplitSettings,
    TrainSettings,
    require_libraries,
)

Tables = Annotated[list[Path], typer.Argument(help="Tables of solved loops, or folders of them.")]
ModelFolder = Annotated[
    Path | None, typer.Option(show_default="the one that txinfer ships", help="A folder that `train` wrote.")
]

app = command_group("Predict the 3D shape of T-cell receptor CDR3 loops.")


@app.command()
@with_settings
def predict(
    repertoire: Annotated[
        Path,
        typer.Argument(help="An AIRR, 10x or VDJdb table, FASTA, a plain list, or a sheet of such files."),
    ],
    *,
    model: ModelFolder = None,
    outdir: OutputFolder = RESULTS,
    threads: Threads = None,
    reading: RepertoireSettings,
    files: ModelFileSettings,
) -> None:
    """Give each CDR3 a physical C-alpha chain, with the error to expect at each residue."""
    require_libraries(*TO_PREDICT)
    from txinfer.loops.prediction import steps

    steps.predict(repertoire, outdir, model, (reading, files), threads)


@app.command()
@with_settings
def extract(
    structures: Annotated[list[Path], typer.Argument(help="PDB or mmCIF files, or folders of them.")],
    *,
    outdir: OutputFolder = RESULTS,
    shapes: ExtractSettings,
    run: RunSettings,
) -> None:
    """Take the CDR3 loops out of structures, and merge, cluster and count them."""
    require_libraries("sklearn")
    from txinfer.loops.structures import steps

    steps.extract(structures, outdir, shapes, run)


@app.command()
@with_settings
def train(
    tables: Tables,
    *,
    outdir: OutputFolder,
    threads: Threads = None,
    training: TrainSettings,
    run: RunSettings,
) -> None:
    """Train a model on solved loops, and calibrate its error on held-out ones."""
    require_libraries(*TO_TRAIN)
    from txinfer.loops.learning import steps

    steps.train(tables, outdir, training, run, threads)


@with_settings
def evaluate(
    tables: Tables,
    *,
    outdir: OutputFolder = RESULTS,
    threads: Threads = None,
    training: TrainSettings,
    splitting: SplitSettings,
    run: RunSettings,
) -> None:
    require_libraries(*TO_TRAIN, "xgboost")
    from txinfer.loops.evaluation import steps

    steps.evaluate(tables, outdir, (training, splitting, run), threads)


app.command(help="Train on one part of the loops and score on another, beside three baselines.")(evaluate)
app.command("compare", help="The same for each table of --settings, on one split.")(evaluate)
