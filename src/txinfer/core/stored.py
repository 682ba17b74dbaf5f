"""Opening a model or a fit that a user stored, whichever analysis it is of."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from txinfer.core.errors import InputError
from txinfer.core.provenance import read_record

Stored = TypeVar("Stored")

DESCRIPTION = "model.json"


def read_stored(
    description: Path, version: int, command: str, restore: Callable[[dict[str, Any]], Stored]
) -> Stored:
    """What `restore` makes of the JSON `description`, which `command` wrote in this format `version`."""
    folder = description.parent
    if not description.is_file():
        cause = f"this is no folder with a {description.name}"
        raise InputError(cause, file=folder, fix=f"Give one that `{command}` wrote")
    try:
        about = read_record(description)
        if (found := about["format_version"]) == version:
            return restore(about)
    except (LookupError, TypeError, ValueError, EOFError, zipfile.BadZipFile) as error:
        cause = f"{description.name} or its data is damaged, or of another analysis ({error!r})"
        raise InputError(cause, file=folder, fix=f"Copy it again, or rerun `{command}`") from error
    cause = f"{description.name} has format {found}, from a later txinfer"
    raise InputError(cause, file=folder, fix="Upgrade txinfer")


def refuse_model_folder(outdir: Path) -> None:
    if (outdir / DESCRIPTION).exists():
        cause = "this folder holds a model, whose files would be replaced"
        raise InputError(cause, file=outdir, fix="Choose another")
