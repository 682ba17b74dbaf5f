"""The Python interface. Each function takes its command's long options, with `_` for `-`.

Files are kept only with `outdir`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from txinfer.core.errors import InputError
from txinfer.core.settings import RunSettings, Where, as_path, from_keywords
from txinfer.core.tables import read_result
from txinfer.core.work import folder_or_scratch
from txinfer.loops import settings as kinds

_TEXT = dict.fromkeys(["sample", "id", "chain", "given", "cdr3", "residue", "status"], "string")


@dataclass(frozen=True)
class Prediction:
    """Each table is the file of its name."""

    rows: pd.DataFrame
    shapes: pd.DataFrame
    coordinates: pd.DataFrame


def predict(
    repertoire: Where | pd.DataFrame | Iterable[str],
    outdir: Where | None = None,
    *,
    model: Where | None = None,
    threads: int | None = None,
    **options: Any,
) -> Prediction:
    """The shapes of the CDR3s in a file, a data frame or a list."""
    kinds.require_libraries(*kinds.TO_PREDICT)
    from txinfer.loops.prediction import steps

    options = options if outdir else options | {"max_models": 0}
    settings = from_keywords(options, kinds.RepertoireSettings, kinds.ModelFileSettings)
    source = as_path(repertoire)
    if isinstance(repertoire, str) and repertoire.isalpha() and not source.exists():
        raise InputError("there is no such file", file=source, fix="Give sequences as a list")
    if not isinstance(source, Path | pd.DataFrame):
        source = pd.DataFrame({"cdr3": list(source)})
    with folder_or_scratch(outdir) as folder:
        steps.predict(source, folder, as_path(model), settings, threads)
        return Prediction(*(read_result(folder / name, _TEXT) for name in steps.TABLES))


def extract(structures: Where | Iterable[Where], outdir: Where | None = None, **options: Any) -> pd.DataFrame:
    """The table of `loops.tsv`."""
    kinds.require_libraries("sklearn")
    from txinfer.loops.structures import steps

    shapes, run = from_keywords(options, kinds.ExtractSettings, RunSettings)
    with folder_or_scratch(outdir) as folder:
        return steps.extract(_paths(structures), folder, shapes, run)


def train(
    tables: Where | Iterable[Where], outdir: Where, *, threads: int | None = None, **options: Any
) -> pd.DataFrame:
    """Write a model to `outdir`, and return the table of its held-out loops."""
    kinds.require_libraries(*kinds.TO_TRAIN)
    from txinfer.loops.learning import steps

    training, run = from_keywords(options, kinds.TrainSettings, RunSettings)
    return steps.train(_paths(tables), Path(outdir), training, run, threads)


def evaluate(
    tables: Where | Iterable[Where],
    outdir: Where | None = None,
    *,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The table of `scores.tsv`, for the baselines and for each table of `settings`."""
    kinds.require_libraries(*kinds.TO_TRAIN, "xgboost")
    from txinfer.loops.evaluation import steps

    settings = from_keywords(options, kinds.TrainSettings, kinds.SplitSettings, RunSettings)
    with folder_or_scratch(outdir) as folder:
        return steps.evaluate(_paths(tables), folder, settings, threads)


compare = evaluate


def _paths(given: Where | Iterable[Where]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(each) for each in given]
