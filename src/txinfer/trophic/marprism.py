"""MarPRISM's published files, and the default model that is trained from them.

MarPRISM states no licence, so the files are downloaded by the user's machine and never shipped.
"""

import contextlib
import logging
from dataclasses import replace
from pathlib import Path

from txinfer.core.errors import InputError
from txinfer.core.output import output_folder
from txinfer.core.programs import scratch_beside
from txinfer.core.provenance import describe_inputs, run_record
from txinfer.core.references import Reference, obtain, references_folder
from txinfer.trophic.develop.labelled import read_labelled
from txinfer.trophic.model.store import (
    DESCRIPTION,
    FORMAT_VERSION,
    TREES,
    Model,
    read_model,
    train_model,
    write_model,
)
from txinfer.trophic.pfams import read_pfams
from txinfer.trophic.settings import LearnerSettings, PredictionSettings, ReferenceSettings, TrainingSettings

log = logging.getLogger(__name__)

_SOURCE = "https://raw.githubusercontent.com/armbrustlab/MarPRISM/3e2a8ea39db5fa3f1711972517c460b3deca3a1f"

TRAINING_TABLE = Reference(
    "trainingDataMarPRISM.csv", _SOURCE, "git:57eb1cec2674a7f30aa7679f0c46ec8c8f8f2c64"
)
FEATURES = Reference(
    "MarPRISM_featurePfams.csv",
    _SOURCE,
    "sha256:79efeef71ef19fdb027bcb252a3df4a8286730aa1652ef4159f4f71076b20af3",
)
CORE_GENES = Reference(
    "MarFERReT.v1.core_genes_eukaryota.csv",
    _SOURCE,
    "sha256:0a4449fc91adec94ee1856fe7a2b7442cca1e93374365c2b5f5aa1c2625202be",
)


def fetch(references: Path | None) -> Path:
    """Fill the references folder with all that a machine without a network needs, and return it."""
    obtain([TRAINING_TABLE, FEATURES, CORE_GENES], references)
    default_model(references)
    return references_folder(references)


def default_model(references: Path | None) -> tuple[Model, list[Path]]:
    """The model, and the files that it came from."""
    cached = references_folder(references) / f"MarPRISM-model-{FORMAT_VERSION}"
    if (cached / DESCRIPTION).exists():
        return read_model(cached), [cached / DESCRIPTION, cached / TREES]
    table, features = files = obtain([TRAINING_TABLE, FEATURES], references)
    log.info("Training MarPRISM's model")
    rows = read_labelled(table, TrainingSettings(features=features, min_pfams=0)).for_training()
    model = train_model(rows.values, rows.pfams, rows.modes, rows.names, LearnerSettings())
    # The folder may be read-only, or another run may have been quicker. Its model must stay, for a third
    # may be reading it.
    with contextlib.suppress(OSError), scratch_beside(cached) as scratch:
        with output_folder(scratch / "model") as staging:
            write_model(staging.path, model)
            staging.record = run_record(model.training["settings"], describe_inputs(files))
        (scratch / "model").rename(cached)
    return model, files


def core_genes(settings: ReferenceSettings) -> tuple[list[str], Path]:
    try:
        path = settings.core_genes or obtain([CORE_GENES], settings.references)[0]
    except InputError as error:
        raise InputError(str(error).rstrip("."), fix="Or name a list with --core-genes") from error
    return read_pfams(path), path


def chosen_model(prediction: PredictionSettings, references: ReferenceSettings) -> tuple[Model, list[Path]]:
    """The user's model or the default, with its core genes unless nothing needs them, and the files read."""
    if prediction.model:
        model, files = (
            read_model(prediction.model),
            [prediction.model / DESCRIPTION, prediction.model / TREES],
        )
    else:
        model, files = default_model(references.references)
    at_hand = (references_folder(references.references) / CORE_GENES.name).exists()
    if references.core_genes or (model.core_genes is None and (prediction.min_coverage > 0 or at_hand)):
        genes, path = core_genes(references)
        return replace(model, core_genes=genes), [*files, path]
    return model, files
