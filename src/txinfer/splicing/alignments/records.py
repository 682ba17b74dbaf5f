"""BAM records, read in place (SAM specification, section 4.2). No read goes past its record."""

import numpy as np
from numpy.typing import NDArray

from txinfer.core.kernels import inner_kernel

Bytes = NDArray[np.uint8]

MATCH, INSERTION, DELETION, SKIP, SOFT_CLIP, HARD_CLIP, PADDING, EQUAL, MISMATCH = range(9)
USES_BASES = sum(1 << operation for operation in (MATCH, INSERTION, SOFT_CLIP, EQUAL, MISMATCH))
PAIRED, UNMAPPED, MATE_UNMAPPED, REVERSE, MATE_REVERSE, FIRST, SECOND = 0x1, 0x4, 0x8, 0x10, 0x20, 0x40, 0x80
NOT_PRIMARY = 0x100 | 0x800

# Offsets from the start of a record, whose first four bytes give the length of the rest.
CONTIG, POSITION, NAME_LENGTH, MAPQ, OPERATIONS, FLAG, BASES = 4, 8, 12, 13, 16, 18, 20
MATE_CONTIG, MATE_POSITION, NAME = 24, 28, 36

ABSENT, MALFORMED = -1, -2
XS_TAG, TS_TAG, CG_TAG = (int.from_bytes(tag, "little") for tag in (b"XS", b"ts", b"CG"))
CHARACTER, TEXT, HEX, ARRAY = b"AZHB"

_VALUE_BYTES = np.zeros(256, dtype=np.int64)
_VALUE_BYTES[list(b"AcCsSiIfd")] = 1, 1, 1, 2, 2, 4, 4, 4, 8


@inner_kernel
def uint16(data: Bytes, at: int) -> int:
    return np.int64(data[at]) | np.int64(data[at + 1]) << 8  # type: ignore[return-value]


@inner_kernel
def uint32(data: Bytes, at: int) -> int:
    return uint16(data, at) | uint16(data, at + 2) << 16


@inner_kernel
def int32(data: Bytes, at: int) -> int:
    return (uint32(data, at) ^ 0x80000000) - 0x80000000


@inner_kernel
def tags_start(data: Bytes, record: int) -> int:
    bases = uint32(data, record + BASES)
    return cigar_start(data, record) + 4 * uint16(data, record + OPERATIONS) + (bases + 1) // 2 + bases


@inner_kernel
def cigar_start(data: Bytes, record: int) -> int:
    return record + NAME + int(data[record + NAME_LENGTH])


@inner_kernel
def find_tag(data: Bytes, at: int, end: int, tag: int, kind: int) -> int:
    """Where the value of a tag of one type starts, or ABSENT, or MALFORMED."""
    while at < end:
        if at + 4 > end:
            return MALFORMED
        value = at + 3
        found = data[at + 2]
        after = value + _VALUE_BYTES[found]
        if found == TEXT or found == HEX:  # noqa: SIM109
            while after < end and data[after] != 0:
                after += 1
            after += 1
        elif found == ARRAY and value + 5 <= end and _VALUE_BYTES[data[value]] > 0:
            after += 5 + _VALUE_BYTES[data[value]] * uint32(data, value + 1)
        if after == value or after > end:
            return MALFORMED
        if found == kind and uint16(data, at) == tag:
            return value
        at = after
    return ABSENT


@inner_kernel
def locate_cigar(data: Bytes, record: int, end: int) -> tuple[int, int]:
    """Where the CIGAR starts and how many operations it has (MALFORMED if it cannot be read).

    A CIGAR of over 65,535 operations lies in the CG tag, behind a stand-in that clips the whole read.
    """
    start = cigar_start(data, record)
    operations = uint16(data, record + OPERATIONS)
    if operations == 2 and uint32(data, start) == uint32(data, record + BASES) << 4 | SOFT_CLIP:
        value = find_tag(data, tags_start(data, record), end, CG_TAG, ARRAY)
        if value == MALFORMED or (value != ABSENT and _VALUE_BYTES[data[value]] != 4):
            return start, MALFORMED
        if value != ABSENT:
            return value + 5, uint32(data, value + 1)
    return start, operations


@inner_kernel
def fragment_hash(data: Bytes, record: int) -> int:
    """The same for both mates of one alignment of a fragment."""
    value = int32(data, record + POSITION) + int32(data, record + MATE_POSITION)
    for at in range(record + NAME, cigar_start(data, record)):
        value = mix(value, int(data[at]))
    return value


@inner_kernel
def mix(value: int, more: int) -> int:
    value = (value ^ more) * 0x2545F4914F6CDD1D
    return value ^ (value >> 29)
