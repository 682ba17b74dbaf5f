"""Junction files and count matrices, each read to 0-based, half-open introns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from txinfer.core.errors import InputError, listing
from txinfer.core.sources import Source
from txinfer.core.tables import Table, column_key, first_row, read_table
from txinfer.splicing.strands import MINUS, PLUS, UNKNOWN

JUNCTION_FORMATS = "BED6, BED12, BSEEJ's .junc or STAR's SJ.out.tab"
MOST_READS = 10**9
LAST_POSITION = 2**32 - 1

_HEADERS = {
    "chrom": ("chrom", "chr", "chromosome", "contig", "seqname", "seqnames"),
    "start": ("chromstart", "start"),
    "end": ("chromend", "end"),
    "score": ("score", "count", "counts", "reads"),
    "strand": ("strand",),
}
_BED_POSITIONS = {"chrom": 0, "start": 1, "end": 2, "score": 4, "strand": 5}
_STRANDS = {"+": PLUS, "-": MINUS, ".": UNKNOWN, "?": UNKNOWN, "*": UNKNOWN, "NA": UNKNOWN}
_STAR_STRANDS = {"1": PLUS, "2": MINUS, "0": UNKNOWN}
_LEAFCUTTER_NAME = (
    r"^(?P<chrom>.+):(?P<start>\d+):(?P<end>\d+):(?:clu_\d+_?)?(?P<strand>[-+?.]|NA|)(?::\w+)?$"
)


@dataclass(frozen=True)
class SampleJunctions:
    """One sample's rows. An intron may stand in several of them."""

    sample: str
    file: str
    contigs: list[str]
    contig: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    strand: NDArray[np.int64]
    reads: NDArray[np.int64]


def starts_junctions(cells: Sequence[str]) -> bool:
    """Is this a junction file's header, or (even if faulty) its first row?"""
    if len(cells) < 3:
        return False
    is_row = not cells[0].startswith("#") and any(cell[:1].isdigit() for cell in cells[1:3])
    return _is_header(cells) or (
        is_row and ("+" in cells or "-" in cells or sum(map(str.isdigit, cells)) > 2)
    )


def read_junction_file(source: Source, sample: str) -> SampleJunctions:
    return parse_junctions(
        read_table(source, first_row(starts_junctions), f"junctions as {JUNCTION_FORMATS}"), sample
    )


def parse_junctions(table: Table, sample: str) -> SampleJunctions:
    position = _BED_POSITIONS
    if len(table) and _is_header(header := table.row(0)):
        position, table = _positions(header), table.below_header()
    if not len(table):
        empty = np.empty(0, dtype=np.int64)
        return SampleJunctions(sample, table.file, [], empty, empty, empty, empty, empty)
    if len(table.columns) <= max(position.values()):
        raise InputError(
            f"there are only {len(table.columns)} columns", file=table.file, fix=f"Give {JUNCTION_FORMATS}"
        )
    if any(name.startswith("#") for name in table.columns[0].unique().to_pylist()):
        table = table.select(~np.asarray(pc.starts_with(table.columns[0], "#")))
    start = table.whole_numbers(position["start"], "start")
    end = table.whole_numbers(position["end"], "end")
    if len(table.columns) == 9 and table.row(0)[5].isdigit():
        start = start - 1
        strand = _strands(table, 3, _STAR_STRANDS)
        reads = table.whole_numbers(6, "unique reads") + table.whole_numbers(7, "multi-mapping reads")
    else:
        strand = _strands(table, position["strand"], _STRANDS)
        reads = table.whole_numbers(position["score"], "score")
        if len(table.columns) > 10 and position == _BED_POSITIONS and _has_blocks(table):
            left, right = _anchors(table)
            start, end = start + left, end - right
    names = table.columns[position["chrom"]]
    return _checked(table, sample, names, start, end, strand, reads, position["end"], position["score"])


def is_matrix_row(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and re.match(_LEAFCUTTER_NAME, cells[0]) is not None


def parse_count_matrix(table: Table) -> Iterator[SampleJunctions]:
    """LeafCutter's `perind_numers.counts` or `perind.counts`, a sample at a time, in order of name."""
    header = table.row(0)
    if is_matrix_row(header):
        raise InputError("the matrix has no header", file=table.file, fix="Put the samples' names above it")
    samples = header[:-1] if table.lacks_corner() else header[1:]
    faulty = [name for name, count in Counter(samples).items() if count > 1 or not name]
    if faulty:
        raise InputError(
            f"the sample name {listing(faulty)} is empty or stands twice",
            file=table.file,
            row=int(table.lines[0]),
            fix="Give each column its own name",
        )
    table = table.below_header()
    parts = pc.extract_regex(table.columns[0], _LEAFCUTTER_NAME)
    table.require(parts.is_valid(), 0, "intron", "is no intron's name", "Write chrom:start:end:clu_1_+")
    start = table.whole_numbers(0, "intron", parts.field("start"))
    # LeafCutter names the exons' nearest bases, counted from 1.
    end = table.whole_numbers(0, "intron", parts.field("end")) - 1
    strand = _strands(table, 0, _STRANDS | {"": UNKNOWN}, parts.field("strand"))
    for sample, column in sorted((name, index) for index, name in enumerate(samples, start=1)):
        cells = table.columns[column]
        if "/" in cells[0].as_py():
            cells = pc.replace_substring_regex(cells, r"/\d+$", "")
        reads = table.whole_numbers(column, sample, cells)
        yield _checked(table, sample, parts.field("chrom"), start, end, strand, reads, 0, column)


def _is_header(cells: Sequence[str]) -> bool:
    keys = {column_key(cell) for cell in cells}
    return all(not keys.isdisjoint(_HEADERS[field]) for field in ("chrom", "start", "end"))


def _positions(header: Sequence[str]) -> dict[str, int]:
    keys = [column_key(cell) for cell in header]
    return {
        field: next((keys.index(name) for name in names if name in keys), _BED_POSITIONS[field])
        for field, names in _HEADERS.items()
    }


def _strands(table: Table, column: int, meaning: dict[str, int], cells: Any = None) -> NDArray[np.int64]:
    encoded = (table.columns[column] if cells is None else cells).dictionary_encode()
    codes = np.array([meaning.get(symbol, -1) for symbol in encoded.dictionary.to_pylist()], dtype=np.int64)
    strand: NDArray[np.int64] = codes[encoded.indices.to_numpy()]
    table.require(strand >= 0, column, "strand", "is not a strand", f"Write one of {listing(meaning, 7)}")
    return strand


def _has_blocks(table: Table) -> bool:
    """BED12, as against BED6 with further columns."""
    return all(cell[:1].isdigit() for cell in table.row(0)[6:8]) and table.row(0)[9].isdigit()


def _anchors(table: Table) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    sizes = pc.split_pattern(pc.utf8_rtrim(table.columns[10], ","), ",")
    two_blocks = pc.list_value_length(sizes).to_numpy() == 2
    fix = "Give a row for each junction, with its two anchors' lengths, as regtools writes it"
    table.require(two_blocks, 10, "blockSizes", "is not two block sizes", fix)
    left, right = (table.whole_numbers(10, "blockSizes", pc.list_element(sizes, side)) for side in (0, 1))
    return left, right


def _checked(
    table: Table,
    sample: str,
    names: Any,
    start: NDArray[np.int64],
    end: NDArray[np.int64],
    strand: NDArray[np.int64],
    reads: NDArray[np.int64],
    end_column: int,
    reads_column: int,
) -> SampleJunctions:
    placed = (start >= 0) & (start < end) & (end <= LAST_POSITION)
    fix = f"An intron must end after it starts, and before {LAST_POSITION:,}"
    table.require(placed, end_column, "end", "leaves no intron", fix)
    fix = f"Give read counts, each at most {MOST_READS:,}"
    table.require(reads <= MOST_READS, reads_column, "score", "is too large", fix)
    encoded = names.dictionary_encode()
    contigs, contig = encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.int64)
    if "" in contigs:
        table.require(contig != contigs.index(""), 0, "chrom", "is no contig's name", "Fill it in")
    seen = reads > 0
    return SampleJunctions(
        sample, table.file, contigs, *(each[seen] for each in (contig, start, end, strand, reads))
    )
