"""Pfam accessions, which are always compared without their versions."""

import re
from collections.abc import Sequence
from pathlib import Path

from txinfer.core.errors import InputError
from txinfer.core.tables import find_column, first_row, read_table

_ACCESSION = re.compile(r"(?i)(PF\d{5})(\.\d+)*")
_HEADERS = ("pfam", "pfam_id")


def pfam_of(cell: str) -> str | None:
    """`PF00004` for `PF00004.32`, and None for what is no accession."""
    match = _ACCESSION.fullmatch(cell)
    return match[1].upper() if match else None


def read_pfams(path: Path) -> list[str]:
    """The accessions in a list or a table, in order. Of MarFERReT's core genes, those of Eukaryota."""

    def starts(cells: Sequence[str]) -> bool:
        return find_column(cells, *_HEADERS) is not None or any(map(pfam_of, cells))

    table = read_table(path, first_row(starts), "a list of Pfam accessions, such as PF00004")
    if len(table) and not any(map(pfam_of, header := table.row(0))):
        table = table.below_header()
        lineage = find_column(header, "lineage")
        if lineage is not None and len(table.columns[lineage].unique()) > 1:
            table = table.select(table.columns[lineage].to_numpy(zero_copy_only=False) == "Eukaryota")
    column = next(
        (index for index, cell in enumerate(table.row(0) if len(table) else []) if pfam_of(cell)), None
    )
    if column is None:
        raise InputError("there is no Pfam accession", file=path, fix="List accessions, such as PF00004")
    pfams = [pfam_of(cell) or "" for cell in table.columns[column].to_pylist()]
    table.require(list(map(bool, pfams)), column, "pfam", "is no Pfam accession", "Write it as in PF00004")
    return list(dict.fromkeys(pfams))
