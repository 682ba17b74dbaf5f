"""Faults that the user can mend, and the wording that their messages share."""

import difflib
import functools
import importlib.util
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

BAD_INPUT = 2
SYSTEM_FAULT = 1
KILLED = 137
"""What a shell reports for a process that the kernel killed. The pipeline retries with more memory."""


class InputError(ValueError):
    """Bad input. The message gives the place, the cause and the fix; commands exit with code 2."""

    def __init__(
        self,
        cause: str,
        *,
        fix: str,
        file: Path | str | None = None,
        row: int | None = None,
        column: str | None = None,
    ) -> None:
        parts = [file and str(file), row and f"row {row}", column and f"column '{column}'"]
        place = ", ".join(part for part in parts if part)
        super().__init__(f"{place}: {cause}. {fix}." if place else f"{cause}. {fix}.")
        self._again = functools.partial(type(self), cause, fix=fix, file=file, row=row, column=column)

    def __reduce__(self) -> Any:
        """So that it arrives whole from a worker process."""
        return self._again, ()


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def near_names(name: str, known: Iterable[str]) -> list[str]:
    """The known names that `name` may be a misspelling of."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    return [by_folded[match] for match in difflib.get_close_matches(name.casefold(), by_folded)]


def in_image() -> bool:
    """In a container, what later stages need is in their own images, so its absence here says nothing."""
    return "TXINFER_IMAGE" in os.environ


def require_program(program: str, package: str) -> None:
    if shutil.which(program) is None:
        raise InputError(f"The program {program} is not on the PATH", fix=f"Install it ({package})")


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command when an optional dependency is missing."""
    missing = [module for module in modules if importlib.util.find_spec(module) is None]
    if missing:
        raise InputError(
            f"This step needs {listing(missing)}, which Python cannot find",
            fix=f"In the txinfer folder, run: pip install '.[{extra}]'",
        )
