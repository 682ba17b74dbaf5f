"""Which gene each intron belongs to: by the annotation, by overlap, or because the input is one gene."""

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError, listing
from txinfer.splicing.cohort import intervals
from txinfer.splicing.cohort.annotation import Annotation
from txinfer.splicing.cohort.counts import SITE
from txinfer.splicing.cohort.filters import track_bounds
from txinfer.splicing.strands import MINUS, PLUS, SYMBOLS, UNKNOWN

NO_GENE = -1

Owners = tuple[pd.DataFrame, pd.Series]
"""Genes (gene, gene_name, chrom, strand, start, end), and each intron's row among them."""

_LONGEST_GENE = 3_000_000


def by_annotation(introns: pd.DataFrame, annotation: Annotation) -> Owners:
    """An intron goes to the gene that has it, else one of its splice sites, else its whole span.

    Where several genes qualify, the one whose own introns have most reads wins. What is left is grouped
    by overlap.
    """
    rows = introns.reset_index()
    exact = _matches(rows, annotation, SITE)
    strength = exact.drop_duplicates("index", keep=False).groupby("owner")["reads"].sum()
    candidates = pd.concat(
        [
            exact.assign(rank=0),
            *(_matches(rows, annotation, ["chrom", side]).assign(rank=1) for side in SITE[1:]),
        ]
    )
    candidates["sites"] = candidates.groupby(["index", "owner"])["rank"].transform("size")
    candidates["strength"] = candidates["owner"].map(strength).fillna(0)
    ranked = candidates.sort_values(
        ["rank", "sites", "strength", "owner"], ascending=[True, False, False, True]
    )
    owner = (
        ranked.drop_duplicates("index").set_index("index")["owner"].reindex(introns.index, fill_value=NO_GENE)
    )
    owner[owner == NO_GENE] = _containing_genes(introns[owner == NO_GENE], annotation.genes)
    if (owner == NO_GENE).all():
        first = introns.iloc[0]
        raise InputError(
            f"no intron lies in an annotated gene (the first is {first.chrom}:{first.start}-{first.end})",
            file=annotation.file,
            fix="Give the annotation of the genome that the reads were aligned to, or none",
        )
    loci, locus = by_overlap(introns[owner == NO_GENE])
    owner[locus.index] = locus + len(annotation.genes)
    return pd.concat([annotation.genes, loci], ignore_index=True), owner


def by_overlap(introns: pd.DataFrame) -> Owners:
    """Chains of overlapping introns on one strand, each named by its place."""
    introns = introns.assign(strand=_borrowed_strands(introns))
    start, end = track_bounds(introns, by_strand=True)
    order = np.argsort(start, kind="stable")
    owner = pd.Series(intervals.overlap_groups(start[order], end[order]), introns.index[order]).sort_index()
    loci = _spans(introns, owner)
    places = zip(loci["chrom"], loci["start"], loci["end"], loci["strand"], strict=True)
    names = pd.Series(
        [f"{chrom}:{start}-{end}:{SYMBOLS[strand]}" for chrom, start, end, strand in places], dtype="str"
    )
    return loci.assign(gene=names, gene_name=names), owner


def as_one_gene(introns: pd.DataFrame, name: str) -> Owners:
    """All introns of the main contig and strand, as BSEEJ's input is. A few reads elsewhere are left out."""
    reads = introns.groupby("chrom", observed=True)["reads"].sum()
    here = introns["chrom"] == reads.idxmax()
    by_strand = np.bincount(introns.loc[here, "strand"], introns.loc[here, "reads"], 3)
    strand = int(np.argmax(by_strand[:UNKNOWN])) if by_strand[:UNKNOWN].any() else UNKNOWN
    here &= introns["strand"].isin([strand, UNKNOWN])
    owner = pd.Series(np.where(here, 0, NO_GENE), introns.index)
    gene = _spans(introns[here].assign(strand=strand), owner[here])
    if (
        introns.loc[here, "reads"].sum() < 0.75 * reads.sum()
        or (gene["end"] - gene["start"]).max() > _LONGEST_GENE
    ):
        raise InputError(
            f"--gene without --gtf takes the whole input as the gene '{name}', but its introns spread over "
            f"more than one gene's strand or length, on {listing(reads.index)}",
            fix="Add --gtf to pick the gene out, or leave out --gene to fit every group of introns",
        )
    return gene.assign(gene=name, gene_name=name), owner


def _matches(rows: pd.DataFrame, annotation: Annotation, keys: list[str]) -> pd.DataFrame:
    """Pairs of an intron and a gene on its strand whose introns agree with it in the `keys`."""
    known = annotation.introns[[*keys, "strand", "owner"]].drop_duplicates()
    pairs = rows.merge(known, on=keys, suffixes=("", "_known"))
    unknown = (pairs["strand"] == UNKNOWN) | (pairs["strand_known"] == UNKNOWN)
    return pairs.loc[unknown | (pairs["strand"] == pairs["strand_known"]), ["index", "owner", "reads"]]


def _containing_genes(introns: pd.DataFrame, genes: pd.DataFrame) -> intervals.Ints:
    start, end = track_bounds(introns, by_strand=False)
    track = introns["chrom"].cat.categories.get_indexer(pd.Index(genes["chrom"]))
    found = np.full(len(introns), NO_GENE)
    for strand in (PLUS, MINUS, UNKNOWN):
        own = (introns["strand"] == strand).to_numpy()
        usable = np.flatnonzero(
            (track >= 0) & (genes["strand"].isin([strand, UNKNOWN]) | (strand == UNKNOWN))
        )
        bounds = (intervals.place(track[usable], genes[side].to_numpy()[usable]) for side in ("start", "end"))
        found[own] = np.append(usable, NO_GENE)[intervals.smallest_containing(start[own], end[own], *bounds)]
    return found


def _borrowed_strands(introns: pd.DataFrame) -> pd.Series:
    """An unknown strand becomes that of an intron with the same splice site, else of one that overlaps."""
    strand = introns["strand"].copy()
    if (strand == UNKNOWN).all() or (strand != UNKNOWN).all():
        return strand
    stranded = introns[strand != UNKNOWN].sort_values("reads", ascending=False, kind="stable")
    for keys in (["chrom", "start"], ["chrom", "end"]):
        lent = introns[keys].join(stranded.drop_duplicates(keys).set_index(keys)["strand"], on=keys)["strand"]
        strand = strand.where((strand != UNKNOWN) | lent.isna(), lent).astype("int64")
    strength = np.where(strand != UNKNOWN, introns["reads"], 0)
    strongest = intervals.strongest_overlapping(*track_bounds(introns, by_strand=False), strength)
    return strand.where(strand != UNKNOWN, strand.to_numpy()[strongest])


def _spans(introns: pd.DataFrame, owner: pd.Series) -> pd.DataFrame:
    spans = introns.groupby(owner).agg({"chrom": "first", "strand": "first", "start": "min", "end": "max"})
    return spans.astype({"chrom": "str"}).reset_index(drop=True)
