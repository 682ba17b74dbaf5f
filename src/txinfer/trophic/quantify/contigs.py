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
_PARTS = 16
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
    first = _first_places(both)
    contig, keys = first[: len(contigs)], first[len(contigs) :]
    is_new = first == np.arange(len(first), dtype=np.int32)
    known = np.count_nonzero(is_new[: len(contigs)])
    if not own_suffix and known < len(contigs):
        twice = contigs[int(np.argmin(is_new))].as_py()
        raise InputError(f"the contig '{twice}' stands twice", file=file, fix="Give each contig its own name")

    stray = keys >= len(contigs)
    matched = np.count_nonzero(np.bincount(keys[~stray]))
    annotated = matched + np.count_nonzero(is_new[len(contigs) :])
    # Counts may list only the contigs with reads; otherwise every annotated contig should be there.
    if matched < (_LEAST_MATCH * annotated if known >= annotated else _LEAST_MATCH_OF_FEWER * known):
        strays = pd.unique(annotation.ids.filter(stray)[:100].to_numpy())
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
    return contig, np.where(stray, -1, keys)


def _first_places(chunks: list[Any]) -> NDArray[np.int32]:
    """Where each id first stands. Ids are dealt by the sum of their bytes, to keep each hash table small."""
    sums = []
    for chunk in filter(len, chunks):
        offsets = np.frombuffer(chunk.buffers()[1], np.int64, len(chunk) + 1, 8 * chunk.offset)
        letters = np.append(np.frombuffer(chunk.buffers()[2], np.uint8, offsets[-1]), np.uint8(0))
        sums.append(np.add.reduceat(letters, offsets[:-1], dtype=np.uint8) * (np.diff(offsets) > 0))
    part, ids = np.concatenate(sums) % _PARTS, pa.chunked_array(chunks)
    first = np.empty(len(part), dtype=np.int32)
    for number in np.unique(part):
        places = np.flatnonzero(part == number)
        codes = ids.filter(part == number).combine_chunks().dictionary_encode().indices.to_numpy()
        # Codes count up in order of first sight.
        first[places] = places[np.diff(np.maximum.accumulate(codes), prepend=-1) > 0][codes]
    return first


def _suffixes(contigs: Any, ids: Any) -> tuple[str, str]:
    """What to take off the counts' ids or the annotation's, so that most match. One rule serves a whole
    table, because `contig_1` could be a contig or a frame of another."""
    tried = ids.filter(np.arange(len(ids)) % (len(ids) // _IDS_TRIED + 1) == 0)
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
