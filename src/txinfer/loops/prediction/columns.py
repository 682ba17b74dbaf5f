"""What a repertoire's columns hold, by the names that the common programs give them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from txinfer.core.errors import InputError, listing
from txinfer.core.tables import column_key, find_column

_CDR3 = ["junction_aa", "cdr3_aa", "cdr3s_aa", "CTaa", "cdr3_amino_acid", "aaSeqCDR3", "amino_acid", "cdr3"]
_CDR3 += ["sequence_aa", "sequence", "seq"]
_CHAIN_NAMES = {
    "TRA": "alpha|tc?ra|a|\N{GREEK SMALL LETTER ALPHA}",
    "TRB": "beta|tc?rb|b|\N{GREEK SMALL LETTER BETA}",
    "TRG": "gamma|tc?rg|g|\N{GREEK SMALL LETTER GAMMA}",
    "TRD": "delta|tc?rd|d|\N{GREEK SMALL LETTER DELTA}",
    "VJ": "irvj",
    "VDJ": "irvdj",
}
_OF_A_CHAIN = {
    chain: re.compile(rf"(cdr3|junction)(aa)?({names})\d?(aa)?\d?|({names})\d?(cdr3(aa)?|junctionaa)\d?")
    for chain, names in _CHAIN_NAMES.items()
}
_OF_A_ROW = {
    "sample": ["sample", "sample_id", "sample_name", "repertoire_id"],
    "id": [
        "sequence_id",
        "contig_id",
        "clone_id",
        "clonotype_id",
        "id",
        "name",
        "barcode",
        "cell_id",
        "cell",
    ],
    "count": [
        *("duplicate_count", "counts", "count", "clone_count", "uniqueMoleculeCount", "readCount"),
        *("clones", "templates", "count (templates/reads)", "count (templates)", "count (reads)"),
    ],
}
_OF_AN_ENTRY = {
    "chain": ["locus", "chain", "gene"],
    "productive": ["productive"],
    "v_gene": ["v_call", "v_gene", "v", "v_name", "v_segm", "allVHitsWithScore", "bestVHit", "vGeneName"],
    "j_gene": ["j_call", "j_gene", "j", "j_name", "j_segm", "allJHitsWithScore", "bestJHit", "jGeneName"],
    "fwr3": ["fwr3_aa"],
    "fwr4": ["fwr4_aa"],
}
_AIRR_COLUMNS = ("junction_aa", "junction", "sequence_id", "fwr4_aa")

FACTS = ["bare", *_OF_A_ROW, *_OF_AN_ENTRY]
"""`bare` is a CDR3 that lacks its flanks by definition, as AIRR's `cdr3_aa` does."""


class Columns(NamedTuple):
    cdr3s: dict[int, str]
    """Each place with its chain, if the table is paired."""
    facts: dict[str, int]


def cdr3_columns(header: Sequence[str]) -> dict[int, str]:
    keys = [column_key(cell) for cell in header]
    single = find_column(header, *_CDR3)
    paired = {
        at: chain
        for at, key in enumerate(keys)
        for chain, names in _OF_A_CHAIN.items()
        if names.fullmatch(key) and key not in ("cdr3aa", "junctionaa")
    }
    return paired or {at: "" for at, key in enumerate(keys) if single is not None and key == keys[single]}


def locate(header: Sequence[str], named: Sequence[str] | None, file: str) -> Columns:
    cdr3s = {} if named else cdr3_columns(header)
    for name in named or ():
        if (at := find_column(header, name)) is None:
            raise InputError(
                f"there is no column '{name}'", file=file, fix=f"Give one of {listing(header, 20)}"
            )
        cdr3s[at] = name if len(named or ()) > 1 else ""
    if not cdr3s:
        raise InputError("no column of CDR3s was recognised", file=file, fix="Name it with --column")
    wanted = _OF_A_ROW | ({} if len(cdr3s) > 1 or any(cdr3s.values()) else _OF_AN_ENTRY)
    # 10x counts a clonotype's cells under this name; others give a share.
    if find_column(header, "cdr3s_aa") is not None:
        wanted = wanted | {"count": ["frequency"]}
    is_airr = "chain" in wanted and find_column(header, *_AIRR_COLUMNS) is not None
    if is_airr and (not named or column_key(named[0]) == "cdr3aa"):
        wanted = wanted | {"bare": ["cdr3_aa"]}
    places = {name: find_column(header, *spellings) for name, spellings in wanted.items()}
    return Columns(cdr3s, {name: at for name, at in places.items() if at is not None})
