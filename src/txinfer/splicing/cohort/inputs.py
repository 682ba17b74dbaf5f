"""Finding the samples in what the user gives: a folder, a zip, a count matrix, a sheet or one file."""

import logging
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from txinfer.core.delimited import MOST_TITLE_ROWS
from txinfer.core.errors import InputError, listing
from txinfer.core.progress import track
from txinfer.core.samples import Sample
from txinfer.core.sheets import is_sheet_header
from txinfer.core.sources import Source
from txinfer.core.tables import read_table
from txinfer.splicing.cohort.junction_files import (
    JUNCTION_FORMATS,
    SampleJunctions,
    is_matrix_row,
    parse_count_matrix,
    parse_junctions,
    read_junction_file,
    starts_junctions,
)
from txinfer.splicing.sheet import FILE_COLUMNS, Kind, read_samples

log = logging.getLogger(__name__)

MOST_SAMPLES = 50_000

_JUNCTION_FILE = re.compile(
    r"(?i)(\.(bam|cram))?(\.juncs?|\.bed(6|12)?|[._-]?SJ\.out\.tab)(\.(txt|tsv|csv))?(\.gz)?$"
)
_EXPECTED = (
    f"a folder or zip of junction files ({JUNCTION_FORMATS}), a LeafCutter count matrix, or a sample sheet "
    f"whose header has 'sample' and one of {listing(FILE_COLUMNS)}"
)


@dataclass(frozen=True)
class Inputs:
    samples: Iterable[SampleJunctions]
    """In order of name, read as they are needed."""
    files: list[Path]
    """What to take checksums of."""


Count = Callable[[str, Path], Path]
"""Makes a junction file from a sample's name and alignments."""
InputFinder = Callable[[Path, Count], Inputs]


def find_inputs(path: Path, count: Count) -> Inputs:
    if path.is_dir():
        found = _junction_files(path, path.rglob("*"))
        return Inputs(read_files(found), [Path(str(file)) for file in found.values()])
    if path.suffix.lower() == ".zip":
        return Inputs(read_files(_junction_files(path, _members(path))), [path])
    if path.suffix.lower() in {".bam", ".cram", ".sam"}:
        raise InputError("these are alignments", file=path, fix="List them in a sample sheet's 'bam' column")
    table = read_table(path, _find_start, _EXPECTED)
    if len(table) and is_sheet_header(table.row(0), FILE_COLUMNS):
        return sheet_inputs(path, count)
    if any(is_matrix_row(table.row(index)) for index in range(1, min(len(table), MOST_TITLE_ROWS))):
        return Inputs(parse_count_matrix(table), [path])
    return Inputs([parse_junctions(table, _JUNCTION_FILE.sub("", path.name) or path.name)], [path])


def sheet_inputs(sheet: Path, count: Count) -> Inputs:
    samples = read_samples(sheet)
    files = [_file_of(sample) for sample in samples]

    def junctions() -> Iterator[SampleJunctions]:
        for sample, file in track(zip(samples, files, strict=True), "Reading samples", len(samples)):
            counted = count(sample.name, file) if sample.kind == Kind.ALIGNMENTS else file
            yield replace(read_junction_file(counted, sample.name), file=str(file))

    return Inputs(junctions(), [sheet, *files])


def read_files(files: Mapping[str, Source]) -> Iterator[SampleJunctions]:
    """One junction file for each sample name."""
    for name in track(sorted(files), "Reading samples", len(files)):
        yield read_junction_file(files[name], name)


def _file_of(sample: Sample) -> Path:
    row = sample.rows[0]
    if sample.kind == Kind.READS:
        raise row.error(
            f"'{sample.name}' has reads that are not aligned yet",
            "Give this sheet to `nextflow run`, which aligns them, or give a 'bam' or 'junctions' column",
            sample.kind,
        )
    return row.path(sample.kind)


def _find_start(rows: Iterable[list[str]]) -> int | None:
    """A matrix's header is any names at all, so it is known by the row below it."""
    filled = [(index, cells) for index, cells in enumerate(rows) if any(cells)]
    first = next((n for n, (_, cells) in enumerate(filled) if n and is_matrix_row(cells)), None)
    if first is not None:
        header, width = first - 1, len(filled[first][1])
        # Counts under a faulty name are no header, if a row as wide stands above them.
        while (
            header and filled[header][1][-1].isdigit() and sum(map(bool, filled[header - 1][1])) >= width - 1
        ):
            header -= 1
        return filled[header][0]
    starts = (i for i, cells in filled if is_sheet_header(cells, FILE_COLUMNS) or starts_junctions(cells))
    return next(starts, None)


def _members(path: Path) -> list[zipfile.Path]:
    try:
        archive = zipfile.Path(path).root
    except zipfile.BadZipFile as error:
        raise InputError("this is not a whole zip archive", file=path, fix="Copy it again") from error
    return [zipfile.Path(archive, name) for name in archive.namelist()]


def _junction_files(root: Path, entries: Iterable[Source]) -> dict[str, Source]:
    """A sample is named by its file, or by its folder too where that is needed to tell files apart."""
    inside = {str(entry).removeprefix(f"{root}/"): entry for entry in entries}
    files = {
        name: entry
        for name, entry in sorted(inside.items())
        if _JUNCTION_FILE.search(name) and not re.search(r"(^|/)(\.|__MACOSX/)", name)
    }
    # Deeper folders may hold earlier results, or copies.
    depth = min((name.count("/") for name in files), default=0)
    files = {name: entry for name, entry in files.items() if name.count("/") == depth}
    others = [name for name, entry in sorted(inside.items()) if name not in files and entry.is_file()]
    if files and others:
        log.info("Not read as junction files: %s", listing(others))
    if not 0 < len(files) <= MOST_SAMPLES:
        raise InputError(
            f"there are {len(files)} junction files",
            file=root,
            fix=f"Give 1 to {MOST_SAMPLES:,} files that end in .junc, .bed or SJ.out.tab, or a sample sheet",
        )
    paths = [_JUNCTION_FILE.sub("", name).rstrip("/") for name in files]
    for names in ([path.rpartition("/")[2] for path in paths], paths):
        if "" not in names and len(set(names)) == len(names):
            return dict(zip(names, files.values(), strict=True))
    twice = [name for name, path in zip(files, paths, strict=True) if not path or paths.count(path) > 1]
    raise InputError(
        f"{listing(twice)} do not each give a sample a name of its own",
        file=root,
        fix="Keep one file for each sample, or name the samples in a sheet",
    )
