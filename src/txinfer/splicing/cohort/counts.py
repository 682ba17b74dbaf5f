"""The cohort: every sample's reads on one list of introns."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError
from txinfer.splicing.cohort import intervals
from txinfer.splicing.cohort.junction_files import SampleJunctions
from txinfer.splicing.cohort.storage import SampleCounts, StoredSamples
from txinfer.splicing.strands import MINUS, PLUS, UNKNOWN

SITE = ["chrom", "start", "end"]

_FEWEST_TWINS = 5
_MOST_ANTISENSE = 0.2


@dataclass(frozen=True)
class Cohort:
    introns: pd.DataFrame
    """chrom, start, end, strand (a code), reads and samples (with a read); sorted by the first four."""
    samples: StoredSamples


def gather(samples: Iterable[SampleJunctions], shift_starts: int = 0, shift_ends: int = 0) -> Cohort:
    """An intron of unknown strand joins the stranded twin that has most reads, in whichever sample."""
    contigs: dict[str, int] = {}
    numbers = intervals.new_register()

    def numbered(each: SampleJunctions) -> SampleCounts:
        start, end = each.start + shift_starts, each.end + shift_ends
        if ((start < 0) | (start >= end)).any():
            raise InputError("the shift leaves an intron empty", file=each.file, fix="Shift by less")
        contig = np.array([contigs.setdefault(name, len(contigs)) for name in each.contigs], dtype=np.int64)
        found = intervals.register(
            numbers, intervals.place(contig[each.contig], start), end * 4 + each.strand
        )
        return SampleCounts(each.sample, each.file, found.astype(np.int32), each.reads.astype(np.int32))

    raw = StoredSamples(map(numbered, samples))
    placed, marked = intervals.registered(numbers)
    reads = np.zeros(len(placed), dtype=np.int64)
    for counts in raw:
        np.add.at(reads, counts.introns, counts.reads.astype(np.int64))
    names = sorted(contigs)
    rank = np.argsort([contigs[name] for name in names]).astype(np.int64)
    contig, start, end, strand = rank[placed >> 33], placed & (2**33 - 1), marked >> 2, marked & 3
    row, first = _join_twins(intervals.place(contig, start), end, strand, reads)

    totals, carriers = np.zeros((2, len(first)), dtype=np.int64)

    def joined(counts: SampleCounts) -> SampleCounts:
        rows, position = np.unique(row[counts.introns], return_inverse=True)
        summed = np.bincount(position, counts.reads, len(rows)).astype(np.int32)
        totals[rows] += summed
        carriers[rows] += 1
        return SampleCounts(counts.sample, counts.file, rows.astype(np.int32), summed)

    stored = StoredSamples(map(joined, raw))
    introns = {
        "chrom": pd.Categorical.from_codes(contig[first], pd.Index(names, dtype="str")),
        "start": start[first],
        "end": end[first],
        "strand": strand[first],
        "reads": totals,
        "samples": carriers,
    }
    cohort = Cohort(pd.DataFrame(introns), stored)
    _refuse_unstranded(cohort)
    return cohort


def _refuse_unstranded(cohort: Cohort) -> None:
    """An unstranded library that was counted as a stranded one has each intron on both strands."""
    introns = cohort.introns
    twinned = np.flatnonzero((introns[SITE] == introns[SITE].shift(-1)).all(axis=1))
    for sample in cohort.samples if len(twinned) else ():
        reads = sample.dense(len(introns))
        weaker = np.minimum(reads[twinned], reads[twinned + 1])
        if np.count_nonzero(weaker) >= _FEWEST_TWINS and weaker.sum() > _MOST_ANTISENSE * reads.sum():
            raise InputError(
                f"{2 * weaker.sum() / reads.sum():.0%} of the reads split evenly between the two strands of "
                "their introns, so the library is not stranded",
                file=sample.file,
                fix="Count the junctions again with --strand xs",
            )


def _join_twins(
    start: intervals.Ints, end: intervals.Ints, strand: intervals.Ints, reads: intervals.Ints
) -> tuple[intervals.Ints, intervals.Ints]:
    """Each intron's row once twins are joined and all are sorted, and one intron for each row."""
    order = np.lexsort((strand, end, start))
    is_new = (np.diff(start[order], prepend=-1) != 0) | (np.diff(end[order], prepend=-1) != 0)
    site = np.empty_like(order)
    site[order] = np.cumsum(is_new) - 1
    by_strand = np.zeros((int(is_new.sum()), 3), dtype=np.int64)
    by_strand[site, strand] = reads
    stronger = np.where(by_strand[:, PLUS] >= by_strand[:, MINUS], PLUS, MINUS)
    stronger[by_strand[:, PLUS] + by_strand[:, MINUS] == 0] = UNKNOWN
    strand[:] = np.where(strand == UNKNOWN, stronger[site], strand)
    _, first, row = np.unique(site * 4 + strand, return_index=True, return_inverse=True)
    return row, first
