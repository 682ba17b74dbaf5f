"""The sheet of named configurations that `evaluate` compares. An empty cell takes the command's value."""

import dataclasses
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

from txinfer.core.errors import InputError, listing
from txinfer.core.sheets import read_frame
from txinfer.core.tables import column_key
from txinfer.trophic.settings import LearnerSettings, TrainingSettings

_NAMES = ("name", "configuration")
_SWITCHES = dict.fromkeys(["true", "yes", "1"], True) | dict.fromkeys(["false", "no", "0"], False)


@dataclass(frozen=True)
class Variant:
    name: str
    table: Path | None
    training: TrainingSettings
    learner: LearnerSettings
    select: bool | None
    tune: bool | None


def read_variants(usual: Variant, sheet: Path | None) -> list[Variant]:
    variants = [usual] if sheet is None else _read_sheet(usual, sheet)
    if lacking := [variant.name for variant in variants if variant.table is None]:
        raise InputError(f"There is no training table for {listing(lacking)}", fix="Give one")
    return variants


def _read_sheet(usual: Variant, sheet: Path) -> list[Variant]:
    frame = read_frame(sheet, _NAMES, "a sheet with a 'name' column, and one for each option that differs")
    places = {
        column_key(field.name): (owner, field)
        for owner, kind in (("", Variant), ("training", TrainingSettings), ("learner", LearnerSettings))
        for field in dataclasses.fields(kind)
        if not dataclasses.is_dataclass(field.type)
    }
    places["configuration"] = places["name"]
    variants: list[Variant] = []
    for line, row in zip(frame.index, frame.to_dict("records"), strict=True):
        given: dict[str, dict[str, Any]] = {"": {"name": ""}, "training": {}, "learner": {}}
        for column, cell in (
            (str(column), cell) for column, cell in row.items() if column and cell not in ("", "NA")
        ):
            try:
                owner, field = places[column_key(column)]
                given[owner][field.name] = _parse(cell, field.type, sheet.parent)
            except (KeyError, ValueError):
                known = [field.name for _, field in places.values()]
                fix = (
                    "Write it as on the command line"
                    if column_key(column) in places
                    else f"Use only {listing(dict.fromkeys(known), 30)}"
                )
                raise InputError(
                    f"'{cell}' cannot be used", file=sheet, row=line, column=column, fix=fix
                ) from None
        if given[""]["name"] in ("", *(variant.name for variant in variants)):
            raise InputError(
                "the name is empty or stands twice", file=sheet, row=line, fix="Give each row its own"
            )
        training, learner = (
            replace(usual.training, **given["training"]),
            replace(usual.learner, **given["learner"]),
        )
        variants.append(replace(usual, training=training, learner=learner, **given[""]))
    return variants


def _parse(cell: str, annotation: Any, folder: Path) -> Any:
    kind = next(iter(get_args(annotation)), annotation)
    if kind is bool:
        return _SWITCHES[cell.lower()]
    if kind == list[str]:
        return [cell]
    return folder / Path(cell).expanduser() if kind is Path else kind(cell)
