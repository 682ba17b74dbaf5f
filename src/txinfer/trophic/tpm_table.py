"""Reading a TPM table: a row for each species in each sample, and a column for each Pfam.

It may also be transposed, or long. Only the Pfams that are asked for are parsed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from txinfer.core.blocks import LargeTable
from txinfer.core.errors import InputError, listing
from txinfer.core.sheets import SAMPLE_COLUMNS, plain_spaces
from txinfer.core.tables import Table, column_key, find_column, respelt
from txinfer.trophic.pfams import pfam_of

NO_PFAM = "no_pfam"
UNSEARCHED = "other_or_no_pfam"
"""The last column where only some Pfams were searched for. An absent Pfam is then unknown, not 0."""
FILTER_COLUMN, FILTER_APPLIED = "protist_filter", "applied"
ID_COLUMNS = (*SAMPLE_COLUMNS, "M_id", "id")
SPECIES_COLUMNS = ("species", "tax_name", "taxon", "organism", "organism_name", "scientific_name")
TAXID_COLUMNS = ("taxid", "taxon_id", "ncbi_taxid")
LABEL_COLUMNS = ("Trophic mode", "label", "mode", "expected")

_EXPECTED = (
    "a table of TPM with a row for each species in each sample, and Pfam accessions as its header "
    "(reads need `nextflow run`, and counts need --lca and --pfam-hits)"
)
_MOST_OTHER_COLUMNS = 50
_MOST_VALUES = 1_000_000_000
_NUMBER = re.compile(r"(?i)[-+]?[\d.,]+(e[-+]?\d+)?|na|nan|")

_Part = tuple[pd.DataFrame, NDArray[np.float32]]


@dataclass(frozen=True)
class TpmTable:
    file: Path
    rows: pd.DataFrame
    """Text: `sample`; `species` and `taxid` if they are there; and the other columns that are no Pfam."""
    pfams: list[str]
    values: NDArray[np.float32]
    """[row, Pfam]. A Pfam that the file lacks is 0, and so is an empty cell."""
    listed: frozenset[str]
    """Every Pfam that the file has."""

    def of(self, pfams: Sequence[str]) -> NDArray[np.float32]:
        columns = pd.Index(self.pfams).get_indexer(pd.Index(pfams))
        values = self.values.take(columns, axis=1)
        values[:, columns < 0] = 0
        return values

    def require_some(self, pfams: Sequence[str], what: str) -> None:
        if self.listed.isdisjoint(pfams):
            raise InputError(
                f"it has none of the {what}: it has {listing(sorted(self.listed), 3)}, "
                f"they are {listing(pfams, 3)}",
                file=self.file,
                fix="Give a table with every Pfam that was found",
            )


def find_header(rows: Iterable[list[str]]) -> int | None:
    """The row of Pfams; or, where Pfams run down a column, the row above the first."""
    above = None
    for index, cells in enumerate(rows):
        pfams = sum(map(bool, map(pfam_of, cells)))
        if pfams == 1 and any(cell and _NUMBER.fullmatch(cell) for cell in cells):
            return above
        if pfams:
            return index
        above = index if any(cells) else above
    return None


def read_tpm(path: Path, wanted: Iterable[str] | None = None) -> TpmTable:
    """Two versions of one Pfam are added up."""
    source = LargeTable(path, find_header, _EXPECTED)
    source.first = respelt(source.first, [NO_PFAM, UNSEARCHED, FILTER_COLUMN])
    pfams = None if wanted is None else list(dict.fromkeys(wanted))
    listed = [pfam for pfam in map(pfam_of, source.first) if pfam]
    parts = []
    if listed:
        pfams = list(dict.fromkeys(listed)) if pfams is None else pfams
        for part in _wide(source, pfams):
            parts.append(part)
            _check_size(path, sum(values.size for _, values in parts))
    else:
        rows, listed, values = _down_a_column(source)
        pfams = listed if pfams is None else pfams
        parts = [
            (
                rows,
                pd.DataFrame(values, columns=listed)
                .reindex(columns=pfams, fill_value=0)
                .to_numpy(np.float32),
            )
        ]
    if not any(len(rows) for rows, _ in parts):
        raise InputError("there is no row below the header", file=path, fix=f"Give {_EXPECTED}")
    present = frozenset(listed)
    if UNSEARCHED in source.first and (unknown := [pfam for pfam in pfams if pfam not in present]):
        raise InputError(
            f"it comes from a short-cut search for another model, which did not look for {listing(unknown)}",
            file=path,
            fix="Run the pipeline again with this model, or with --pfam_search full",
        )
    rows = pd.concat([rows for rows, _ in parts], ignore_index=True)
    return TpmTable(path, rows, pfams, np.concatenate([values for _, values in parts]), present)


def _check_size(path: Path, values: int) -> None:
    if values > _MOST_VALUES:
        raise InputError(f"there are over {_MOST_VALUES:,} values to hold", file=path, fix="Split its rows")


def _wide(source: LargeTable, pfams: list[str]) -> Iterator[_Part]:
    place = {pfam: index for index, pfam in enumerate(pfams)}
    accessions = list(map(pfam_of, source.first))
    numeric = [column for column, pfam in enumerate(accessions) if pfam in place]
    targets = np.array([place[str(accessions[column])] for column in numeric], dtype=np.intp)
    text = _text_columns(source, [column for column, pfam in enumerate(accessions) if not pfam])
    for block in source.blocks([*text.values(), *numeric]):
        values = np.zeros((len(pfams), len(block)))
        if numeric:
            labels = [source.first[column] for column in numeric]
            amounts = block.amounts(range(len(text), len(block.columns)), labels)
            for target, amount in zip(targets, np.fmax(amounts, 0), strict=True):
                values[target] += amount
        yield _text(block, list(text)), values.T.astype(np.float32)


def _down_a_column(source: LargeTable) -> tuple[pd.DataFrame, list[str], NDArray[np.float64]]:
    """Long tables have a `tpm` column; in transposed ones every column of numbers is a row of ours."""
    header = source.first
    pfam = next(column for column, cell in enumerate(source.below) if pfam_of(cell))
    tpm = find_column(header, "tpm")
    if tpm is None:
        text: dict[str, int] = {}
        numeric = [
            c for c, cell in enumerate(source.below[: len(header)]) if header[c] and _NUMBER.fullmatch(cell)
        ]
    else:
        numeric = [tpm]
        named = _text_columns(source, [column for column in range(len(header)) if column not in (pfam, tpm)])
        text = {name: named[name] for name in ("sample", "species", "taxid") if name in named}
    if not numeric:
        raise InputError("there is no column of numbers", file=source.path, fix=f"Give {_EXPECTED}")
    labels = [header[column] for column in numeric]
    frames = []
    for block in source.blocks([*text.values(), pfam, *numeric]):
        cells = block.columns[len(text)].to_pandas()
        accessions = cells.map({cell: pfam_of(cell) for cell in cells.unique()})
        fix = "Write it as in PF00004"
        block.require(
            accessions.notna() | cells.isin(["", "NA", NO_PFAM]),
            len(text),
            header[pfam],
            "is no Pfam accession",
            fix,
        )
        amounts = block.amounts(range(len(text) + 1, len(block.columns)), labels)
        frames.append(
            pd.concat([_text(block, list(text)), pd.DataFrame(amounts.T)], axis=1).assign(pfam=accessions)
        )
    summed = pd.concat(frames).groupby([*text, "pfam"], sort=False).sum()
    wide = summed.T if tpm is None else summed.iloc[:, 0].unstack("pfam", fill_value=0)
    rows = pd.DataFrame({"sample": labels}) if tpm is None else wide.index.to_frame(index=False)
    return rows, list(wide.columns), wide.to_numpy()


def _text_columns(source: LargeTable, candidates: list[int]) -> dict[str, int]:
    """The columns that describe the rows, by the names that they get. `sample` is the first."""
    header = [""] * len(source.first)
    for column in candidates:
        header[column] = source.first[column]
    roles = {"sample": ID_COLUMNS, "species": SPECIES_COLUMNS, "taxid": TAXID_COLUMNS}
    found = {role: find_column(header, *names) for role, names in roles.items()}
    if found["sample"] is None:
        taken = {*found.values(), find_column(header, *LABEL_COLUMNS)}
        free = [c for c in candidates if c not in taken and c < len(source.below) and source.below[c]]
        free = [column for column in free if header[column] not in (NO_PFAM, UNSEARCHED)]
        # Row numbers, which have no header, serve only if there are no names.
        found["sample"] = min(
            free, key=lambda c: not header[c] and source.below[c].isdigit(), default=found["species"]
        )
    if found["sample"] is None:
        raise InputError("no column names the rows", file=source.path, fix="Add a column called 'sample'")
    named = {role: column for role, column in found.items() if column is not None}
    for column in candidates[:_MOST_OTHER_COLUMNS]:
        if (
            column_key(header[column])
            and column not in named.values()
            and header[column] not in (NO_PFAM, UNSEARCHED)
        ):
            named.setdefault(header[column], column)
    return named


def _text(block: Table, names: list[str]) -> pd.DataFrame:
    if names:
        block.require(block.columns[0].to_pandas() != "", 0, "sample", "is no name", "Name every row")
    return pd.DataFrame(
        {name: plain_spaces(column.to_pandas()) for name, column in zip(names, block.columns, strict=False)}
    )
