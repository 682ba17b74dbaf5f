"""Which introns are worth fitting: txinfer's rule for the whole cohort, and the published one per sample."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from txinfer.splicing.cohort import intervals
from txinfer.splicing.cohort.counts import SITE, Cohort
from txinfer.splicing.cohort.storage import SampleCounts, StoredSamples
from txinfer.splicing.settings import CohortSettings

Flags = NDArray[np.bool_]

PUBLISHED_MIN_READS = 30
PUBLISHED_MAX_LENGTH = 500_000
PUBLISHED_OVERLAP_PERCENT = 90

# An intron that is rare in the cohort still stays if one sample clearly uses it.
_ONE_SAMPLE_READS = 5
_ONE_SAMPLE_SHARE = 0.1
_ANTISENSE_SHARE = 0.1
_FLOORS = (5, 200)
_COUNTS_AT_A_FLOOR = 10


def cohort_filter(cohort: Cohort, annotated: Flags, settings: CohortSettings) -> NDArray[np.object_]:
    """Why each intron is left out, or "". It goes for all samples or none, so no difference is invented."""
    introns = cohort.introns
    reads = introns["reads"].to_numpy()
    enough = np.flatnonzero(annotated | (reads >= settings.min_reads))
    start, end = track_bounds(introns.iloc[enough], by_strand=True)
    order = np.argsort(start, kind="stable")
    rival = np.arange(len(introns))
    rows = enough[order]
    rival[rows] = rows[intervals.strongest_overlapping(start[order], end[order], reads[rows])]
    rare = reads < settings.min_share * reads[rival]
    for sample in cohort.samples:
        suspects = sample.introns[rare[sample.introns] & (sample.reads >= _ONE_SAMPLE_READS)]
        if len(suspects):
            own = sample.dense(len(introns))
            rare[suspects] = own[suspects] < _ONE_SAMPLE_SHARE * own[rival[suspects]]
    both_strands = introns.groupby(SITE, observed=True)["reads"].transform("sum").to_numpy()

    reasons = np.full(len(introns), "", dtype=object)
    reasons[rare] = "rare beside an overlapping intron"
    reasons[reads < _ANTISENSE_SHARE * both_strands] = "mostly on the other strand"
    reasons[reads < settings.min_reads] = f"under {settings.min_reads} reads in the cohort"
    reasons[annotated] = ""
    return reasons


def reporting_floor(cohort: Cohort) -> int:
    """The least count that the input lists, if counts pile up against it as they do at a cut-off; else 1."""
    least = min(int(sample.reads.min()) for sample in cohort.samples if len(sample.reads))
    if not _FLOORS[0] <= least <= _FLOORS[1]:
        return 1
    near = sum(
        np.bincount(each.reads[each.reads < least + 3] - least, minlength=3) for each in cohort.samples
    )
    return least if np.min(near) >= _COUNTS_AT_A_FLOOR else 1


def published_filter(cohort: Cohort) -> tuple[Cohort, NDArray[np.object_]]:
    """The cohort without the counts that the recipe drops, and why each intron is left out, or ""."""
    start, end = track_bounds(cohort.introns, by_strand=False)
    kept = np.zeros(len(start), dtype=np.bool_)

    def filtered(sample: SampleCounts) -> SampleCounts:
        own = start[sample.introns], end[sample.introns]
        keep = intervals.overlaps_reciprocally(*own, well_covered(*own, sample), PUBLISHED_OVERLAP_PERCENT)
        kept[sample.introns[keep]] = True
        return replace(sample, introns=sample.introns[keep], reads=sample.reads[keep])

    samples = StoredSamples(map(filtered, cohort.samples))
    reasons = np.where(kept, "", f"under {PUBLISHED_MIN_READS} reads in every sample").astype(object)
    return Cohort(cohort.introns, samples), reasons


def well_covered(start: intervals.Ints, end: intervals.Ints, sample: SampleCounts) -> Flags:
    """Portcullis's `filt -n --min_cov 30`, which merges strands, on one sample's introns."""
    site = np.cumsum((np.diff(start, prepend=-1) != 0) | (np.diff(end, prepend=-1) != 0))
    enough: Flags = np.bincount(site, sample.reads)[site] >= PUBLISHED_MIN_READS
    return enough & (end - start <= PUBLISHED_MAX_LENGTH)


def track_bounds(introns: pd.DataFrame, by_strand: bool) -> tuple[intervals.Ints, intervals.Ints]:
    track = introns["chrom"].cat.codes.to_numpy().astype(np.int64)
    if by_strand:
        track = track * 3 + introns["strand"].to_numpy()
    return intervals.place(track, introns["start"].to_numpy()), intervals.place(
        track, introns["end"].to_numpy()
    )
