"""Do the junctions and the annotation describe the same genome, in the same coordinates?"""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from txinfer.core.errors import InputError, listing
from txinfer.splicing.cohort import intervals
from txinfer.splicing.cohort.annotation import Annotation
from txinfer.splicing.cohort.counts import SITE, Cohort
from txinfer.splicing.settings import CohortSettings
from txinfer.splicing.strands import UNKNOWN

_LARGEST_SHIFT = 100
_FEWEST_SHIFTED = 3
_FEWEST_TO_JUDGE = 10
_LEAST_SITE_SHARE = 0.05
_MOST_REVERSED_SHARE = 0.8
_SAME_GENOME = "Give the annotation of the genome that the reads were aligned to"


def annotated_introns(cohort: Cohort, annotation: Annotation, settings: CohortSettings) -> NDArray[np.bool_]:
    """Which of the cohort's introns the annotation has, after checking that the two can be joined."""
    introns = cohort.introns
    contigs, known_contigs = introns["chrom"].unique(), annotation.genes["chrom"].unique()
    if set(contigs).isdisjoint(known_contigs):
        raise InputError(
            f"no contig matches: the junctions are on {listing(contigs)}, "
            f"the annotation on {listing(known_contigs)}",
            file=annotation.file,
            fix=f"{_SAME_GENOME}, with the same contig names",
        )
    known = annotation.introns[annotation.introns["chrom"].isin(contigs)]
    if known.empty:
        return np.zeros(len(introns), dtype=np.bool_)
    twins = introns.reset_index().merge(known, on=SITE, suffixes=("", "_known"))
    stranded = (twins["strand"] != UNKNOWN) & (twins["strand_known"] != UNKNOWN)
    agrees = ~stranded | (twins["strand"] == twins["strand_known"])
    annotated = introns.index.isin(twins.loc[agrees, "index"])
    reversed_only = introns.index.isin(twins["index"]) & ~annotated

    offsets = _offsets(introns, known)
    _check_shift(cohort, annotation, offsets, settings)
    _check_strand(
        cohort, annotation, introns.index.isin(twins.loc[agrees & stranded, "index"]), reversed_only
    )
    _check_sites(introns, annotation, offsets)
    return annotated


def _offsets(introns: pd.DataFrame, known: pd.DataFrame) -> intervals.Ints:
    """[2, intron]: how far the nearest annotated start and end lie from each intron's."""
    track = introns["chrom"].cat.codes.to_numpy()
    known_track = introns["chrom"].cat.categories.get_indexer(pd.Index(known["chrom"]))
    offsets = []
    for side in ("start", "end"):
        sites = np.unique(intervals.place(known_track, known[side].to_numpy()))
        own = intervals.place(track, introns[side].to_numpy())
        after = np.searchsorted(sites, own)
        below, above = sites[np.maximum(after - 1, 0)] - own, sites[np.minimum(after, len(sites) - 1)] - own
        offsets.append(np.where(np.abs(below) < np.abs(above), below, above))
    return np.array(offsets)


def _constant_shift(offsets: intervals.Ints, fewest: int) -> tuple[int, int] | None:
    """The shift that would put most of the introns near annotated ones right on them."""
    near = offsets[:, np.abs(offsets).max(axis=0, initial=0) <= _LARGEST_SHIFT]
    if 2 * (~near.any(axis=0)).sum() >= near.shape[1]:
        return None
    (shift, count), *_ = Counter(zip(*near.tolist(), strict=True)).most_common(1)
    return shift if any(shift) and count >= fewest and 2 * count > near.shape[1] else None


def _check_shift(
    cohort: Cohort, annotation: Annotation, offsets: intervals.Ints, settings: CohortSettings
) -> None:
    shifts = {
        sample.file: _constant_shift(offsets[:, sample.introns], _FEWEST_SHIFTED) for sample in cohort.samples
    }
    overall = _constant_shift(offsets, fewest=2)
    shifted = {file: shift for file, shift in shifts.items() if shift} or (
        {cohort.samples[0].file: overall} if overall else {}
    )
    if shifted:
        file, (starts, ends) = next(iter(shifted.items()))
        options = f"--shift-starts {settings.shift_starts + starts} --shift-ends {settings.shift_ends + ends}"
        some_fit = any(
            (~offsets[:, sample.introns].any(axis=0)).sum() * 2 > len(sample.introns)
            for sample in cohort.samples
        )
        raise InputError(
            f"the introns are off by a constant: those of {annotation.file} start {starts:+d} and end "
            f"{ends:+d} bases from them",
            file=file,
            fix=f"Other inputs are not off, and {options} would move them all: correct {listing(shifted)}"
            if some_fit
            else f"Add {options}",
        )


def _check_strand(
    cohort: Cohort, annotation: Annotation, agrees: NDArray[np.bool_], reversed_only: NDArray[np.bool_]
) -> None:
    for sample in cohort.samples:
        wrong, right = reversed_only[sample.introns], agrees[sample.introns]
        share = sample.reads[wrong].sum() / max(sample.reads[wrong | right].sum(), 1)
        if wrong.sum() >= _FEWEST_SHIFTED and share > _MOST_REVERSED_SHARE:
            raise InputError(
                f"{share:.0%} of the reads on introns of {annotation.file} are on the opposite strand",
                file=sample.file,
                fix="Count the junctions again with the other library type: --strand rf for fr, or fr for rf",
            )


def _check_sites(introns: pd.DataFrame, annotation: Annotation, offsets: intervals.Ints) -> None:
    """Another assembly has the same contig names, but next to none of the same splice sites."""
    nearby = np.abs(offsets).min(axis=0) < 100_000
    reads = introns["reads"].to_numpy()
    if nearby.sum() >= _FEWEST_TO_JUDGE:
        share = reads[(offsets == 0).any(axis=0)].sum() / reads[nearby].sum()
        if share < _LEAST_SITE_SHARE:
            raise InputError(
                f"only {share:.1%} of the junction reads near its genes use one of its splice sites",
                file=annotation.file,
                fix=f"{_SAME_GENOME}; this may be another assembly",
            )
