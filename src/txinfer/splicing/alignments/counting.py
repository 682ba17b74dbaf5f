"""The counting rule: which junctions an alignment supports, on which strand, with which anchors.

It is regtools' rule, apart from the faults that docs/splicing-junctions.md lists.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import typed, types
from numpy.typing import NDArray

from txinfer.core.kernels import inner_kernel, kernel
from txinfer.splicing.alignments import records as bam
from txinfer.splicing.strands import MINUS, PLUS, UNKNOWN

FROM_TAGS, FIRST_STRAND, SECOND_STRAND = range(3)
DAMAGED, UNSORTED = -1, -2

_KEY = types.UniTuple(types.int64, 4)
_VALUE = types.UniTuple(types.int64, 4)
_PLUS_SIGN, _MINUS_SIGN = b"+-"


class Rule(NamedTuple):
    library: int
    min_intron: int
    max_intron: int
    min_mapq: int
    excluded_flags: int
    fragments: bool
    contigs: int
    sorted: bool


@kernel
def new_tally() -> tuple[Any, Any, NDArray[np.int64]]:
    """Junctions so far; fragments whose other mate may repeat a junction; the last position seen.

    Junctions map (contig, start, end, strand) to (rank of first sighting, reads, left and right anchor).
    """
    junctions = typed.Dict.empty(_KEY, _VALUE)
    return junctions, typed.Dict.empty(types.int64, types.boolean), np.full(1, -1, dtype=np.int64)


@kernel
def tally_rows(junctions: Any) -> NDArray[np.int64]:
    rows = np.empty((len(junctions), 8), dtype=np.int64)
    for row, (key, value) in enumerate(junctions.items()):
        for field in range(4):
            rows[row, field] = key[field]
            rows[row, 4 + field] = value[field]
    return rows


@kernel
def scan(data: bam.Bytes, rule: Rule, junctions: Any, awaited: Any, last: NDArray[np.int64]) -> int:
    """Count the whole records in `data`. Return the bytes used, or DAMAGED, or UNSORTED."""
    record = 0
    while record + bam.NAME <= len(data):
        end = record + 4 + bam.uint32(data, record)
        contig, mates = bam.int32(data, record + bam.CONTIG), bam.int32(data, record + bam.MATE_CONTIG)
        if (
            bam.tags_start(data, record) > end
            or min(contig, mates) < -1
            or max(contig, mates) >= rule.contigs
        ):
            return DAMAGED
        if end > len(data):
            break
        if rule.fragments and rule.sorted and contig >= 0:
            place = (contig << 32) + bam.int32(data, record + bam.POSITION)
            if place < last[0]:
                return UNSORTED
            last[0] = place
        wanted = (
            bam.uint16(data, record + bam.OPERATIONS) > 1
            and contig >= 0
            and data[record + bam.MAPQ] >= rule.min_mapq
            and not bam.uint16(data, record + bam.FLAG) & rule.excluded_flags
        )
        if wanted and not _count_alignment(data, record, end, rule, junctions, awaited):
            return DAMAGED
        record = end
    return record


@inner_kernel
def _count_alignment(
    data: bam.Bytes, record: int, end: int, rule: Rule, junctions: Any, awaited: Any
) -> bool:
    """Add one alignment's junctions. False if the record is malformed."""
    cigar, operations = bam.locate_cigar(data, record, end)
    if operations == bam.MALFORMED:
        return False
    position = bam.int32(data, record + bam.POSITION)
    strand = bam.ABSENT
    anchor = left = read_bases = 0
    intron_start = intron_end = -1
    # A junction is complete once its right anchor ends; a clip after the last operation ends the last.
    for index in range(operations + 1):
        code = bam.uint32(data, cigar + 4 * index) if index < operations else bam.SOFT_CLIP
        operation, length = code & 15, code >> 4
        if operation > bam.MISMATCH:
            return False
        read_bases += length * (bam.USES_BASES >> operation & 1)
        if operation == bam.MATCH or operation == bam.EQUAL:
            anchor += length
            position += length
        elif operation != bam.HARD_CLIP and operation != bam.PADDING:
            if intron_start >= 0:
                if strand == bam.ABSENT:
                    strand = _strand(data, record, end, rule.library)
                if strand == bam.MALFORMED:
                    return False
                repeated = rule.fragments and _mate_counted(
                    data, record, intron_start, intron_end, rule, awaited
                )
                key = (bam.int32(data, record + bam.CONTIG), intron_start, intron_end, strand)
                _add(junctions, key, 0 if repeated else 1, left, anchor)
                intron_start = -1
            if operation == bam.SKIP and rule.min_intron <= length <= rule.max_intron:
                intron_start, intron_end, left = position, position + length, anchor
            if operation != bam.INSERTION and operation != bam.SOFT_CLIP:
                position += length
            anchor = 0
    bases = bam.uint32(data, record + bam.BASES)
    is_unmapped = bool(bam.uint16(data, record + bam.FLAG) & bam.UNMAPPED)
    return is_unmapped or (bam.int32(data, record + bam.POSITION) >= 0 and bases in (0, read_bases))


@inner_kernel
def _add(junctions: Any, key: tuple[int, int, int, int], reads: int, left: int, right: int) -> None:
    rank, earlier_reads, longest_left, longest_right = junctions.get(key, (len(junctions) + 1, 0, 0, 0))
    junctions[key] = (rank, earlier_reads + reads, max(longest_left, left), max(longest_right, right))


@inner_kernel
def _strand(data: bam.Bytes, record: int, end: int, library: int) -> int:
    flag = bam.uint16(data, record + bam.FLAG)
    reverse = bool(flag & bam.REVERSE)
    if library != FROM_TAGS:
        second = bool(flag & bam.PAIRED and flag & bam.SECOND)
        facing = reverse != bool(flag & bam.MATE_REVERSE) and second != bool(flag & bam.FIRST)
        if flag & bam.PAIRED and not facing:
            return UNKNOWN
        return PLUS if (reverse != second) == (library == FIRST_STRAND) else MINUS
    for tag in (bam.XS_TAG, bam.TS_TAG):
        value = bam.find_tag(data, bam.tags_start(data, record), end, tag, bam.CHARACTER)
        if value == bam.MALFORMED:
            return bam.MALFORMED
        if value != bam.ABSENT and (data[value] == _PLUS_SIGN or data[value] == _MINUS_SIGN):
            flipped = reverse and tag == bam.TS_TAG  # minimap2's ts is relative to the read
            return PLUS if (data[value] == _PLUS_SIGN) != flipped else MINUS
    return UNKNOWN


@inner_kernel
def _mate_counted(data: bam.Bytes, record: int, start: int, end: int, rule: Rule, awaited: Any) -> bool:
    """Has the other mate already counted this junction? If not, and it still may come, remember it."""
    flag = bam.uint16(data, record + bam.FLAG)
    mate_position = bam.int32(data, record + bam.MATE_POSITION)
    same_contig = bam.int32(data, record + bam.MATE_CONTIG) == bam.int32(data, record + bam.CONTIG)
    if not flag & bam.PAIRED or flag & bam.MATE_UNMAPPED or not same_contig or mate_position > start:
        return False
    key = bam.mix(bam.mix(bam.fragment_hash(data, record), start), end)
    if key in awaited:
        del awaited[key]
        return True
    if not rule.sorted or mate_position >= bam.int32(data, record + bam.POSITION):
        awaited[key] = True
    return False
