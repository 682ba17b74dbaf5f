"""The one reader of users' tables (CSV, TSV, gzip, xlsx, Parquet), and the writer of ours.

Every cell is read as text, so `NA` and `001` survive; callers ask for numbers where they need them.
"""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from txinfer.core.errors import InputError
from txinfer.core.sources import Source, open_source

StartFinder = Callable[[Iterable[list[str]]], int | None]
"""Given the first rows of a file, which of them starts the table?"""

_SEPARATORS = "\t,;| "
MOST_TITLE_ROWS = 100
_ARROW_BLOCK = 1 << 24
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# R writes 100000 as 1e+05 and spreadsheets add .0 or ,00; but 1.000 may mean a thousand, so it is refused.
_WHOLE_NUMBER = r"^(\d{1,15}([.,]00?)?|\d([.,]\d+)?[eE]\+?(0?\d|1[0-4]))$"


@dataclass(frozen=True)
class Table:
    """Trimmed text cells by column, without the title above the table and without empty rows."""

    file: str
    columns: list[Any]
    lines: NDArray[np.int64]
    """Where each row stands in the file, counted from 1."""

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int) -> list[str]:
        return [column[index].as_py() for column in self.columns]

    def lacks_corner(self) -> bool:
        """Is the header one cell short, as R writes it above row names?"""
        return len(self) > 1 and self.row(0)[-1] == "" and self.row(1)[-1] != ""

    def below_header(self) -> "Table":
        return Table(self.file, [column[1:] for column in self.columns], self.lines[1:])

    def select(self, keep: NDArray[np.bool_]) -> "Table":
        if keep.all():
            return self
        return Table(self.file, [column.filter(keep) for column in self.columns], self.lines[keep])

    def require(self, valid: Any, column: int, label: str, cause: str, fix: str) -> None:
        """Stop at the first row that is not `valid`, and quote its cell in front of the `cause`."""
        valid = np.asarray(valid)
        if not valid.all():
            row = int(np.argmin(valid))
            value = self.columns[column][row].as_py()
            raise InputError(
                f"'{value}' {cause}", fix=fix, file=self.file, row=int(self.lines[row]), column=label
            )

    def whole_numbers(self, column: int, label: str, cells: Any = None) -> NDArray[np.int64]:
        """A column as integers from 0 up. `cells` stands in for it where a cell holds several values."""
        cells = self.columns[column] if cells is None else cells
        try:
            numbers = cells.cast(pa.int64()).to_numpy()
            valid = numbers >= 0
        except pa.ArrowInvalid:
            valid = np.asarray(pc.match_substring_regex(cells, _WHOLE_NUMBER))
            numbers = pc.replace_substring(pc.if_else(valid, cells, "0"), ",", ".").cast(pa.float64())
            numbers = numbers.to_numpy()
            valid = valid & (numbers == np.rint(numbers))
        fix = "Write counts and positions as plain digits, without separators or units"
        self.require(valid, column, label, "is not a whole number of 0 or more", fix)
        return np.asarray(numbers, dtype=np.int64)


def column_key(header: str) -> str:
    """A header as it is compared: `Fastq 1`, `FASTQ-1` and `fastq_1` are the same column."""
    return re.sub(r"[\W_]+", "", header).casefold()


def read_table(source: Source, find_start: StartFinder, expected: str) -> Table:
    """Read from the row that `find_start` picks among the first rows; that also settles the separator.

    A file of nothing but blank and comment lines gives an empty table. Any other file without such a
    row is an error that describes what was `expected`.
    """
    with open_source(source) as stream:
        content = stream.read()
        suffix = source.suffix.lower()
        try:
            if suffix in _WORKBOOKS:
                found = _from_workbook(content, find_start)
            elif suffix == ".parquet":
                found = _from_parquet(content, find_start)
            else:
                found = _from_text(content.decode("utf-8-sig"), find_start)
        except (pa.ArrowException, csv.Error, _UnreadableError) as error:
            raise InputError(
                f"the table cannot be read ({error})", file=str(source), fix="Save it again"
            ) from error
    if found is None:
        begins = "" if suffix in (*_WORKBOOKS, ".parquet") else f" (it begins {_first_line(content)!r})"
        raise InputError(f"no table was recognised{begins}", file=str(source), fix=f"Give {expected}")
    return _tidy(str(source), *found)


def first_row(test: Callable[[Sequence[str]], bool]) -> StartFinder:
    """The table starts at the first row that passes `test`."""
    return lambda rows: next((index for index, cells in enumerate(rows) if cells and test(cells)), None)


def read_result(
    path: Path, types: Mapping[str, str], only: tuple[str, Sequence[str]] | None = None
) -> pd.DataFrame:
    """A table that `write_table` wrote, or `only` the rows in which a column has one of some values.

    `types` names the columns whose cells could mislead: NA is a missing "double" but a valid "string".
    """
    batches = pyarrow.csv.open_csv(
        path,
        pyarrow.csv.ReadOptions(block_size=_ARROW_BLOCK),
        pyarrow.csv.ParseOptions(delimiter="\t"),
        pyarrow.csv.ConvertOptions(column_types=dict(types)),
    )
    wanted = (
        batch.filter(pc.is_in(batch[only[0]], pa.array(only[1]))) if only else batch for batch in batches
    )
    frame: pd.DataFrame = pa.Table.from_batches(wanted, batches.schema).to_pandas()
    return frame


def write_table(frame: pd.DataFrame, target: Path | IO[str], header: bool = True) -> None:
    frame.to_csv(target, sep="\t", index=False, header=header, lineterminator="\n", na_rep="NA")


_Found = tuple[list[Any], int]
"""The columns, and the line of their first row."""


class _UnreadableError(Exception):
    pass


def _first_line(content: bytes) -> str:
    return content[:1000].decode("utf-8-sig", errors="replace").strip().partition("\n")[0].strip()[:80]


def _from_text(text: str, find_start: StartFinder) -> _Found | None:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = list(itertools.islice(re.finditer(".*\n?", text), MOST_TITLE_ROWS))
    for separator in _SEPARATORS:
        start = find_start(_split(line.group(), separator) for line in lines)
        if start is not None:
            header = _split(lines[start].group(), separator)
            return _parse(header, text[lines[start].end() :], separator), start + 1
    return None if re.search(r"^[ \t]*[^#\s]", text, re.MULTILINE) else ([], 1)


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(_rows([line], separator))]


def _parse(header: list[str], rest: str, separator: str) -> list[Any]:
    """Columns of a delimited text: by Arrow, which is fast, unless its rows differ in length."""
    # The second row may be the longer: R leaves out the header cell above the row names.
    width = max(len(header), len(_split(rest[: rest.find("\n")], separator)))
    names = [str(index) for index in range(width)]
    try:
        body = pyarrow.csv.read_csv(
            pa.py_buffer(rest.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_ARROW_BLOCK),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return _columns([header, *_rows(rest.split("\n"), separator)])
    top = pa.array(header + [""] * (width - len(header)), pa.string())
    return [pa.concat_arrays([top[i : i + 1], *column.chunks]) for i, column in enumerate(body.columns)]


def _columns(rows: list[list[str]]) -> list[Any]:
    return [pa.array(column, pa.string()) for column in itertools.zip_longest(*rows, fillvalue="")]


def _from_workbook(content: bytes, find_start: StartFinder) -> _Found | None:
    for rows in _worksheets(content):
        start = find_start(rows[:MOST_TITLE_ROWS])
        if start is not None:
            return _columns(rows[start:]), start + 1
    return None


def _worksheets(content: bytes) -> Iterator[list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    def as_text(cell: object) -> str:
        return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            margin = min((i for row in rows for i, cell in enumerate(row) if cell != ""), default=0)
            yield [[as_text(cell) for cell in row[margin:]] for row in rows]
    except CalamineError as error:
        raise _UnreadableError(error) from error


def _from_parquet(content: bytes, find_start: StartFinder) -> _Found | None:
    from pyarrow import parquet

    table = parquet.read_table(pa.py_buffer(content))
    # pandas stores row names last; a saved CSV has them first.
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    names = sorted(table.column_names, key=lambda name: name not in index)
    columns = [
        pa.concat_arrays([pa.array([name]), *table[name].cast(pa.string()).fill_null("").chunks])
        for name in names
    ]
    start = find_start(map(list, zip(*(column[:2].to_pylist() for column in columns), strict=True)))
    return None if start is None else ([column[start:] for column in columns], start + 1)


def _tidy(file: str, columns: list[Any], first_line: int) -> Table:
    if not columns:
        return Table(file, [], np.empty(0, dtype=np.int64))
    rows = len(columns[0])
    # One array, because a call into Arrow costs more than a small file's cells do.
    cells = pc.utf8_trim_whitespace(pa.concat_arrays(columns))
    filled = pc.binary_length(cells).to_numpy().reshape(len(columns), rows) > 0
    width = int(np.flatnonzero(filled.any(axis=1))[-1]) + 1
    columns = [cells[index * rows : (index + 1) * rows] for index in range(width)]
    return Table(file, columns, np.arange(rows) + first_line).select(filled.any(axis=0))
