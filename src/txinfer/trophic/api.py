"""The Python interface. Each function takes its command's long options, with `_` for `-`.

A table may be a file or a data frame. Files are kept only with `outdir`.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from txinfer.core.settings import Where, as_path, from_keywords
from txinfer.core.tables import read_result
from txinfer.trophic import files, steps
from txinfer.trophic import settings as kinds
from txinfer.trophic.develop import steps as develop
from txinfer.trophic.files import Results as Results
from txinfer.trophic.files import read_results as read_results

Source = Where | pd.DataFrame

_PREDICTING = kinds.PredictionSettings, kinds.ReferenceSettings, kinds.TaxonSettings
_LEARNING = kinds.TrainingSettings, kinds.LearnerSettings, kinds.ReferenceSettings
_TEXT = dict.fromkeys(["configuration", "sample", "organism", "species", "label", "condition"], "string")


def run(
    source: Source, outdir: Where | None = None, *, threads: int | None = None, **options: Any
) -> Results:
    """From a TPM table, or from counts with `lca` and `pfam_hits`, to checked predictions."""
    with _files(source, outdir, options) as (table, folder):
        samples, lca, hits = (as_path(options.pop(name, None)) for name in ("samples", "lca", "pfam_hits"))
        steps.run(
            table,
            folder,
            samples,
            (lca, hits),
            from_keywords(options, *_PREDICTING, kinds.GroupSettings),
            threads,
        )
        return read_results(folder)


def tpm(
    counts: Source,
    outdir: Where,
    *,
    lca: Source,
    pfam_hits: Source,
    threads: int | None = None,
    **options: Any,
) -> Path:
    """Write TPM by species, sample and Pfam. The table may be very large, so its path is returned."""
    options |= {"lca": lca, "pfam_hits": pfam_hits}
    with _files(counts, outdir, options) as (table, folder):
        taxa, hits = (as_path(options.pop(name)) for name in ("lca", "pfam_hits"))
        (settings,) = from_keywords(options, kinds.TaxonSettings)
        steps.tpm(table, folder, taxa, hits, settings, threads)
        return folder / files.TPM


def coverage(source: Source, outdir: Where | None = None, **options: Any) -> pd.DataFrame:
    """A row for each of the TPM table's: the share of the core genes that it expresses."""
    with _files(source, outdir, options) as (table, folder):
        steps.coverage(table, folder, *from_keywords(options, *_PREDICTING[:2]))
        return files.read_file(folder / files.COVERAGE)


def predict(source: Source, outdir: Where | None = None, **options: Any) -> pd.DataFrame:
    """A row for each of the TPM table's: its prediction, or the reason for none."""
    with _files(source, outdir, options) as (table, folder):
        steps.predict(
            table, folder, as_path(options.pop("samples", None)), *from_keywords(options, *_PREDICTING)
        )
        return files.read_file(folder / files.PREDICTIONS)


def consensus(predictions: Source, outdir: Where | None = None, **options: Any) -> pd.DataFrame:
    """A row for each species in each group of replicates."""
    with _files(predictions, outdir, options) as (table, folder):
        samples = as_path(options.pop("samples", None))
        steps.consensus(table, folder, samples, *from_keywords(options, kinds.GroupSettings))
        return files.read_file(folder / files.CONSENSUS)


def train(source: Source, outdir: Where, **options: Any) -> pd.DataFrame:
    """Write a model into `outdir`, and return the account of the table's rows."""
    with _files(source, outdir, options) as (table, folder):
        tuned = as_path(options.pop("tuned", None))
        develop.train(table, folder, from_keywords(options, *_LEARNING), tuned)
        return read_result(folder / develop.ROWS, _TEXT)


def select(
    source: Source, outdir: Where | None = None, *, threads: int | None = None, **options: Any
) -> pd.DataFrame:
    """Every Pfam's importance, and whether it is selected."""
    with _files(source, outdir, options) as (table, folder):
        settings = from_keywords(options, *_LEARNING, kinds.SearchSettings)
        develop.select(table, folder, settings[:3], settings[3], threads)
        return read_result(folder / develop.IMPORTANCE, _TEXT)


def tune(
    source: Source, outdir: Where | None = None, *, threads: int | None = None, **options: Any
) -> pd.DataFrame:
    """The grid's settings, the best first."""
    with _files(source, outdir, options) as (table, folder):
        settings = from_keywords(options, *_LEARNING, kinds.SearchSettings)
        develop.tune(table, folder, settings[:3], settings[3], threads)
        return read_result(folder / develop.GRID, _TEXT)


def evaluate(
    source: Source, outdir: Where | None = None, *, threads: int | None = None, **options: Any
) -> dict[str, pd.DataFrame]:
    """The tables of `txinfer trophic evaluate`, by their names without `.tsv`."""
    with _files(source, outdir, options) as (table, folder):
        model = as_path(options.pop("model", None))
        settings = from_keywords(options, *_LEARNING, kinds.SearchSettings, kinds.EvaluationSettings)
        return develop.evaluate(table, folder, settings[:3], settings[3], settings[4], model, threads)


@contextmanager
def _files(source: Source, outdir: Where | None, options: dict[str, Any]) -> Iterator[tuple[Path, Path]]:
    """The table and the results folder. Data frames are written out, so that one reader serves all."""
    with tempfile.TemporaryDirectory() as scratch:

        def as_file(name: str, value: Any) -> Any:
            if not isinstance(value, pd.DataFrame):
                return value
            path = Path(scratch, f"{name}.tsv")
            value.to_csv(
                path, sep="\t", index=not pd.api.types.is_integer_dtype(value.index) or bool(value.index.name)
            )
            return path

        options |= {name: as_file(name, value) for name, value in options.items()}
        yield Path(as_file("table", source)), Path(outdir or Path(scratch, "results"))
