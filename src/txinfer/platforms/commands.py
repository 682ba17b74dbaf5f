"""`txinfer platforms ...`. Each command imports its numeric libraries when it runs."""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import RESULTS, OutputFolder, Threads, command_group, with_settings
from txinfer.core.settings import RunSettings, Scale
from txinfer.platforms.settings import (
    ComparisonSettings,
    DataSettings,
    GeneSettings,
    Method,
    ModelSettings,
    Platform,
    StudySettings,
)

Label = Annotated[
    str | None, typer.Option(show_default="the sheet's only other", help="The column of classes.")
]
ModelFolder = Annotated[Path, typer.Argument(help="The folder that `fit` or `calibrate` wrote.")]
Table = Annotated[Path, typer.Argument(help="Expression of samples from one platform.")]
OnPlatform = Annotated[
    Platform, typer.Option(case_sensitive=False, help="What the samples were measured on.")
]
OnScale = Annotated[
    Scale | None,
    typer.Option(case_sensitive=False, show_default="told from the values", help="Are they logged?"),
]

app = command_group("Analyse microarray and RNA-seq samples together.")


@app.command()
@with_settings
def fit(
    *,
    label: Label = None,
    outdir: OutputFolder = RESULTS,
    threads: Threads = None,
    data: DataSettings,
    genes: GeneSettings,
    model: ModelSettings,
    run: RunSettings,
) -> None:
    """Normalize the platforms together, train a classifier if there are labels, and save both."""
    from txinfer.platforms import steps

    steps.fit(outdir, label, (data, genes, model, run), threads)


@app.command()
@with_settings
def apply(
    model: ModelFolder,
    table: Table,
    *,
    platform: OnPlatform,
    scale: OnScale = None,
    outdir: OutputFolder = RESULTS,
    genes: GeneSettings,
) -> None:
    """Normalize and classify new samples, each on its own."""
    from txinfer.platforms import steps

    steps.apply(model, table, outdir, platform, scale, genes)


@app.command()
@with_settings
def calibrate(
    model: ModelFolder,
    table: Table,
    *,
    platform: OnPlatform,
    scale: OnScale = None,
    outdir: OutputFolder,
    genes: GeneSettings,
) -> None:
    """Make a model for a platform or a laboratory that training lacked, from unlabelled samples of it."""
    from txinfer.platforms import steps

    steps.calibrate(model, table, outdir, platform, scale, genes)


@app.command()
@with_settings
def test(
    *,
    group: Annotated[
        str | None, typer.Option(show_default="the sheet's only other", help="The column of groups.")
    ] = None,
    method: Annotated[
        Method | None,
        typer.Option(case_sensitive=False, show_default="none", help="Normalize by this first."),
    ] = None,
    outdir: OutputFolder = RESULTS,
    data: DataSettings,
    genes: GeneSettings,
    comparison: ComparisonSettings,
    run: RunSettings,
) -> None:
    """Differential expression between two groups, on either platform or both: moderated t, and voom."""
    from txinfer.platforms import steps

    steps.test(outdir, group, method, (data, genes, comparison, run))


@app.command()
@with_settings
def study(
    *,
    label: Label = None,
    outdir: OutputFolder = RESULTS,
    threads: Threads = None,
    data: DataSettings,
    genes: GeneSettings,
    design: StudySettings,
    run: RunSettings,
) -> None:
    """Compare the methods on samples that were measured on both platforms."""
    from txinfer.platforms.study import steps

    steps.study(outdir, label, (data, genes, design, run), threads)
