"""A repertoire's CDR3s as they are written, from AIRR, 10x, VDJdb, FASTA or a plain list."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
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

Repertoire = Path | pd.DataFrame

_CDR3 = ["junction_aa", "cdr3_aa", "cdr3_amino_acid", "aaSeqCDR3", "amino_acid", "cdr3", "sequence_aa"]
_CDR3 += ["sequence", "seq"]
_PAIRED = re.compile(r"(?:cdr3|junction)(?:aa)?(alpha|beta|gamma|delta|[abgd])(?:aa)?")
_FACTS = {
    "id": ["sequence_id", "contig_id", "clone_id", "id", "name", "barcode", "cell_id"],
    "chain": ["locus", "chain", "gene"],
    "productive": ["productive"],
    "j_gene": ["j_call", "j_gene"],
    "fwr3": ["fwr3_aa"],
    "fwr4": ["fwr4_aa"],
    "count": ["duplicate_count", "counts", "count", "clone_count", "templates"],
}
_AIRR_COLUMNS = ("junction_aa", "junction", "sequence_id", "fwr4_aa")
_LOOKS_LIKE_A_CDR3 = re.compile(r"(?i)C[A-Z*_#~]{4,}[FW]")
_ONE_WORD = re.compile(r"[^\s,;#][^\s,;]*")
_MOST_COPIES = 1e11
_FRAME = "the data frame"
_EXPECTED = "an AIRR, 10x or VDJdb table, a FASTA file, or a list with a CDR3 on each line"

SHEET_COLUMN = "repertoire"
COLUMNS = ["row", "given", "bare", *_FACTS]
"""`bare` is a CDR3 that lacks its flanks by definition, as AIRR's `cdr3_aa` does."""


def _is_sheet_header(cells: Sequence[str]) -> bool:
    return is_sheet_header(cells, [SHEET_COLUMN]) and not _cdr3_columns(cells)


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
    """Blocks of `COLUMNS`: an entry for each row, or for each chain of a paired row."""
    if isinstance(source, pd.DataFrame):
        text = source.astype("str").fillna("").apply(lambda cells: cells.str.strip())
        wanted, entries = _plan(list(map(str, source.columns)), named, _FRAME)
        cells = text.iloc[:, wanted].set_axis(wanted, axis=1).set_axis(range(1, len(text) + 1))
        yield _completed(entries(cells), _FRAME)
        return
    with open_source(source) as stream:
        is_fasta = re.match(rb"(\xef\xbb\xbf)?\s*>", stream.read(1000))
    for block in _fasta(source) if is_fasta else _table(source, named):
        yield _completed(block, str(source))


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
        wanted, entries = _plan(table.first, named, str(file))
    else:
        columns = [at for at, cell in enumerate(table.first) if _LOOKS_LIKE_A_CDR3.fullmatch(cell)] or [0]
        wanted, entries = columns, lambda cells: _stacked(cells, dict.fromkeys(columns, ""))
    # With the first column, a row that has no CDR3 does not pass for an empty line.
    read = sorted({0, *wanted})
    for block in table.blocks(read, has_header):
        cells = {at: pd.array(column, "str") for at, column in zip(read, block.columns, strict=True)}
        yield entries(pd.DataFrame(cells, index=block.lines))


def _open(file: Path, named: Sequence[str] | None) -> tuple[LargeTable, bool]:
    def is_header(cells: Sequence[str]) -> bool:
        return find_column(cells, *named) is not None if named else bool(_cdr3_columns(cells))

    def is_entry(cells: Sequence[str]) -> bool:
        return any(map(_LOOKS_LIKE_A_CDR3.fullmatch, cells))

    if named:
        return LargeTable(file, first_row(is_header), f"a table with the column {listing(named)}"), True
    with contextlib.suppress(InputError):
        return LargeTable(file, first_row(is_header), _EXPECTED), True
    with contextlib.suppress(InputError):
        if sum(map(bool, (table := LargeTable(file, first_row(is_entry), _EXPECTED)).first)) > 1:
            return table, False
    # A list's first lines may be faulty CDR3s, and must not be passed over as a title.
    return LargeTable(
        file, first_row(lambda cells: bool(_ONE_WORD.fullmatch(" ".join(cells).rstrip()))), _EXPECTED
    ), False


def _cdr3_columns(header: Sequence[str]) -> dict[int, str]:
    """Each with its chain, if it is of a paired table."""
    paired = {
        at: found[1] for at, cell in enumerate(header) if (found := _PAIRED.fullmatch(column_key(cell)))
    }
    single = find_column(header, *_CDR3)
    return {at: f"TR{chain[0].upper()}" for at, chain in paired.items()} or (
        {} if single is None else {single: ""}
    )


def _plan(
    header: list[str], named: Sequence[str] | None, file: str
) -> tuple[list[int], Callable[[pd.DataFrame], pd.DataFrame]]:
    """The columns to read, and what makes entries of them."""
    columns = {} if named else _cdr3_columns(header)
    for name in named or ():
        if (at := find_column(header, name)) is None:
            raise InputError(
                f"there is no column '{name}'", file=file, fix=f"Give one of {listing(header, 20)}"
            )
        columns[at] = name if len(named or ()) > 1 else ""
    if not columns:
        raise InputError("no column of CDR3s was recognised", file=file, fix="Name it with --column")
    facts = {name: find_column(header, *spellings) for name, spellings in _FACTS.items()}
    if any(columns.values()):
        facts = {name: facts[name] for name in ("id", "count")}
    elif find_column(header, *_AIRR_COLUMNS) is not None and (not named or column_key(named[0]) == "cdr3aa"):
        facts["bare"] = find_column(header, "cdr3_aa")
    known = {name: at for name, at in facts.items() if at is not None}

    def entries(cells: pd.DataFrame) -> pd.DataFrame:
        return _stacked(cells, columns).assign(**{name: cells[at] for name, at in known.items()})

    return sorted({*columns, *known.values()}), entries


def _stacked(cells: pd.DataFrame, columns: dict[int, str]) -> pd.DataFrame:
    chains = [pd.DataFrame({"given": cells[at], "chain": chain}) for at, chain in columns.items()]
    stacked = pd.concat(chains)
    return stacked.iloc[np.argsort(stacked.index, kind="stable")]
