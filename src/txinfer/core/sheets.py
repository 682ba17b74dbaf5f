"""Sample sheets: a `sample` column, columns of files, and any others."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from txinfer.core.errors import InputError, listing
from txinfer.core.numerals import as_numbers
from txinfer.core.tables import Table, column_key, find_column, first_row, read_table

SAMPLE_COLUMNS = ("sample", "sample_id", "sample_name")

# What R and spreadsheets leave in a cell without a file. A sample may still be called NA.
_NO_FILE = {"", "na", "n/a", "nan", "none", "null", "-"}
_LONGEST_NAME = 200
_MOST_DOSES = 5
_READS_FILE = re.compile(r"(?i)\.f(ast)?[aq](\.gz)?$")


@dataclass(frozen=True)
class SheetRow:
    sheet: Path
    line: int
    sample: str
    files: dict[str, str]
    """The file columns that are filled in, as they are written."""
    others: dict[str, str]
    """The cells of all other columns, by their headers."""

    def error(self, cause: str, fix: str, column: str | None = None) -> InputError:
        return InputError(cause, fix=fix, file=self.sheet, row=self.line, column=column)

    def path(self, column: str) -> Path:
        """The file that a column names. Relative paths start at the sheet."""
        path = self.sheet.parent / Path(self.files[column]).expanduser()
        if not path.is_file():
            raise self.error(f"there is no file {path}", "Give a path relative to the sheet's folder", column)
        return path


def is_sheet_header(cells: Sequence[str], file_columns: Sequence[str]) -> bool:
    keys = {column_key(cell) for cell in cells}
    return not keys.isdisjoint(map(column_key, SAMPLE_COLUMNS)) and not keys.isdisjoint(
        map(column_key, file_columns)
    )


def read_sheet(sheet: Path, file_columns: Sequence[str], files_may_repeat: bool = False) -> list[SheetRow]:
    """The sheet's rows. Each names a sample and a file."""
    expected = f"a sample sheet whose header has 'sample' and one of {listing(file_columns)}"
    table = read_table(sheet, first_row(lambda cells: is_sheet_header(cells, file_columns)), expected)
    if len(table) < 2:
        raise InputError("the sheet lists no sample", file=sheet, fix="Add a row for each sample")
    header = _header(table)
    position = _locate_columns(table.file, header, [*SAMPLE_COLUMNS, *file_columns])
    sample_column, *_ = (position.pop(name) for name in SAMPLE_COLUMNS if name in position)
    rows = []
    for index in range(1, len(table)):
        cells = table.row(index)
        named = {name: cells[column] for name, column in position.items()}
        sample = cells[sample_column]
        if cells == header or (cells[0].startswith("#") and not any(named.values())):
            continue
        files = {name: cell for name, cell in named.items() if cell.lower() not in _NO_FILE}
        others = {name: cells[i] for i, name in enumerate(header) if name and i not in position.values()}
        if "fastq_1" in files and "fastq_2" not in files:
            _refuse_stray_mates(sheet, int(table.lines[index]), files["fastq_1"], others)
        rows.append(SheetRow(sheet, int(table.lines[index]), sample, files, others))
    _check_rows(rows, file_columns, files_may_repeat)
    return rows


def read_frame(sheet: Path | pd.DataFrame, known_columns: Sequence[str], expected: str) -> pd.DataFrame:
    """Any sheet whose header has one of the known columns, as text. The index is each row's line."""
    if isinstance(sheet, pd.DataFrame):
        named = find_column(list(map(str, sheet.columns)), *known_columns) is not None
        text = (sheet if named else sheet.reset_index(names=known_columns[0])).astype("str").fillna("")
        return text.rename(columns=str).set_axis(range(1, len(text) + 1))
    table = read_table(
        sheet, first_row(lambda cells: find_column(cells, *known_columns) is not None), expected
    )
    if len(table) < 2:
        raise InputError("the sheet has no rows", file=sheet, fix=f"Give {expected}")
    header = _header(table)
    _locate_columns(table.file, header, [name for name in header if column_key(name)])
    cells = {name: column[1:].to_pylist() for name, column in zip(header, table.columns, strict=True)}
    frame = pd.DataFrame(cells, index=table.lines[1:], dtype="str").apply(plain_spaces)
    return frame[(frame != frame.columns).any(axis=1) & ~frame.iloc[:, 0].str.startswith("#")]


def refuse_amounts(cells: pd.Series, file: Path | str) -> None:
    """For a covariate of categories, with one cell for each sample."""
    numbers = as_numbers(cells.dropna())
    levels = numbers.nunique()
    is_measured = levels > _MOST_DOSES and (numbers % 1).any()
    if numbers.notna().all() and (is_measured or levels > len(numbers) / 2):
        raise InputError(
            "many samples have a number of their own, so as a factor it would leave them out of the test",
            file=file,
            column=str(cells.name),
            fix="Give an amount in --numeric-covariates; if these are names, put a letter before them",
        )


def plain_spaces(cells: pd.Series) -> pd.Series:
    """Names that are pasted from a web page often have no-break spaces."""
    return cells.str.replace("\N{NO-BREAK SPACE}", " ")


def _header(table: Table) -> list[str]:
    header = table.row(0)
    if table.lacks_corner() and table.columns[0][1:].to_pylist() == [str(n) for n in range(1, len(table))]:
        return ["", *header[:-1]]  # above R's row numbers
    return header


def _locate_columns(file: str, header: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    keys = [column_key(cell) for cell in header]
    for name in names:
        if keys.count(column_key(name)) > 1:
            raise InputError("the column stands twice", file=file, column=name, fix="Keep one")
    return {name: keys.index(column_key(name)) for name in names if column_key(name) in keys}


def _refuse_stray_mates(sheet: Path, line: int, first: str, others: dict[str, str]) -> None:
    """A misspelt `fastq_2` would halve the reads in silence."""
    for column, cell in others.items():
        if _READS_FILE.search(cell) and len(cell) == len(first) and cell != first:
            raise InputError(
                f"{cell} looks like the mate of {first}, but this column is not read",
                file=sheet,
                row=line,
                column=column,
                fix="Name it fastq_2, or remove it",
            )


def _check_rows(rows: list[SheetRow], file_columns: Sequence[str], files_may_repeat: bool) -> None:
    first_use: dict[str, int] = {}
    spelling: dict[str, str] = {}
    for row in rows:
        if not row.sample or not row.sample.isprintable() or len(row.sample) > _LONGEST_NAME:
            raise row.error(
                "the sample has no usable name",
                f"Give one line of at most {_LONGEST_NAME} characters",
                "sample",
            )
        if spelling.setdefault(row.sample.casefold(), row.sample) != row.sample:
            raise row.error(
                f"'{row.sample}' and '{spelling[row.sample.casefold()]}' differ only in letter case",
                "Spell one sample one way, and give different samples different names",
                "sample",
            )
        if not row.files:
            raise row.error(f"'{row.sample}' has no file", f"Fill in one of {listing(file_columns)}")
        for column, written in row.files.items():
            path = os.path.normpath(written)
            if path in first_use and not files_may_repeat:
                raise row.error(
                    f"{written} is already named in row {first_use[path]}", "Name each file once", column
                )
            first_use[path] = row.line
