"""A model's folder: `model.json` says what it is, and a `member_N.npz` holds each network's numbers."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from txinfer.core.provenance import write_record
from txinfer.core.stored import DESCRIPTION, read_stored
from txinfer.loops.learning.engine import engine_of
from txinfer.loops.learning.errors import ErrorModel
from txinfer.loops.learning.member import Member
from txinfer.loops.learning.model import Model
from txinfer.loops.learning.targets import Target
from txinfer.loops.recipe import Design
from txinfer.loops.settings import Kind

FORMAT_VERSION = 1
DEFAULT_MODEL = Path(__file__).parent.parent / "default_model"


def model_files(folder: Path, members: int) -> list[Path]:
    return [folder / DESCRIPTION, *(folder / f"member_{number + 1}.npz" for number in range(members))]


def write_model(folder: Path, model: Model) -> None:
    description, *files = model_files(folder, len(model.members))
    for member, file in zip(model.members, files, strict=True):
        target = {name: value for name, value in vars(member.target).items() if value is not None}
        np.savez_compressed(file, allow_pickle=False, **member.weights, **target)
    about = {
        "lengths": [model.shortest, model.longest],
        "members": [{"set": each.kind, **each.design.model_dump()} for each in model.members],
        "errors": asdict(model.errors),
        "card": model.card,
    }
    write_record(description, {"format_version": FORMAT_VERSION, **about})


def read_model(folder: Path) -> Model:
    return read_stored(folder / DESCRIPTION, FORMAT_VERSION, "train", lambda about: _model(about, folder))


def _model(about: dict[str, Any], folder: Path) -> Model:
    files = model_files(folder, len(about["members"]))[1:]
    members = [_member(choices, file) for choices, file in zip(about["members"], files, strict=True)]
    shortest, longest = map(int, about["lengths"])
    return Model(members, ErrorModel(**about["errors"]), shortest, longest, about["card"])


def _member(choices: dict[str, Any], file: Path) -> Member:
    kind, design = Kind(choices.pop("set")), Design(**choices)
    with np.load(file) as stored:
        weights = dict(stored)
    target = Target(weights.pop("offset"), weights.pop("scale"), weights.pop("join", None))
    engine_of(design).check(weights)
    return Member(design, weights, target, kind)
