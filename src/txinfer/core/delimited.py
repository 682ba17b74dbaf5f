"""Delimited text: where its table starts, what separates the cells, and the cells as Arrow strings."""

import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.csv

StartFinder = Callable[[Iterable[list[str]]], int | None]
"""Given the first rows of a file, which of them starts the table?"""

MOST_TITLE_ROWS = 100
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")

_VALUE = re.compile(rf"(?i){NUMBER.pattern}|#?n/?a|nan|null|-?inf|")
_SEPARATORS = "\t,;| "
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)?")


@dataclass(frozen=True)
class Start:
    """A table's first row, which is usually its header."""

    separator: str
    cells: list[str]
    below: list[str]
    """The next row that is not empty."""
    line: int
    begin: int
    end: int
    """Its place in the file, in bytes."""


def locate(head: bytes, find_start: StartFinder) -> Start | None:
    lines = list(itertools.islice(_LINE.finditer(head), MOST_TITLE_ROWS + 1))
    for separator in _SEPARATORS:
        index = find_start(split(line.group(), separator) for line in lines[:MOST_TITLE_ROWS])
        if index is not None:
            rows = (split(line.group(), separator) for line in lines[index:])
            return Start(separator, next(rows), next(filter(any, rows), []), index + 1, *lines[index].span())
    return None


def numbers_header(rows: Iterable[list[str]]) -> int | None:
    """A `StartFinder` for a matrix: the first row of names that has as wide a row with numbers below it."""
    filled = [(index, cells) for index, cells in enumerate(rows) if any(cells)]
    for (index, cells), (_, below) in itertools.pairwise(filled):
        named, width = sum(map(bool, cells)), len(cells)
        is_whole = named >= 2 and named >= sum(map(bool, below)) - 1 and len(below) in (width, width + 1)
        is_split = not any(";" in cell for cell in cells)  # else the commas are decimal marks
        if is_whole and is_split and any(map(is_value, below[1:])) and not cells[0].startswith("# "):
            return index
    return None


def is_value(cell: str) -> bool:
    """A number, or what stands for a missing one."""
    return bool(_VALUE.fullmatch(cell))


def is_blank(head: bytes) -> bool:
    """Are there only empty lines and comments?"""
    return not re.search(rb"(?:^|\r)[ \t]*[^#\s]", head.removeprefix(b"\xef\xbb\xbf"), re.MULTILINE)


def even_columns(data: bytes, separator: str, width: int, wanted: Sequence[int]) -> list[Any] | None:
    """The wanted columns, parsed by Arrow, which is fast; or None if a row has another width."""
    names = [str(index) for index in wanted]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(width))),
                use_threads=False,
                block_size=min(len(data) + 1, 1 << 30),
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), include_columns=names),
        )
    except pa.ArrowInvalid:
        return None
    return [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns
    ]


def uneven_rows(data: bytes, separator: str) -> Iterator[list[str]]:
    lines = (line.decode("utf-8-sig") for line in data.splitlines())
    return csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )


def split(line: bytes, separator: str) -> list[str]:
    return [cell.strip() for cell in next(uneven_rows(line, separator), [])]
