"""A repertoire's CDR3s as they are written, from AIRR, 10x, VDJdb, FASTA or a plain list."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from txinfer.core.blocks import LargeTable
from txinfer.core.errors import InputError, listing
from txinfer.core.samples import read_samples
from txinfer.core.sheets import is_sheet_header
from txinfer.core.sources import byte_blocks, open_source
from txinfer.core.tables import Table, column_key, find_column, first_row
from txinfer.loops.prediction.columns import FACTS, Columns, cdr3_columns, locate

Repertoire = Path | pd.DataFrame

_LOOKS_LIKE_A_CDR3 = re.compile(r"(?i)C[A-Z*_#~]{4,}[FW]")
_ONE_WORD = re.compile(r"[^\s,;#][^\s,;]*")
_MOST_COPIES = 1e11
_FRAME = "the data frame"
_EXPECTED = (
    "an AIRR, 10x or VDJdb table, a FASTA file, or a list with a CDR3 on each line; or name a --column"
)

SHEET_COLUMN = "repertoire"
COLUMNS = ["row", "given", *FACTS]


def _is_sheet_header(cells: Sequence[str]) -> bool:
    return is_sheet_header(cells, [SHEET_COLUMN]) and not cdr3_columns(cells)


def is_sheet(file: Path) -> bool:
    try:
        LargeTable(file, first_row(_is_sheet_header), _EXPECTED)
    except InputError:
        return False
    return True


def repertoires_of(source: Repertoire) -> dict[str, Repertoire]:
    """By sample: those that a sheet lists, or else the source itself."""
    if isinstance(source, pd.DataFrame):
        return {"": source}
    if not is_sheet(source):
        return {Path(source.name.removesuffix(".gz")).stem: source}
    return {each.name: each.rows[0].path(SHEET_COLUMN) for each in read_samples(source, [SHEET_COLUMN])}


def read_entries(source: Repertoire, named: Sequence[str] | None) -> Iterator[pd.DataFrame]:
    """Blocks of `COLUMNS`: an entry for each row, or for each chain of a paired row.

    Each block's `attrs["read"]` has the headers of the columns that were used.
    """
    if isinstance(source, pd.DataFrame):
        header = list(map(str, source.columns))
        found = locate(header, named, _FRAME)
        text = {at: source.iloc[:, at].astype("str").fillna("").str.strip() for at in _places(found)}
        yield _entries(pd.DataFrame(text).set_axis(range(1, len(source) + 1)), header, found, _FRAME)
        return
    with open_source(source) as stream:
        is_fasta = re.match(rb"(\xef\xbb\xbf)?\s*>", stream.read(1000))
    if is_fasta:
        yield from (_completed(block, str(source)) for block in _fasta(source))
    else:
        yield from _table(source, named)


def _completed(entries: pd.DataFrame, file: str) -> pd.DataFrame:
    entries = entries.reset_index(names="row")
    entries = entries.assign(**{name: "" for name in COLUMNS if name not in entries})[COLUMNS]
    cells = Table(file, [pa.array(entries["count"].tolist(), pa.string())], entries["row"].to_numpy())
    counts = np.nan_to_num(cells.amounts([0], ["count"])[0], nan=1)
    cells.require(
        (counts % 1 == 0) & (counts < _MOST_COPIES), 0, "count", "is no count", "Write plain digits"
    )
    return entries.assign(count=counts.astype(np.int64))


def _fasta(file: Path) -> Iterator[pd.DataFrame]:
    line, unfinished = 1, ""
    with open_source(file) as stream:
        for block in byte_blocks(stream):
            text = unfinished + block.decode("utf-8-sig")
            cut = text.rfind("\n>") + 1
            yield _records(text[:cut], line)
            line, unfinished = line + text.count("\n", 0, cut), text[cut:]
    yield _records(unfinished, line)


def _records(text: str, first_line: int) -> pd.DataFrame:
    lines = pd.Series(text.splitlines(), dtype="str").str.strip()
    lines.index += first_line
    is_title = lines.str.startswith(">")
    residues = "".join(lines.mask(is_title, "\n")).split("\n")[1:]
    return pd.DataFrame({"id": lines[is_title].str[1:], "given": pd.array(residues, "str")})


def _table(file: Path, named: Sequence[str] | None) -> Iterator[pd.DataFrame]:
    table, has_header = _open(file, named)
    if has_header:
        found = locate(table.first, named, str(file))
    else:
        places = [at for at, cell in enumerate(table.first) if _LOOKS_LIKE_A_CDR3.fullmatch(cell)] or [0]
        found = Columns(dict.fromkeys(places, ""), {})
    # With the first column, a row that has no CDR3 does not pass for an empty line.
    read = sorted({0, *_places(found)})
    for block in table.blocks(read, has_header, ragged=True):
        cells = {at: pd.array(column, "str") for at, column in zip(read, block.columns, strict=True)}
        yield _entries(pd.DataFrame(cells, block.lines), table.first if has_header else [], found, str(file))


def _open(file: Path, named: Sequence[str] | None) -> tuple[LargeTable, bool]:
    """The table, and whether it has a header."""
    if named:
        has_it = first_row(lambda cells: find_column(cells, *named) is not None)
        return LargeTable(file, has_it, f"a table with the column {listing(named)}"), True
    with contextlib.suppress(InputError):
        return LargeTable(file, first_row(lambda cells: bool(cdr3_columns(cells))), _EXPECTED), True
    with contextlib.suppress(InputError):
        return LargeTable(file, _headless_table, _EXPECTED), False
    # A list's first lines may be faulty CDR3s, and must not be passed over as a title.
    is_word = first_row(lambda cells: bool(_ONE_WORD.fullmatch(" ".join(cells).rstrip())))
    return LargeTable(file, is_word, _EXPECTED), False


def _headless_table(rows: Iterable[list[str]]) -> int | None:
    """Under a header that we do not know, nothing is guessed: an epitope can look like a CDR3."""
    index, cells = next(((at, cells) for at, cells in enumerate(rows) if sum(map(bool, cells)) > 1), (0, []))
    return index if any(map(_LOOKS_LIKE_A_CDR3.fullmatch, cells)) else None


def _places(columns: Columns) -> list[int]:
    return sorted({*columns.cdr3s, *columns.facts.values()})


def _entries(cells: pd.DataFrame, header: list[str], columns: Columns, file: str) -> pd.DataFrame:
    facts = {name: cells[at] for name, at in columns.facts.items()}
    chains = []
    for at, chain in columns.cdr3s.items():
        # scRepertoire joins a cell's chains with the sign that others use for a frameshift.
        given = cells[at].str.replace("_", ";") if header and column_key(header[at]) == "ctaa" else cells[at]
        chains.append(pd.DataFrame({"given": given, "chain": chain, **facts}))
    entries = _completed(_one_chain_each(pd.concat(chains).sort_index(kind="stable")), file)
    entries.attrs["read"] = [header[at] for at in _places(columns)] if header else []
    return entries


def _one_chain_each(entries: pd.DataFrame) -> pd.DataFrame:
    """Clonotype tables put several in a cell, and 10x names each, as in TRB:CASS...;TRA:CAV..."""
    if not entries["given"].str.contains("[;:]").any():
        return entries
    entries = entries.assign(given=entries["given"].str.split(";")).explode("given")
    parts = entries["given"].astype("str").str.extract(r"(?s)^\s*(?:((?:TR|IG)[A-Z]):)?(.*?)\s*$")
    return entries.assign(given=parts[1], chain=entries["chain"].mask(parts[0].notna(), parts[0]))
