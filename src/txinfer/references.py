"""`txinfer references ...`: the published files that the analyses download."""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import command_group

app = command_group("Manage the published files that txinfer downloads.")


@app.command()
def fetch(
    references: Annotated[
        Path | None,
        typer.Option(
            "--references",
            "-o",
            show_default="TXINFER_REFERENCES, else ~/.cache/txinfer",
            help="Folder to fill.",
        ),
    ] = None,
) -> None:
    """Download and check MarPRISM's files and train its model, for a machine without a network."""
    from txinfer.trophic import marprism

    typer.echo(f"Ready: {marprism.fetch(references)}")
