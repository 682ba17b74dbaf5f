"""The `txinfer` command. It imports no numeric library, so that help appears at once."""

from typing import Annotated

import typer

from txinfer import __version__, references
from txinfer.core.commands import command_group
from txinfer.demo import demo
from txinfer.loops import commands as loops
from txinfer.platforms import commands as platforms
from txinfer.pseudotime import commands as pseudotime
from txinfer.splicing import commands as splicing
from txinfer.trophic import commands as trophic

app = command_group("Infer what a sequencing experiment does not measure directly.")
app.command()(demo)
app.add_typer(splicing.app, name="splicing")
app.add_typer(trophic.app, name="trophic")
app.add_typer(pseudotime.app, name="pseudotime")
app.add_typer(platforms.app, name="platforms")
app.add_typer(loops.app, name="loops")
app.add_typer(references.app, name="references")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"txinfer {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Declare the options that come before an analysis's name."""
