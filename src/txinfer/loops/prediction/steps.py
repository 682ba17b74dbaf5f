"""`predict`, from repertoires to a results folder."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError, listing
from txinfer.core.parallel import one_blas_thread, ordered_map
from txinfer.core.progress import track
from txinfer.core.report import REPORT, write_report
from txinfer.core.stored import refuse_model_folder
from txinfer.core.tables import write_table
from txinfer.core.work import Work, working_in
from txinfer.loops.alphabet import tokenize
from txinfer.loops.prediction.files import COORDINATE_COLUMNS, residue_table, write_structure
from txinfer.loops.prediction.screening import MISSING_FLANKS, OK, screen
from txinfer.loops.prediction.sources import Repertoire, read_entries, repertoires_of
from txinfer.loops.settings import ModelFileSettings, RepertoireSettings

if TYPE_CHECKING:
    from txinfer.loops.learning.model import Model

Settings = tuple[RepertoireSettings, ModelFileSettings]

TABLES = ROWS, SHAPES, COORDINATES = "rows.tsv", "shapes.tsv", "coordinates.tsv"
MODELS = "models"
MOST_ENTRIES = 50_000_000

_LOOPS_A_CHUNK = 4096
_DRAWN = 12
_AS_TSV = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")

log = logging.getLogger(__name__)


@one_blas_thread()
def predict(
    source: Repertoire,
    outdir: Path,
    folder: Path | None,
    settings: Settings,
    threads: int | None,
    staged: Mapping[str, Repertoire] | None = None,
) -> None:
    """`staged` are a sheet's repertoires by sample, where they are not at the sheet's paths."""
    reading, files = settings
    refuse_model_folder(outdir)
    with working_in(outdir, [*TABLES, REPORT], outdates=[f"{MODELS}/*"]) as work:
        samples = staged or repertoires_of(source)
        is_listed = next(iter(samples.values())) is not source
        blocks = (
            (name, block) for name, each in samples.items() for block in read_entries(each, reading.column)
        )
        first = list(itertools.islice(blocks, 1))  # so that a wrong file is refused before Keras loads
        model = _open_model(work, folder, threads)
        work.uses(reading, files, repertoire=source)
        work.inputs += [each for each in samples.values() if isinstance(each, Path)]
        shapes, statuses = _write_rows(work, is_listed, itertools.chain(first, blocks), model, reading)
        _require_shapes(samples, statuses)
        shapes["rank"] = shapes["count"].rank(method="first", ascending=False)
        drawn = _write_chains(work.folder, shapes, model, files, threads)
        shapes["model"] = (f"{MODELS}/" + shapes["cdr3"] + f".{files.model_format}").where(
            shapes["rank"] <= files.max_models, ""
        )
        write_table(shapes.drop(columns="rank"), work.folder / SHAPES)
        _write_report(work, model, shapes, statuses, drawn)


def _open_model(work: Work, folder: Path | None, threads: int | None) -> "Model":
    from txinfer.loops.learning.backend import limit_threads
    from txinfer.loops.learning.store import DEFAULT_MODEL, model_files, read_model

    limit_threads(threads)
    model = read_model(folder or DEFAULT_MODEL)
    work.parameters["model"] = folder or "default"
    work.inputs += model_files(folder or DEFAULT_MODEL, len(model.members))
    return model


def _write_rows(
    work: Work,
    is_listed: bool,
    blocks: Iterable[tuple[str, pd.DataFrame]],
    model: "Model",
    reading: RepertoireSettings,
) -> tuple[pd.DataFrame, pd.Series]:
    """The distinct CDR3s in the order in which they appear; and the entries counted by sample and status."""
    found: list[pd.DataFrame] = []
    read: dict[str, None] = {}
    statuses, total = [], 0
    with (work.folder / ROWS).open("w", encoding="utf-8", newline="") as stream:
        for sample, entries in blocks:
            if (total := total + len(entries)) > MOST_ENTRIES:
                raise InputError(f"There are over {MOST_ENTRIES:,} rows", fix="Split them over several runs")
            rows = screen(entries, (model.shortest, model.longest), reading.add_flanks)
            rows["sample"] = sample if is_listed else rows["sample"].mask(rows["sample"] == "", sample)
            read |= dict.fromkeys(entries.attrs.get("read", []))
            write_table(rows.drop(columns="count"), stream, header=not found)
            statuses.append(rows[["sample", "status"]].astype("str").value_counts())
            found.append(rows.loc[rows["status"] == OK, ["cdr3", "count"]])
    work.parameters["columns_read"] = list(read) or None
    if not total:
        raise InputError("The repertoire has no rows", fix="Give one with at least one CDR3")
    shapes = pd.concat(found).groupby("cdr3", sort=False)["count"].agg(rows="size", count="sum").reset_index()
    shapes.insert(1, "length", shapes["cdr3"].str.len())
    return shapes, pd.concat(statuses).groupby(level=[0, 1], sort=False).sum()


def _require_shapes(samples: Mapping[str, Repertoire], statuses: pd.Series) -> None:
    reasons = statuses.groupby(level="status").sum().sort_values(ascending=False)
    if OK not in reasons.index:
        raise InputError(
            "no row gets a shape: " + "; ".join(f"{reason} ({count:,})" for reason, count in reasons.items()),
            file=next((each for each in samples.values() if isinstance(each, Path)), None),
            fix="If the CDR3s lack their first C and last F, give --add-flanks"
            if reasons.index[0] == MISSING_FLANKS
            else "Give amino acids from the conserved C to the F or W; --column names their column",
        )
    with_shapes = statuses.xs(OK, level="status").index
    if empty := [name for name in statuses.index.unique("sample") if name not in with_shapes]:
        log.warning("No row of %s gets a shape; %s has the reasons", listing(empty), ROWS)


def _write_chains(
    folder: Path, shapes: pd.DataFrame, model: "Model", files: ModelFileSettings, threads: int | None
) -> list[tuple[str, Floats, Floats]]:
    """Write the coordinates and the 3D models, add `expected_rmsd` to `shapes`, and return the commonest."""
    if files.max_models:
        (folder / MODELS).mkdir()
    drawn, rmsds = {}, []
    chunks = [shapes[start : start + _LOOPS_A_CHUNK] for start in range(0, len(shapes), _LOOPS_A_CHUNK)]

    def predicted(chunk: pd.DataFrame) -> tuple[pa.Buffer, Floats]:
        sequences, ranks = chunk["cdr3"].tolist(), chunk["rank"].to_numpy()
        tokens = tokenize(sequences, model.longest)
        xyz, errors, expected_rmsds, _ = model.predict(tokens)
        for at in np.flatnonzero(ranks <= max(files.max_models, _DRAWN)):
            own = sequences[at], xyz[at, : len(sequences[at])].copy(), errors[at, : len(sequences[at])].copy()
            if ranks[at] <= files.max_models:
                write_structure(folder / MODELS, *own, files.model_format)
            if ranks[at] <= _DRAWN:
                drawn[ranks[at]] = own
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(residue_table(sequences, tokens, xyz, errors), text, _AS_TSV)
        return text.getvalue(), expected_rmsds

    with (folder / COORDINATES).open("wb") as stream:
        stream.write("\t".join(COORDINATE_COLUMNS).encode() + b"\n")
        results: Iterator[tuple[pa.Buffer, Floats]] = ordered_map(predicted, chunks, threads)
        for text, expected_rmsds in track(results, f"Chunks of {_LOOPS_A_CHUNK:,} CDR3s", len(chunks)):
            stream.write(text)
            rmsds.append(expected_rmsds)
    shapes["expected_rmsd"] = np.concatenate(rmsds).round(3)
    return [drawn[rank] for rank in sorted(drawn)]


def _write_report(
    work: Work,
    model: "Model",
    shapes: pd.DataFrame,
    statuses: pd.Series,
    drawn: list[tuple[str, Floats, Floats]],
) -> None:
    from txinfer.loops import plots

    write_report(
        work.folder,
        "txinfer.loops",
        "predict.html",
        parameters=work.parameters,
        model=model,
        shapes=shapes,
        commonest=shapes.nsmallest(200, "rank"),
        statuses=statuses.unstack(fill_value=0),
        figures={"chains": plots.chains(drawn), "lengths": plots.by_length(shapes, "expected_rmsd")},
    )
