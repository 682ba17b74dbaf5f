"""A model's folder: `model.json` says what it is, and `model.npz` holds its numbers."""

from pathlib import Path
from typing import Any

import numpy as np

from txinfer.core.provenance import write_record
from txinfer.core.settings import Scale
from txinfer.core.stored import DESCRIPTION, read_stored
from txinfer.platforms.learning.classifiers import Linear
from txinfer.platforms.methods import transformers
from txinfer.platforms.methods.normalizer import Normalizer
from txinfer.platforms.methods.profile import Profile
from txinfer.platforms.model import Model
from txinfer.platforms.settings import Classifier, Method, Platform

ARRAYS = "model.npz"
FORMAT_VERSION = 1

# The stored names of the steps, which must outlive those of their classes.
_STEPS = {
    "unit_range": transformers.UnitRange,
    "z": transformers.ZScore,
    "rank": transformers.WithinSampleRank,
    "qn": transformers.QuantileNormalizer,
    "qn_z": transformers.QuantileZScore,
    "npn": transformers.Nonparanormal,
    "fsqn": transformers.FeatureQuantileNormalizer,
    "combat": transformers.ReferenceComBat,
    "tdm": transformers.TrainingDistributionMatcher,
}


def write_model(folder: Path, model: Model) -> None:
    normalizer, names = model.normalizer, {kind: name for name, kind in _STEPS.items()}
    arrays: dict[str, Any] = {"reference": normalizer.reference}
    arrays |= model.classifier._asdict() if model.classifier else {}
    platforms = {}
    for platform, chain in normalizer.chains.items():
        arrays |= {f"{platform}.{name}": value for name, value in model.profiles[platform]._asdict().items()}
        for index, step in enumerate(chain):
            learnt = {name: value for name, value in vars(step).items() if name.endswith("_")}
            arrays |= {f"{platform}.{index}.{name}": value for name, value in learnt.items()}
        steps = [{"step": names[type(step)], **step.get_params()} for step in chain]
        platforms[platform] = {"scale": model.scales[platform], "steps": steps}
    np.savez(folder / ARRAYS, **arrays)
    about = {
        name: getattr(normalizer, name) for name in ("method", "published", "rescales", "reference_platform")
    }
    about |= {
        "platforms": platforms,
        "classifier": model.kind,
        "classes": model.classes,
        "genes": model.genes,
    }
    write_record(folder / DESCRIPTION, {"format_version": FORMAT_VERSION, **about})


def read_model(folder: Path) -> Model:
    return read_stored(folder / DESCRIPTION, FORMAT_VERSION, "fit", lambda about: _model(about, folder))


def _model(about: dict[str, Any], folder: Path) -> Model:
    with np.load(folder / ARRAYS) as file:
        arrays = dict(file)
    chains, profiles, scales = {}, {}, {}
    for name, stored in about["platforms"].items():
        platform = Platform(name)
        scales[platform] = Scale(stored["scale"])
        profiles[platform] = Profile(*(arrays[f"{name}.{field}"] for field in Profile._fields))
        chains[platform] = [_STEPS[step.pop("step")](**step) for step in stored["steps"]]
        for index, step in enumerate(chains[platform]):
            prefix = f"{name}.{index}."
            for key in (key for key in arrays if key.startswith(prefix)):
                setattr(step, key.removeprefix(prefix), arrays[key][()])
    if arrays["reference"].shape[1] != len(about["genes"]):
        raise ValueError("its two files do not belong together")
    normalizer = Normalizer(
        Method(about["method"]),
        about["published"],
        about["rescales"],
        Platform(about["reference_platform"]),
        arrays["reference"],
        chains,
    )
    classifier = Linear(arrays["weights"], arrays["intercepts"]) if about["classes"] else None
    return Model(
        about["genes"],
        normalizer,
        profiles,
        scales,
        about["classes"],
        classifier,
        Classifier(about["classifier"]),
    )
