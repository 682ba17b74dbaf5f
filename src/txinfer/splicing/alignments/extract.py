"""One alignment file in, its junctions out as regtools' BED12."""

import itertools
import struct
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from txinfer.core.errors import InputError
from txinfer.splicing.alignments import counting, records
from txinfer.splicing.alignments.stream import damaged, inflated_batches
from txinfer.splicing.settings import JunctionSettings, Strand
from txinfer.splicing.strands import SYMBOLS

CONTIG, START, END, STRAND, RANK, READS, LEFT, RIGHT = range(8)

_LIBRARY = {
    Strand.XS: counting.FROM_TAGS,
    Strand.RF: counting.FIRST_STRAND,
    Strand.FR: counting.SECOND_STRAND,
}
_LARGEST_RECORD = 1 << 28


@dataclass(frozen=True)
class Junctions:
    """A row for each junction, with the columns named above, in regtools' order."""

    contigs: list[str]
    rows: NDArray[np.int64]


def extract_junctions(
    path: Path, settings: JunctionSettings, fasta: Path | None = None, threads: int | None = None
) -> Junctions:
    contigs, rows = _count(path, settings, threads)
    if fasta is not None:
        from txinfer.splicing.alignments.motifs import fill_unknown_strands

        rows[:, STRAND] = fill_unknown_strands(fasta, contigs, *rows[:, : STRAND + 1].T)
        rows = _merge_twins(rows)
    anchored = np.minimum(rows[:, LEFT], rows[:, RIGHT]) >= settings.min_anchor
    rows = rows[anchored & (rows[:, READS] > 0)]
    text_order = np.argsort(np.argsort(np.array(contigs, dtype=str)))
    keys = rows[:, RANK], rows[:, END] + rows[:, RIGHT], rows[:, START] - rows[:, LEFT]
    return Junctions(contigs, rows[np.lexsort((*keys, text_order[rows[:, CONTIG]]))])


def write_bed12(junctions: Junctions, target: Path) -> None:
    with target.open("w", encoding="utf-8", newline="\n") as out:
        for row in junctions.rows:
            contig, start, end, strand, rank, reads, left, right = row.tolist()
            span = f"{start - left}\t{end + right}"
            out.write(
                f"{junctions.contigs[contig]}\t{span}\tJUNC{rank:08d}\t{reads}\t{SYMBOLS[strand]}\t{span}"
                f"\t255,0,0\t2\t{left},{right}\t0,{left + end - start}\n"
            )


def _count(
    path: Path, settings: JunctionSettings, threads: int | None
) -> tuple[list[str], NDArray[np.int64]]:
    with closing(inflated_batches(path, threads)) as batches:
        contigs, is_sorted, first_records = _read_header(path, batches)
        rule = counting.Rule(
            library=_LIBRARY[Strand(settings.strand)],
            min_intron=settings.min_intron,
            max_intron=settings.max_intron,
            min_mapq=settings.min_mapq,
            excluded_flags=records.NOT_PRIMARY if settings.primary_only else 0,
            fragments=settings.fragments,
            contigs=len(contigs),
            sorted=is_sorted,
        )
        tally = counting.new_tally()
        rest = b""
        for batch in itertools.chain([first_records], batches):
            data = rest + batch
            used = counting.scan(np.frombuffer(data, dtype=np.uint8), rule, *tally)
            if used == counting.UNSORTED:
                raise InputError(
                    "the header says that the alignments are sorted by position, but they are not",
                    file=path,
                    fix="Sort the file or correct its header",
                )
            if used == counting.DAMAGED or len(data) - used > _LARGEST_RECORD:
                raise damaged(path, "a record is malformed")
            rest = data[used:]
    if rest:
        raise damaged(path, "its last record is incomplete")
    return contigs, counting.tally_rows(tally[0])


def _read_header(path: Path, batches: Iterator[bytes]) -> tuple[list[str], bool, bytes]:
    """The contigs' names, whether the file is sorted by position, and the bytes that follow."""
    buffer = bytearray()

    def take(size: int) -> bytes:
        while len(buffer) < size:
            batch = next(batches, None)
            if batch is None:
                raise damaged(path, "its header is incomplete")
            buffer.extend(batch)
        taken = bytes(buffer[:size])
        del buffer[:size]
        return taken

    def take_length() -> int:
        length: int = struct.unpack("<I", take(4))[0]
        if length > _LARGEST_RECORD:
            raise damaged(path, "its header is malformed")
        return length

    take(len(b"BAM\1"))
    first_line = take(take_length()).partition(b"\n")[0]
    contigs = []
    for _ in range(take_length()):
        contigs.append(take(take_length()).rstrip(b"\0").decode(errors="replace"))
        take(4)
    return contigs, b"\tSO:coordinate" in first_line, bytes(buffer)


def _merge_twins(rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """Join rows that the motif has put on the same strand. They are in order of first sighting."""
    _, first, twin = np.unique(rows[:, : STRAND + 1], axis=0, return_index=True, return_inverse=True)
    merged = rows[first]
    merged[:, READS] = np.bincount(twin, rows[:, READS], len(merged))
    for anchor in (LEFT, RIGHT):
        np.maximum.at(merged[:, anchor], twin, rows[:, anchor])
    return merged
