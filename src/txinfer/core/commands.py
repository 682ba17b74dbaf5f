"""What all commands share: how they start, how they fail, and their common options."""

import atexit
import dataclasses
import functools
import gc
import inspect
import logging
import os
import signal
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from txinfer.core.errors import BAD_INPUT, KILLED, SYSTEM_FAULT, InputError
from txinfer.core.output import discard_unfinished

RESULTS = Path("results")

OutputFolder = Annotated[Path, typer.Option("-o", "--outdir", "--out_dir", help="Folder for the results.")]
Threads = Annotated[
    int | None,
    typer.Option(min=1, show_default="all cores", help="Threads to use. Results do not depend on it."),
]


def _end_tidily(number: int, _frame: object) -> None:
    """An exception would wait for the threads' jobs, which a scheduler does not."""
    import multiprocessing

    for worker in multiprocessing.active_children():
        worker.terminate()
    discard_unfinished()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


class _App(typer.Typer):
    """Turns a fault that the user can mend into one message and an exit code."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Our matrices are tiny: BLAS workers would only spin on the cores that our own threads need.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Importing pandas or Numba makes many objects and no garbage, so collect seldom, and not at exit.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        signal.signal(signal.SIGTERM, _end_tidily)
        logging.basicConfig(format="%(message)s")
        logging.getLogger("txinfer").setLevel(logging.INFO)
        try:
            return super().__call__(*args, **kwargs)
        except InputError as error:
            message, code = str(error), BAD_INPUT
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
            message, code = f"{error.filename}: {error.strerror}. Check the path.", BAD_INPUT
        except MemoryError as error:
            message, code = f"{str(error) or 'The memory ran out'}. Give it more memory.", KILLED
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


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each field of its dataclass parameters, and pass it the dataclasses.

    So a setting is declared once, however many commands take it. A short flag that two of a command's
    settings claim goes to neither.
    """
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in parameters if dataclasses.is_dataclass(each.annotation)
    }
    fields = [field for kind in groups.values() for field in dataclasses.fields(kind)]
    claims = Counter(flag for field in fields for flag in field.metadata["flags"])
    options = []
    for kind in groups.values():
        for field in dataclasses.fields(kind):
            flags = [flag for flag in field.metadata["flags"] if claims[flag] == 1]
            option = typer.Option(*flags, rich_help_panel=kind.TITLE, **field.metadata["option"])
            annotation = Annotated[field.type, option]  # type: ignore[name-defined]
            options.append(
                inspect.Parameter(
                    field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=annotation
                )
            )

    @functools.wraps(command)
    def expanded(**values: Any) -> None:
        for name, kind in groups.items():
            values[name] = kind(**{field.name: values.pop(field.name) for field in dataclasses.fields(kind)})
        command(**values)

    signature = inspect.Signature([*(each for each in parameters if each.name not in groups), *options])
    expanded.__signature__ = signature  # type: ignore[attr-defined]
    expanded.__annotations__ = {name: each.annotation for name, each in signature.parameters.items()}
    return expanded
