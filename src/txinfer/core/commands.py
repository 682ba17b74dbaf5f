"""What all commands share: how they start, how they fail, and their common options."""

import logging
import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from txinfer.core.errors import InputError

BAD_INPUT = 2
SYSTEM_FAULT = 1


class Preset(StrEnum):
    DEFAULT = "default"
    PUBLISHED = "published"


OutputFolder = Annotated[Path, typer.Option("-o", "--outdir", "--out_dir", help="Folder for the results.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random numbers.")]
Threads = Annotated[
    int | None,
    typer.Option(min=1, show_default="all cores", help="Threads to use. Results do not depend on it."),
]


class _App(typer.Typer):
    """Turns a fault that the user can mend into one message and an exit code."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Our matrices are tiny: BLAS workers would only spin on the cores that our own threads need.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        logging.basicConfig(format="%(message)s")
        logging.getLogger("txinfer").setLevel(logging.INFO)
        try:
            return super().__call__(*args, **kwargs)
        except InputError as error:
            message, code = str(error), BAD_INPUT
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
            message, code = f"{error.filename}: {error.strerror}. Check the path.", BAD_INPUT
        except OSError as error:
            message, code = str(error), SYSTEM_FAULT
        typer.echo(f"Error: {message}", err=True)
        raise SystemExit(code)


def command_group(description: str | None = None) -> typer.Typer:
    """A Typer application with txinfer's look and error handling."""
    return _App(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def run_stage(command: Any) -> None:
    """Run one command as a program of its own, as the executables in `bin/` do."""
    app = command_group()
    app.command()(command)
    app()
