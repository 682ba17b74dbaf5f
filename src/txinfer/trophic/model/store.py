"""A model and its folder: `model.json` says what it is, and `trees.npz` holds the trees."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from txinfer.core.errors import InputError
from txinfer.core.provenance import write_record
from txinfer.core.stored import read_stored
from txinfer.trophic.model.ensemble import LEAF, Rows, Trees
from txinfer.trophic.model.learners import fit_trees
from txinfer.trophic.modes import MODES
from txinfer.trophic.settings import LearnerSettings

DESCRIPTION, TREES = "model.json", "trees.npz"
FORMAT_VERSION = 1

_ARRAYS = {"roots": "i4", "feature": "i4", "threshold": "f4", "children": "i4", "value": "f8", "base": "f8"}


@dataclass(frozen=True)
class Model:
    trees: Trees
    pfams: list[str]
    """Those that a tree splits on, in the order in which the trees number them."""
    core_genes: list[str] | None
    training: dict[str, Any]
    """The settings, the rows' names and modes, and the scale of their values."""


def train_model(
    rows: Rows, pfams: list[str], modes: NDArray[np.intp], names: list[str], settings: LearnerSettings
) -> Model:
    trees, used = fit_trees(rows, modes, settings).compacted()
    if not len(used):
        raise InputError(
            f"No Pfam tells the modes of these {len(rows)} rows apart, so the model would be a constant",
            fix="Give more rows, or other features",
        )
    training = {
        "settings": asdict(settings),
        "rows": dict(zip(MODES, np.bincount(modes, minlength=len(MODES)).tolist(), strict=True)),
        "samples": names,
        "typical_peak": float(np.median(rows[:, used].max(axis=1))),
        "largest_sum": float(rows.sum(axis=1).max()),
    }
    return Model(trees, [pfams[index] for index in used], None, training)


def write_model(folder: Path, model: Model) -> None:
    np.savez_compressed(folder / TREES, **{name: getattr(model.trees, name) for name in _ARRAYS})
    description = {"format_version": FORMAT_VERSION, "modes": MODES, "boosted": model.trees.boosted}
    write_record(
        folder / DESCRIPTION,
        {**description, "pfams": model.pfams, "core_genes": model.core_genes, "training": model.training},
    )


def read_model(folder: Path) -> Model:
    return read_stored(folder / DESCRIPTION, FORMAT_VERSION, "train", lambda about: _model(about, folder))


def _model(about: dict[str, Any], folder: Path) -> Model:
    with np.load(folder / TREES) as stored:
        arrays = {name: np.ascontiguousarray(stored[name], kind) for name, kind in _ARRAYS.items()}
    trees = Trees(**arrays, boosted=bool(about["boosted"]))
    _check(trees, len(about["pfams"]))
    return Model(trees, about["pfams"], about["core_genes"], about["training"])


def _check(trees: Trees, features: int) -> None:
    """A damaged file must not send a row round in circles, or to another Pfam."""
    nodes = len(trees.feature)
    shapes = trees.threshold.shape, trees.children.shape, trees.value.shape, trees.base.shape
    if shapes != ((nodes,), (nodes, 2), (nodes, len(MODES)), (len(MODES),)):
        raise ValueError("its arrays do not fit each other")
    inner = np.flatnonzero(trees.feature != LEAF)
    children = trees.children[inner]
    in_range: list[tuple[Any, Any, int]] = [
        (trees.roots, 0, nodes),
        (trees.feature, LEAF, features),
        (children, inner[:, None] + 1, nodes),
    ]
    if not all(((lowest <= each) & (each < limit)).all() for each, lowest, limit in in_range):
        raise ValueError("its trees do not fit its Pfams")
