"""The two annotation tables: DIAMOND's taxa, and HMMER's Pfam hits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from txinfer.core.blocks import LargeTable
from txinfer.core.errors import InputError
from txinfer.core.sources import byte_blocks, open_source
from txinfer.core.tables import BINARY_TABLES, Table, find_column, first_row
from txinfer.trophic.pfams import pfam_of
from txinfer.trophic.settings import HIGHEST_E_VALUE
from txinfer.trophic.tpm_table import TAXID_COLUMNS

SEARCHED_ONLY = "# Searched only for these Pfams, and for their rivals:"

_ID_COLUMNS = ("contig", "contig_id", "nt_id", "aa_id", "query", "qseqid", "protein", "target_id", "id")
_LCA = "DIAMOND's format 102 (query, taxid, E-value)"
_HITS = "HMMER's --tblout or --domtblout, or a table with the columns contig, pfam and score"
_FEWEST_HMMER_FIELDS = 18


@dataclass(frozen=True)
class Annotation:
    """Rows about proteins or contigs, under the ids that the file gives them."""

    file: Path
    ids: Any
    rows: pd.DataFrame


@dataclass(frozen=True)
class Hits(Annotation):
    """`rows` has pfam (a number), score, e_value and the protein's length (0 if it is not given)."""

    searched: list[str] | None
    """Under the short cut, the only Pfams whose hits are complete."""


def read_lca(path: Path) -> Annotation:
    """Rows of taxid and e_value, those without a taxon included."""

    def starts(cells: Sequence[str]) -> bool:
        named = find_column(cells, *TAXID_COLUMNS) is not None
        return named or (len(cells) > 1 and _is_number(cells[1].lower()) and not cells[0].startswith("#"))

    source = LargeTable(path, first_row(starts), _LCA)
    taxid = find_column(source.first, *TAXID_COLUMNS)
    if taxid is None:
        columns = [0, 1, 2][: len(source.first)]
    else:
        e_value = find_column(source.first, "evalue", "eval", "diamond_eval")
        columns = [find_column(source.first, *_ID_COLUMNS) or 0, taxid, *([e_value] if e_value else [])]
    ids, rows = [], []
    for block in source.blocks(columns, has_header=taxid is not None):
        cells = pc.if_else(pc.is_in(block.columns[1], pa.array(["NA"])), "0", block.columns[1])
        e_values = block.amounts(range(2, 3), ["E-value"])[0] if len(columns) > 2 else 0.0
        ids.append(_detached(block.columns[0]))
        rows.append(pd.DataFrame({"taxid": block.whole_numbers(1, "taxid", cells), "e_value": e_values}))
    if not sum(map(len, ids)):
        raise InputError("there is no row", file=path, fix=f"Give {_LCA}")
    return Annotation(path, pa.chunked_array(ids), pd.concat(rows, ignore_index=True))


def read_hits(path: Path) -> Hits:
    """The hits at an E-value of 1e-5 or less."""
    with open_source(path) as stream:
        head = b"" if path.suffix.lower() in BINARY_TABLES else stream.read(1 << 20)
    lines = head.decode("utf-8-sig", errors="replace").splitlines()
    searched = (
        lines[0].removeprefix(SEARCHED_ONLY).split() if lines and lines[0].startswith(SEARCHED_ONLY) else None
    )
    fields = next((line.split() for line in lines if line.strip() and not line.startswith("#")), [])
    is_hmmer = len(fields) >= _FEWEST_HMMER_FIELDS and all(map(_is_number, fields[6:18]))
    blocks = (
        _hmmer_blocks(path, fields) if is_hmmer else _plain_blocks(path) if fields or not head else iter(())
    )
    ids, rows = [], []
    for block in blocks:
        accessions = block.columns[1].dictionary_encode()
        numbers = np.array(
            [int((pfam_of(cell) or "PF-1")[2:]) for cell in accessions.dictionary.to_pylist()], np.int32
        )
        pfam = numbers[accessions.indices.to_numpy()]
        block.require(
            pfam >= 0,
            1,
            "accession",
            "is no Pfam accession",
            "Search with Pfam-A.hmm, whose profiles have them",
        )
        e_value, length = np.fmax(block.amounts(range(2, 4), ["E-value", "length"]), 0)
        good = e_value <= HIGHEST_E_VALUE
        block = block.select(good)
        score = np.fmax(block.amounts(range(4, 5), ["score"])[0], 0)
        ids.append(_detached(block.columns[0]))
        rows.append(
            pd.DataFrame(
                {"pfam": pfam[good], "score": score, "e_value": e_value[good], "length": length[good]}
            )
        )
    if not sum(map(len, ids)):
        raise InputError(
            f"there is no Pfam hit with an E-value up to {HIGHEST_E_VALUE}", file=path, fix=f"Give {_HITS}"
        )
    return Hits(path, pa.chunked_array(ids), pd.concat(rows, ignore_index=True), searched)


def _detached(cells: Any) -> Any:
    """A copy, so that the block's other columns can be freed."""
    return pa.concat_arrays([cells]).cast(pa.large_string())


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"-?\d+\.?\d*(e[-+]\d+)?", cell) is not None


def _hmmer_blocks(path: Path, fields: list[str]) -> Iterator[Table]:
    """Protein, Pfam, E-value, length and score. hmmsearch lists the protein first; hmmscan, the Pfam."""
    by_domain = fields[2].isdigit() and fields[5].isdigit()
    width = 3 if by_domain else 2
    profile, protein = (0, width) if any(map(pfam_of, fields[:2])) else (width, 0)
    accession = profile if pfam_of(fields[profile]) and not pfam_of(fields[profile + 1]) else profile + 1
    fewest = 22 if by_domain else _FEWEST_HMMER_FIELDS
    line = 1
    with open_source(path) as stream:
        for data in byte_blocks(stream):
            lines = pc.split_pattern(pa.array([data.decode("utf-8-sig").removesuffix("\n")]), "\n").flatten()
            table = Table(str(path), [pc.ascii_trim_whitespace(lines)], np.arange(len(lines)) + line)
            line += len(lines)
            table = table.select(np.asarray(pc.match_substring_regex(table.columns[0], "^[^#]")))
            split = pc.ascii_split_whitespace(table.columns[0], max_splits=fewest)
            whole = pc.list_value_length(split).to_numpy() >= fewest
            table.require(whole, 0, "all", "is cut short", "Run the search again, or copy its table again")
            name, pfam, e_value, score = (
                pc.list_element(split, at) for at in (protein, accession, 2 * width, 2 * width + 1)
            )
            length = pc.list_element(split, protein + 2) if by_domain else pa.repeat("0", len(table))
            yield Table(table.file, [name, pfam, e_value, length, score], table.lines)


def _plain_blocks(path: Path) -> Iterator[Table]:
    names = ("pfam_id", "pfam_accession", "pfam", "accession")
    source = LargeTable(
        path, first_row(lambda cells: len(cells) > 1 and find_column(cells, *names) is not None), _HITS
    )
    wanted = (names, ("evalue", "eval", "pfam_eval"), ("score", "pfam_score", "bitscore"))
    columns = [
        find_column(source.first, *_ID_COLUMNS) or 0,
        *(find_column(source.first, *each) for each in wanted),
    ]
    for block in source.blocks([column for column in columns if column is not None]):
        block = block.select(~np.asarray(pc.is_in(block.columns[1], pa.array(["", "NA"]))))
        given, zeros = iter(block.columns), pa.repeat("0", len(block))
        name, pfam, e_value, score = (zeros if column is None else next(given) for column in columns)
        yield Table(block.file, [name, pfam, e_value, zeros, score], block.lines)
