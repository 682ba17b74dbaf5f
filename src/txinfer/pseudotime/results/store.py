"""A saved fit, `fit.json`: what placing new cells needs. It holds no cell."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.settings import Scale
from txinfer.core.stored import read_stored
from txinfer.pseudotime.markers import Kind, Marker
from txinfer.pseudotime.model.priors import Model, build_model, parameter_names
from txinfer.pseudotime.model.scaling import Scaling

SAVED_FIT = "fit.json"
FORMAT_VERSION = 1
SAVED_DRAWS = 250


@dataclass(frozen=True)
class SavedFit:
    markers: list[Marker]
    published: bool
    approximate: bool
    scale: Scale | None
    scaling: Scaling
    highest: Floats
    """Each gene's highest scaled value among the fitted cells."""
    span: tuple[float, float]
    bins: int
    draws: Floats

    @property
    def model(self) -> Model:
        return build_model(self.markers, self.published, self.scaling)


def write_fit(folder: Path, fit: SavedFit) -> None:
    about = {
        "format_version": FORMAT_VERSION,
        "parameters": parameter_names(fit.markers, fit.published),
        **asdict(fit),
        "scaling": fit.scaling._asdict(),
    }
    (folder / SAVED_FIT).write_text(json.dumps(about, default=np.ndarray.tolist) + "\n", encoding="utf-8")


def read_fit(folder: Path) -> SavedFit:
    file = folder if folder.is_file() else folder / SAVED_FIT
    return read_stored(file, FORMAT_VERSION, "fit", _saved_fit)


def _saved_fit(about: dict[str, Any]) -> SavedFit:
    markers = [Marker(**{**each, "kind": Kind(each["kind"])}) for each in about["markers"]]
    scaling = about["scaling"]
    limit, unit, least_noise, highest = np.array(
        [scaling["limit"], scaling["unit"], scaling["least_noise"], about["highest"]], float
    ).reshape(4, len(markers))
    width = len(parameter_names(markers, about["published"]))
    return SavedFit(
        markers,
        bool(about["published"]),
        bool(about["approximate"]),
        about["scale"] and Scale(about["scale"]),
        Scaling(limit, unit, least_noise, float(scaling["trace"])),
        highest,
        (float(about["span"][0]), float(about["span"][1])),
        max(int(about["bins"]), 2),
        np.array(about["draws"], float).reshape(max(len(about["draws"]), 1), width),
    )
