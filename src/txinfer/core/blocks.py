"""Tables that are too wide or too long to hold: some of their columns, a block of rows at a time."""

import csv
import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from txinfer.core import delimited
from txinfer.core.errors import InputError
from txinfer.core.sources import byte_blocks, open_source
from txinfer.core.tables import BINARY_TABLES, Table, read_table, trimmed, unreadable, unrecognised

_HEAD_BYTES = 1 << 21
_LABEL_BYTES = 600


class LargeTable:
    """Reads what `read_table` reads. `first` is the row that starts the table, and `below` the next."""

    def __init__(self, path: Path, find_start: delimited.StartFinder, expected: str) -> None:
        self.path = path
        self._source: Table | delimited.Start
        if path.suffix.lower() in BINARY_TABLES:
            self._source = table = read_table(path, find_start, expected)
            self.first, self.below = table.row(0), table.row(1) if len(table) > 1 else []
            return
        with open_source(path) as stream:
            head = stream.read(_HEAD_BYTES) + stream.readline() + stream.readline()
            try:
                start = delimited.locate(head, find_start)
            except csv.Error as error:
                raise unreadable(path, error) from error
        if start is None:
            raise unrecognised(path, head, expected)
        self._source, self.first, self.below = start, start.cells, start.below
        if len(self.below) == len(self.first) + 1 and self.below[-1]:
            self.first = ["", *self.first]  # R leaves out the cell above the row names

    def blocks(
        self, columns: Sequence[int], has_header: bool = True, ragged: bool = False
    ) -> Iterator[Table]:
        """The rows below the header, in which these columns are not all empty.

        `ragged` rows may end anywhere after the last of these columns.
        """
        start = self._source
        if isinstance(start, Table):
            body = start.below_header() if has_header else start
            yield trimmed(str(self.path), [body.columns[index] for index in columns], body.lines)
            return
        line = start.line + has_header
        with open_source(self.path) as stream:
            stream.read(start.end if has_header else start.begin)
            for data in byte_blocks(stream):
                cells = delimited.even_columns(data, start.separator, len(self.first), columns)
                cells = cells or self._uneven_columns(data, start.separator, columns, line, ragged)
                lines = np.arange(len(cells[0])) + line
                line += len(lines)
                yield trimmed(str(self.path), cells, lines)

    def rows(self, labels: int, is_wanted: Callable[[list[str]], bool]) -> tuple[Table, list[str]]:
        """The whole rows that are wanted for their first few cells, which are `labels`; and every label met.

        For a table of very many columns: the other rows are not split.
        """
        start = self._source
        if isinstance(start, Table):
            body = start.below_header()
            names = [
                list(row) for row in zip(*(each.to_pylist() for each in body.columns[:labels]), strict=True)
            ]
            return body.select(np.array(list(map(is_wanted, names)), bool)), [n for row in names for n in row]
        seen: list[str] = []
        kept: dict[int, list[str]] = {}
        with open_source(self.path) as stream:
            stream.read(start.end)
            lines = (line for data in byte_blocks(stream) for line in data.splitlines())
            for number, line in enumerate(lines, start.line + 1):
                head = line[:_LABEL_BYTES].decode(errors="ignore").encode()
                seen += (cells := delimited.split(head, start.separator)[:labels])
                if is_wanted(cells):
                    kept[number] = self._whole_row(delimited.split(line, start.separator), number)
        by_column = pa.array(
            [cell for column in zip(*kept.values(), strict=True) for cell in column], pa.string()
        )
        columns = [by_column.slice(at * len(kept), len(kept)) for at in range(self._width if kept else 0)]
        return Table(str(self.path), columns, np.array(list(kept), np.int64)), seen

    @functools.cached_property
    def _width(self) -> int:
        return max(index for index, cell in enumerate(self.first) if cell) + 1

    def _whole_row(self, cells: list[str], line: int) -> list[str]:
        if len(cells) < self._width or any(map(str.strip, cells[self._width :])):
            raise InputError(
                f"there are {len(cells)} cells, but {self._width} in the first row",
                file=self.path,
                row=line,
                fix="Quote cells that hold the separator; if the file is cut short, copy it again",
            )
        return cells[: self._width]

    def _uneven_columns(
        self, data: bytes, separator: str, columns: Sequence[int], first_line: int, ragged: bool
    ) -> list[Any]:
        """Empty and comment rows may have any width. Any other would be misread, so it is an error."""
        rows = []
        try:
            for line, cells in enumerate(delimited.uneven_rows(data, separator), first_line):
                is_data = any(map(str.strip, cells)) and not cells[0].startswith("#")
                if is_data and not (ragged and max(columns) < len(cells) < self._width):
                    self._whole_row(cells, line)
                rows.append([cells[index] if is_data else "" for index in columns])
        except csv.Error as error:
            raise unreadable(self.path, error) from error
        return [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]
