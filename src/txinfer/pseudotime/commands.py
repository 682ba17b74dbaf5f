"""`txinfer pseudotime ...`. Each command imports its numeric libraries when it runs."""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import RESULTS, OutputFolder, Threads, command_group, with_settings
from txinfer.pseudotime.settings import FitSettings, InputSettings, OutputSettings, PanelSettings

Table = Annotated[
    Path, typer.Argument(help="Log expression: cells by genes, genes by cells, or an AnnData .h5ad file.")
]

app = command_group("Order single cells along a trajectory by a few marker genes.")


@app.command()
@with_settings
def fit(
    table: Table,
    *,
    outdir: OutputFolder = RESULTS,
    threads: Threads = None,
    panel: PanelSettings,
    reading: InputSettings,
    fitting: FitSettings,
    output: OutputSettings,
) -> None:
    """Each cell's pseudotime, and when each marker switches or peaks."""
    from txinfer.pseudotime import steps

    steps.fit(table, outdir, (panel, reading, fitting, output), threads)


@app.command()
@with_settings
def timings(
    table: Table,
    *,
    pseudotime: Annotated[str, typer.Option(help="The column of times: of the table, its obs, or --times.")],
    times: Annotated[Path | None, typer.Option(help="A table of cells that has that column.")] = None,
    outdir: OutputFolder = RESULTS,
    threads: Threads = None,
    panel: PanelSettings,
    reading: InputSettings,
    fitting: FitSettings,
    output: OutputSettings,
) -> None:
    """When each marker switches or peaks, on a pseudotime that you already have."""
    from txinfer.pseudotime import steps

    steps.fit(table, outdir, (panel, reading, fitting, output), threads, (times or table, pseudotime))


@app.command()
@with_settings
def place(
    fit_dir: Annotated[Path, typer.Argument(help="The folder that `fit` or `timings` wrote.")],
    table: Table,
    *,
    outdir: OutputFolder,
    threads: Threads = None,
    reading: InputSettings,
    output: OutputSettings,
) -> None:
    """The pseudotime of new cells on a saved fit."""
    from txinfer.pseudotime import steps

    steps.place(fit_dir, table, outdir, (reading, output), threads)
