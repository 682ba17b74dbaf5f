"""Tables that are too wide or too long to hold: some of their columns, a block of rows at a time."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from txinfer.core import delimited
from txinfer.core.errors import InputError
from txinfer.core.sources import byte_blocks, open_source
from txinfer.core.tables import BINARY_TABLES, Table, read_table, trimmed, unreadable, unrecognised

_HEAD_BYTES = 1 << 21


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
            head = stream.read(_HEAD_BYTES) + stream.readline()
            try:
                start = delimited.locate(head, find_start)
            except csv.Error as error:
                raise unreadable(path, error) from error
        if start is None:
            raise unrecognised(path, head, expected)
        self._source, self.first, self.below = start, start.cells, start.below
        if len(self.below) == len(self.first) + 1 and self.below[-1]:
            self.first = ["", *self.first]  # R leaves out the cell above the row names

    def blocks(self, columns: Sequence[int], has_header: bool = True) -> Iterator[Table]:
        """The rows below the header, in which these columns are not all empty."""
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
                cells = cells or self._uneven_columns(data, start.separator, columns, line)
                lines = np.arange(len(cells[0])) + line
                line += len(lines)
                yield trimmed(str(self.path), cells, lines)

    def _uneven_columns(
        self, data: bytes, separator: str, columns: Sequence[int], first_line: int
    ) -> list[Any]:
        """Empty and comment rows may have any width. Any other would be misread, so it is an error."""
        width = max(index for index, cell in enumerate(self.first) if cell) + 1
        rows = []
        try:
            for line, cells in enumerate(delimited.uneven_rows(data, separator), first_line):
                is_data = any(map(str.strip, cells)) and not cells[0].startswith("#")
                if is_data and (len(cells) < width or any(map(str.strip, cells[width:]))):
                    raise InputError(
                        f"there are {len(cells)} cells, but {width} in the first row",
                        file=self.path,
                        row=line,
                        fix="Quote cells that hold the separator; if the file is cut short, copy it again",
                    )
                rows.append([cells[index] if is_data else "" for index in columns])
        except csv.Error as error:
            raise unreadable(self.path, error) from error
        return [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]
