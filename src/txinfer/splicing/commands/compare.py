"""`txinfer splicing test` and `txinfer splicing plot`: what is done with a finished fit."""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import with_settings
from txinfer.splicing.settings import DesignSettings

Fit = Annotated[Path, typer.Argument(help="The results folder of `run`, `fit` or the pipeline.")]


@with_settings
def test(
    fit: Fit,
    *,
    samples: Annotated[Path, typer.Option(help="Sheet with 'sample', the groups and any covariates.")],
    outdir: Annotated[
        Path | None, typer.Option("-o", "--outdir", show_default="the fit's", help="Folder for the results.")
    ] = None,
    settings: DesignSettings,
) -> None:
    """Test every gene for a difference in transcript usage between groups."""
    from txinfer.splicing.analysis import compare_groups

    compare_groups(fit, samples, outdir or fit, settings)


def plot(
    fit: Fit,
    gene: Annotated[str, typer.Option("-g", "--gene", help="Its ID or name.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="SVG file to write.")],
    samples: Annotated[
        Path | None, typer.Option(help="Sheet with the groups, if not those last tested.")
    ] = None,
    group: Annotated[str, typer.Option(help="That sheet's column of groups.")] = "group",
) -> None:
    """Draw one gene: its introns by group, its transcripts, and their usage in each sample."""
    from txinfer.splicing.results.figures import write_plot

    write_plot(fit, gene, output, samples, group)
