"""The settings file: every choice that makes a model, and its default."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from txinfer.core.errors import InputError, listing, near_names

Share = Annotated[float, Field(ge=0, lt=1)]
Weight = Annotated[float, Field(ge=0, le=100)]
Units = Annotated[int, Field(ge=1, le=1024)]
Batches = Annotated[int, Field(ge=0, le=1_000_000)]
Rate = Annotated[float, Field(gt=0, le=0.1)]

MOST_RECIPES = 500


class Design(pydantic.BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """One network and its training. docs/loops-training.md describes each field."""

    window: int = Field(0, ge=0, le=16)
    padding: Literal["null", "omega"] = "null"
    position: Literal["none", "relative", "relative_and_length", "ends"] = "ends"
    encoding: Literal["one_hot", "kidera", "two_hot", "embedding"] = "embedding"
    embedding_size: Units = 8
    embedding_noise: Share = 0.15
    masking: Share = 0.1

    network: Literal[
        "residual", "dense", "convolutional", "gru", "bidirectional_gru", "convolutional_gru"
    ] = "residual"
    channels: Units = 48
    blocks: int = Field(6, ge=1, le=24)
    summary_units: int = Field(128, ge=0, le=1024)
    dense_layers: tuple[Units, ...] = Field((128, 64), max_length=8)
    dropout: Share = 0.35

    target: Literal["coordinates", "steps"] = "coordinates"
    scaling: Literal["none", "min_max", "max_abs"] = "none"
    scale_by: Literal["overall", "column"] = "overall"
    loss: Literal["rmsd", "mse"] = "rmsd"
    angle_weight: Weight = 1.0
    distance_weight: Weight = 0.0
    sample_weights: Literal["none", "clusters", "fading"] = "none"
    shape_clusters: int = Field(8, ge=2, le=200)

    optimizer: Literal["adamw", "nadam"] = "adamw"
    learning_rate: Rate = 0.003
    weight_decay: float = Field(0.3, ge=0, le=5)
    schedule: Literal["linear", "constant", "plateau"] = "linear"
    plateau_factor: float = Field(0.3, gt=0, lt=1)
    plateau_patience: int = Field(3, ge=1)
    batch_size: Units = 64
    batches: Annotated[Batches, Field(ge=1)] = 400
    canonical_share: Share = 0.2
    putative_share: Share = 0.3
    pretraining_batches: Batches = 3000
    pretraining_rate: Rate = 0.006

    @pydantic.model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.canonical_share + self.putative_share >= 1:
            raise ValueError("canonical_share and putative_share leave no room for CDR3s")
        if self.window == 0 and (self.network != "residual" or self.encoding == "two_hot"):
            raise ValueError("this network or encoding reads neighbours, so window must be 1 or more")
        return self


class Recipe(pydantic.BaseModel, frozen=True, extra="forbid"):
    """An ensemble, whose members take the designs in turn."""

    designs: tuple[Design, ...]
    members: int = Field(6, ge=1, le=64)
    held_out_fits: int = Field(6, ge=1, le=6)

    def design(self, member: int) -> Design:
        return self.designs[member % len(self.designs)]


# Unlike networks make unlike mistakes, so every second member is a plainer one.
_DEFAULT_VARIANTS: list[dict[str, Any]] = [
    {},
    {"encoding": "one_hot", "summary_units": 0, "blocks": 4, "dropout": 0.15},
]
_PUBLISHED: dict[str, Any] = {
    "window": 4,
    "padding": "omega",
    "position": "relative_and_length",
    "encoding": "one_hot",
    "masking": 0,
    "network": "dense",
    "dropout": 0.3,
    "loss": "mse",
    "angle_weight": 0,
    "optimizer": "nadam",
    "learning_rate": 0.002,
    "weight_decay": 0,
    "schedule": "plateau",
    "batch_size": 16,
    "batches": 2000,
    "canonical_share": 0,
    "putative_share": 0,
    "pretraining_batches": 0,
    "members": 1,
}
_OF_THE_ENSEMBLE = ("members", "held_out_fits")
_KEYS = [*Design.model_fields, *_OF_THE_ENSEMBLE, "preset", "variants"]


def read_recipes(file: Path | None, published: bool) -> dict[str, Recipe]:
    """By name: one for each `[table]` of the file, on top of the keys above them; or else just `model`."""
    try:
        content = {} if file is None else tomllib.loads(file.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        cause = f"this is not TOML in UTF-8 ({error})"
        raise InputError(cause, file=file, fix='Write lines such as network = "gru"') from error
    tables = {name: keys for name, keys in content.items() if isinstance(keys, dict)} or {"model": {}}
    if len(tables) > MOST_RECIPES:
        raise InputError(f"there are over {MOST_RECIPES} settings", file=file, fix="Compare fewer at once")
    shared = {"preset": "published" if published else "default"}
    shared |= _lowered({name: value for name, value in content.items() if not isinstance(value, dict)})
    return {name: _recipe(shared | _lowered(keys), f"{file}, [{name}]") for name, keys in tables.items()}


def read_recipe(file: Path | None, published: bool) -> Recipe:
    recipes = read_recipes(file, published)
    if len(recipes) > 1:
        raise InputError(f"there are several settings: {listing(recipes)}", file=file, fix="Keep one")
    return next(iter(recipes.values()))


def _lowered(keys: dict[str, Any]) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        return value.strip().lower().replace("-", "_") if isinstance(value, str) else value

    return {plain(key): plain(value) for key, value in keys.items()}


def _recipe(keys: dict[str, Any], place: str) -> Recipe:
    preset, variants = keys.pop("preset"), keys.pop("variants", None)
    if preset not in ("default", "published"):
        raise InputError(f"preset is '{preset}'", file=place, fix="Give default or published")
    if variants is None and preset == "published":
        variants = [{}]
    elif variants is None:  # a choice that the user made holds for every member
        variants = [{key: each[key] for key in each.keys() - keys.keys()} for each in _DEFAULT_VARIANTS]
    if not (isinstance(variants, list) and variants and all(isinstance(each, dict) for each in variants)):
        raise InputError("variants is no list of tables", file=place, fix="Write it as [{}, {blocks = 4}]")
    keys = (_PUBLISHED if preset == "published" else {}) | keys
    ensemble = {key: keys.pop(key) for key in _OF_THE_ENSEMBLE if key in keys}
    try:
        return Recipe(designs=tuple(Design(**keys | _lowered(each)) for each in variants), **ensemble)
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0]) if fault["loc"] else ""
        if fault["type"] == "extra_forbidden":
            near = near_names(key, _KEYS)
            fix = (
                f"Write '{near[0]}' if you meant that"
                if near
                else "docs/loops-training.md lists the settings"
            )
            raise InputError(f"'{key}' is no setting here", file=place, fix=fix) from None
        cause = f"{key} is {fault['input']!r}" if key else "two settings clash"
        raise InputError(cause, file=place, fix=fault["msg"].replace("Value error, t", "T")) from None
