"""The one reader of users' tables (CSV, TSV, gzip, xlsx, Parquet), and the writer of ours.

Every cell is read as text, so `NA` and `001` survive; callers ask for numbers where they need them.
"""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from txinfer.core import delimited
from txinfer.core.delimited import MOST_TITLE_ROWS, StartFinder
from txinfer.core.errors import InputError
from txinfer.core.numerals import parse_numbers
from txinfer.core.sources import Source, open_source, read_whole

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
BINARY_TABLES = (*_WORKBOOKS, ".parquet")

_ARROW_BLOCK = 1 << 24
# R writes 100000 as 1e+05 and spreadsheets add .0 or ,00; but 1.000 may mean a thousand, so it is refused.
_WHOLE_NUMBER = r"^(\d{1,15}([.,]00?)?|\d([.,]\d+)?[eE]\+?(0?\d|1[0-4]))$"
_GENE_ANNOTATION = re.compile(
    r"chr(om(osome)?)?|start|end|strand|width|(gene|effective)?length|entrez.*|geneid|gc(content)?"
    r"|(base)?means?|median|average|total|sd|variance|ncells|dispersions?(norm)?"
)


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

    def amounts(
        self, columns: Sequence[int], labels: Sequence[str], signed: bool = False
    ) -> NDArray[np.float64]:
        """[column, row]: numbers, from 0 up unless `signed`, with NaN where a cell is empty or NA."""
        cells = pa.concat_arrays([self.columns[column] for column in columns])
        numbers = parse_numbers(cells).reshape(len(columns), len(self))
        faulty = np.isinf(numbers) | ((numbers < 0) & (not signed))
        cause = "is not a finite number" if signed else "is not a number of 0 or more"
        for index in np.flatnonzero(faulty.any(axis=1)).tolist():
            fix = "Write plain numbers, without units or separators of thousands"
            self.require(~faulty[index], columns[index], labels[index], cause, fix)
        return numbers


def column_key(header: str) -> str:
    """A header as it is compared: `Fastq 1`, `FASTQ-1` and `fastq_1` are the same column."""
    return re.sub(r"[\W_]+", "", header).casefold()


def is_gene_annotation(header: str) -> bool:
    """Is this a column about the genes, as featureCounts, RSEM and others put beside the samples?"""
    return bool(_GENE_ANNOTATION.fullmatch(column_key(header)))


def is_total(name: str) -> bool:
    """Does this name the row of sums that a spreadsheet puts below a table?"""
    return column_key(name) in ("total", "totals", "grandtotal", "sum")


def find_column(header: Sequence[str], *names: str) -> int | None:
    """The place of the first of these names that the header has."""
    keys = [column_key(cell) for cell in header]
    return next((keys.index(key) for key in map(column_key, names) if key in keys), None)


def respelt(header: Sequence[str], names: Sequence[str]) -> list[str]:
    """The header with our spelling of these columns."""
    ours = {column_key(name): name for name in names}
    return [ours.get(column_key(cell), cell) for cell in header]


def read_table(
    source: Source,
    find_start: StartFinder,
    expected: str,
    unwrap: Callable[[bytes], tuple[bytes, int]] = lambda content: (content, 0),
) -> Table:
    """Read from the row that `find_start` picks among the first rows; that also settles the separator.

    A file of nothing but blank and comment lines gives an empty table. Any other file without such a
    row is an error that describes what was `expected`. `unwrap` takes the table out of a text that holds
    more, and says how many lines came before it.
    """
    with open_source(source) as stream:
        content = read_whole(source, stream)
        suffix, skipped = source.suffix.lower(), 0
        try:
            if suffix in _WORKBOOKS:
                found = _from_workbook(content, find_start)
            elif suffix == ".parquet":
                found = _from_parquet(content, find_start)
            else:
                content, skipped = unwrap(content)
                found = _from_text(content, find_start)
        except (pa.ArrowException, csv.Error, _UnreadableError) as error:
            raise unreadable(source, error) from error
    if found is None:
        raise unrecognised(source, b"" if suffix in BINARY_TABLES else content, expected)
    columns, first_line = found
    if not columns:
        return Table(str(source), [], np.empty(0, dtype=np.int64))
    table = trimmed(str(source), columns, np.arange(len(columns[0])) + first_line + skipped)
    while not pc.max(pc.binary_length(table.columns[-1])).as_py():
        table.columns.pop()
    return table


def unreadable(source: Source, error: Exception) -> InputError:
    return InputError(f"the table cannot be read ({error})", file=str(source), fix="Save it again")


def unrecognised(source: Source, text: bytes, expected: str) -> InputError:
    lines = text[:1000].decode("utf-8-sig", errors="replace").strip().splitlines()
    begins = f" (it begins {lines[0][:80]!r})" if lines else ""
    return InputError(f"no table was recognised{begins}", file=str(source), fix=f"Give {expected}")


def trimmed(file: str, columns: list[Any], lines: NDArray[np.int64]) -> Table:
    """The cells without the spaces around them, and without empty rows."""
    rows = len(lines)
    # One array, because a call into Arrow costs more than a short column's cells do.
    cells = pc.utf8_trim_whitespace(pa.concat_arrays(columns))
    filled = pc.binary_length(cells).to_numpy().reshape(len(columns), rows).any(axis=0)
    return Table(file, [cells.slice(index * rows, rows) for index in range(len(columns))], lines).select(
        filled
    )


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


def write_matrix(frame: pd.DataFrame, target: Path) -> None:
    """A frame of numbers with its index, in full precision. Arrow spells them, for speed."""
    values = frame.to_numpy(np.float64)
    with target.open("w", encoding="utf-8") as stream:
        write_table(pd.DataFrame(columns=[frame.index.name, *frame.columns]), stream)
        for name, row in zip(frame.index, values, strict=True):
            cells = pa.array(row, from_pandas=True).cast(pa.string()).fill_null("NA")
            numbers = pc.binary_join(pa.ListArray.from_arrays([0, len(row)], cells), "\t")[0].as_py()
            stream.write(f"{_cell(str(name))}\t{numbers}\n")


def _cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if re.search(r'["\t\r\n]', text) else text


_Found = tuple[list[Any], int]
"""The columns, and the line of their first row."""


class _UnreadableError(Exception):
    pass


def _from_text(content: bytes, find_start: StartFinder) -> _Found | None:
    start = delimited.locate(content, find_start)
    if start is None:
        return ([], 1) if delimited.is_blank(content) else None
    # The second row may be the longer: R leaves out the header cell above the row names.
    width, rest = max(len(start.cells), len(start.below)), content[start.end :]
    body = delimited.even_columns(rest, start.separator, width, range(width))
    if body is None:
        return _columns([start.cells, *delimited.uneven_rows(rest, start.separator)]), start.line
    top = pa.array(start.cells + [""] * (width - len(start.cells)), pa.string())
    return [pa.concat_arrays([top[i : i + 1], column]) for i, column in enumerate(body)], start.line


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
