"""Declaring a setting once, with its default, its flags and its help, for Python and the command alike."""

import dataclasses
import math
from collections.abc import Iterable
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, TypeVar, get_args

from txinfer.core.errors import InputError, listing

Where = str | PathLike[str]
Choice = TypeVar("Choice", bound=StrEnum)


class Preset(StrEnum):
    DEFAULT = "default"
    PUBLISHED = "published"


class Scale(StrEnum):
    LOG = "log"
    LINEAR = "linear"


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


def as_path(given: Any) -> Any:
    """A file's name as a path; a data frame or None as it is."""
    return Path(given) if isinstance(given, str | PathLike) else given


def from_keywords(options: dict[str, Any], *kinds: Any) -> tuple[Any, ...]:
    """One of each kind of settings, from a Python function's keywords. A file may be given as text."""
    unknown = options.keys() - {field.name for kind in kinds for field in dataclasses.fields(kind)}
    if unknown:
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")

    def value(field: dataclasses.Field[Any]) -> Any:
        given = options.get(field.name, field.default)
        return as_path(given) if Path in get_args(field.type) else given

    return tuple(kind(**{field.name: value(field) for field in dataclasses.fields(kind)}) for kind in kinds)


def words(given: str | Iterable[str] | None) -> list[str] | None:
    """The names in an option that may repeat, each time with a list; None if there are none."""
    texts = [given] if isinstance(given, str) else [] if given is None else given
    return [word.strip() for text in texts for word in str(text).split(",") if word.strip()] or None


def preset_setting(published: str) -> Any:
    return setting(Preset.DEFAULT, "--preset", case_sensitive=False, help=f"published: {published}")


def seed_setting(highest: float = 2**32 - 1) -> Any:
    return setting(0, "--seed", within=(0, highest), help="Seed of the random numbers.")


@dataclasses.dataclass
class RunSettings:
    TITLE: ClassVar[str] = "Run"

    preset: Preset = preset_setting("the choices of the publication.")
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        self.preset = choose(Preset, self.preset, "--preset")
        check_ranges(self)

    @property
    def published(self) -> bool:
        return self.preset is Preset.PUBLISHED
