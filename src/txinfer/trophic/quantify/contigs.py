"""Joining annotations to contigs, whose ids may differ by a frame or ORF suffix: one taxon and Pfam each."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from txinfer.core.errors import InputError, listing
from txinfer.trophic.quantify.annotations import Annotation
from txinfer.trophic.taxonomy import UNASSIGNED, Taxonomy

log = logging.getLogger(__name__)

NO_HIT = -1

# A frame or ORF number; TransDecoder's; a word such as ORF or frame; a frame and an ORF; FragGeneScan's.
_SUFFIXES = (
    r"_\d+$",
    r"(\.p|\|m\.)\d+$",
    r"(?i)[_.|](orf|frame|f|cds)[_.=]?[-+]?\d+\S*$",
    r"_\d+_\d+$",
    r"_\d+_\d+_[-+]$",
)
_IDS_TRIED = 20_000
_PLAIN_MATCH = 0.98
_LEAST_MATCH, _LEAST_MATCH_OF_FEWER = 0.5, 0.05


def best_taxa(contigs: Any, file: Path, lca: Annotation, taxonomy: Taxonomy) -> NDArray[np.int64]:
    """Of a contig's rows, the one with the lowest E-value counts; of equal ones, their common ancestor."""
    contig, keys = _join(contigs, file, lca)
    rows = lca.rows.assign(contig=keys)
    rows = rows[(rows["contig"] >= 0) & (rows["taxid"] != UNASSIGNED)]
    taxid = np.full(contig.max() + 1, UNASSIGNED)
    taxid[rows["contig"]] = rows["taxid"]
    rows = rows[np.bincount(rows["contig"])[rows["contig"]] > 1].fillna({"e_value": 1})
    best = rows[rows["e_value"] == rows.groupby("contig")["e_value"].transform("min")].drop_duplicates()
    taxid[best["contig"]] = best["taxid"]
    tied = best[best.duplicated("contig", keep=False)].groupby("contig")["taxid"].agg(list)
    taxid[tied.index] = taxonomy.common_ancestors(tied.tolist())
    return taxid[contig]


def best_pfams(contigs: Any, file: Path, hits: Annotation) -> NDArray[np.int32]:
    """The highest score on the contig's longest protein, if lengths are known; of equals, the first Pfam."""
    contig, keys = _join(contigs, file, hits)
    rows = hits.rows
    order = np.lexsort((rows["pfam"], rows["e_value"], -rows["score"], -rows["length"], keys))
    first = order[(np.diff(keys[order], prepend=-1) != 0)]
    pfam = np.full(contig.max() + 1, NO_HIT, dtype=np.int32)
    pfam[keys[first]] = rows["pfam"].to_numpy()[first]
    return pfam[contig]


def _join(contigs: Any, file: Path, annotation: Annotation) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Numbers for the contigs, and for each annotation row that of its contig, or -1."""
    own_suffix, their_suffix = _suffixes(contigs, annotation.ids)
    both = [*_strip(contigs, own_suffix).chunks, *_strip(annotation.ids, their_suffix).chunks]
    encoded = pa.chunked_array(both).dictionary_encode()
    numbers = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
    del encoded, both
    pa.default_memory_pool().release_unused()
    contig, keys = numbers[: len(contigs)], numbers[len(contigs) :]
    if not own_suffix and contig[-1] != len(contig) - 1:
        twice = contigs[int(np.argmax(contig != np.arange(len(contig))))].as_py()
        raise InputError(f"the contig '{twice}' stands twice", file=file, fix="Give each contig its own name")

    # Numbers are given in order of first sight, so a higher one than any contig's has no contig.
    known = int(contig.max()) + 1
    matched = np.count_nonzero(np.bincount(keys, minlength=known)[:known])
    annotated = matched + max(int(keys.max()) + 1 - known, 0)
    # Counts may list only the contigs with reads; otherwise every annotated contig should be there.
    if matched < (_LEAST_MATCH * annotated if known >= annotated else _LEAST_MATCH_OF_FEWER * known):
        strays = pd.unique(annotation.ids.take(np.flatnonzero(keys >= known)[:100]).to_numpy())
        raise InputError(
            f"only {matched:,} of its {annotated:,} ids are contigs of {file}, with or without an ORF "
            f"suffix: it has {listing(strays[:2])}, the counts have {listing(contigs[:2].to_pylist())}",
            file=annotation.file,
            fix="Give counts and annotations of the same assembly, under the same ids",
        )
    if matched < annotated:
        log.info(
            "%s: %d of %d annotated contigs have no row in %s",
            annotation.file,
            annotated - matched,
            annotated,
            file,
        )
    return contig, np.where(keys < known, keys, -1)


def _suffixes(contigs: Any, ids: Any) -> tuple[str, str]:
    """What to take off the counts' ids or the annotation's, so that most match. One rule serves a whole
    table, because `contig_1` could be a contig or a frame of another."""
    tried = ids.take(np.unique(np.linspace(0, len(ids) - 1, _IDS_TRIED).astype(int)))
    shares: dict[tuple[str, str], float] = {}
    for own, theirs in [("", ""), *(("", each) for each in _SUFFIXES), *((each, "") for each in _SUFFIXES)]:
        if max(shares.values(), default=0) > (_LEAST_MATCH if own else _PLAIN_MATCH):
            break
        keys, ours = _strip(tried, theirs), _strip(contigs, own)
        found = ours.filter(pc.is_in(ours, keys))
        shares[own, theirs] = pc.sum(pc.is_in(keys, found)).as_py() / len(keys)
    return max(shares, key=shares.__getitem__)


def _strip(ids: Any, suffix: str) -> Any:
    return pc.replace_substring_regex(ids, suffix, "", max_replacements=1) if suffix else ids
