"""Declaring a setting once, with its default, its flags and its help, for Python and the command alike."""

import dataclasses
import math
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar, get_args

from txinfer.core.errors import InputError, listing

Choice = TypeVar("Choice", bound=StrEnum)


class Preset(StrEnum):
    DEFAULT = "default"
    PUBLISHED = "published"


def setting(
    default: Any, *flags: str, help: str, within: tuple[float, float] | None = None, **option: Any
) -> Any:
    """A dataclass field. `check_ranges` holds it `within` its bounds; the rest goes to Typer."""
    metadata = {"flags": flags, "within": within, "option": {"help": help, **option}}
    return dataclasses.field(default=default, metadata=metadata)


def check_ranges(settings: Any) -> None:
    for field in dataclasses.fields(settings):
        value, bounds = getattr(settings, field.name), field.metadata["within"]
        if bounds and value is not None and not bounds[0] <= value <= bounds[1]:
            flag = next(flag for flag in field.metadata["flags"] if flag.startswith("--"))
            upper = f"to {bounds[1]:.10g}" if math.isfinite(bounds[1]) else "up"
            raise InputError(f"{flag} is {value}", fix=f"Give a value from {bounds[0]:.10g} {upper}")


def choose(kind: type[Choice], value: object, flag: str) -> Choice:
    try:
        return kind(str(value).lower())
    except ValueError:
        raise InputError(f"{flag} is '{value}'", fix=f"Give one of {listing(kind)}") from None


def from_keywords(options: dict[str, Any], *kinds: Any) -> tuple[Any, ...]:
    """One of each kind of settings, from a Python function's keywords. A file may be given as text."""
    unknown = options.keys() - {field.name for kind in kinds for field in dataclasses.fields(kind)}
    if unknown:
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")

    def value(field: dataclasses.Field[Any]) -> Any:
        given = options.get(field.name, field.default)
        return Path(given) if given is not None and Path in get_args(field.type) else given

    return tuple(kind(**{field.name: value(field) for field in dataclasses.fields(kind)}) for kind in kinds)


def comma_list(text: str | None) -> list[str]:
    return [part.strip() for part in (text or "").split(",") if part.strip()]
