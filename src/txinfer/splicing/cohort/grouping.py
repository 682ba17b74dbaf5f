"""From samples' junctions to the genes to fit, with an account of everything that is left out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError, listing, near_names
from txinfer.core.settings import Preset
from txinfer.splicing.cohort import genes as ownership
from txinfer.splicing.cohort.agreement import annotated_introns
from txinfer.splicing.cohort.annotation import Annotation, transcript_introns
from txinfer.splicing.cohort.counts import Cohort, gather
from txinfer.splicing.cohort.filters import cohort_filter, published_filter, reporting_floor
from txinfer.splicing.cohort.genes import NO_GENE
from txinfer.splicing.cohort.junction_files import SampleJunctions
from txinfer.splicing.cohort.storage import Counts, SampleCounts, StoredGenes
from txinfer.splicing.gene import Gene
from txinfer.splicing.settings import CohortSettings
from txinfer.splicing.strands import SYMBOLS

MOST_INTRONS = 500
FITTED = "fitted"


@dataclass(frozen=True)
class Catalogue:
    """Every sample, gene and intron, with the `status` that says whether it is fitted or why not."""

    samples: pd.DataFrame
    genes: pd.DataFrame
    introns: pd.DataFrame
    annotated: pd.DataFrame | None = None
    """The introns of the fitted genes' annotated transcripts: gene, transcript, start and end."""


def group_into_genes(
    samples: Iterable[SampleJunctions], annotation: Annotation | None, settings: CohortSettings
) -> tuple[StoredGenes, Catalogue]:
    """The genes in order of position, and the catalogue."""
    raw = gather(samples, settings.shift_starts, settings.shift_ends)
    if raw.introns.empty:
        files = listing(dict.fromkeys(sample.file for sample in raw.samples), 2)
        raise InputError(
            f"there is no junction read in {files}", fix="Give spliced RNA-seq alignments or counts"
        )
    introns = raw.introns.assign(
        annotated=annotated_introns(raw, annotation, settings) if annotation else False
    )
    if settings.preset == Preset.PUBLISHED:
        (cohort, reasons), floor = published_filter(raw), 1
    else:
        cohort, reasons = raw, cohort_filter(raw, introns["annotated"].to_numpy(), settings)
        floor = reporting_floor(raw)
    kept = introns[reasons == ""]
    if kept.empty:
        raise InputError(
            f"the filter leaves none of the {len(introns)} introns: they are {listing(set(reasons))}",
            fix="Lower --min-reads, or leave out --preset published",
        )

    genes, owner = _owners(kept, annotation, settings.gene)
    introns["status"] = np.where(reasons == "", FITTED, reasons)
    introns["owner"] = owner.reindex(introns.index, fill_value=NO_GENE)
    introns.loc[owner.index[owner == NO_GENE], "status"] = "not on the gene's contig and strand"
    rank = kept["reads"].groupby(owner).rank(method="first", ascending=False)
    introns.loc[rank.index[rank > MOST_INTRONS], "status"] = (
        f"beyond the gene's {MOST_INTRONS} strongest introns"
    )
    if annotation and settings.gene:
        genes = _select(genes, settings.gene, annotation, owner)
        introns = introns[introns["owner"].isin(genes.index) | _within(introns, genes)]

    genes = genes.sort_values(["chrom", "start", "end", "gene"])
    fitted = _count_matrices(cohort, genes, introns[introns["status"] == FITTED], floor)
    catalogue = _catalogue(raw, fitted, genes, introns, floor)
    if annotation is None:
        return fitted, catalogue
    known = transcript_introns(annotation.exons[annotation.exons["owner"].isin(introns["owner"])])
    known = known.assign(gene=known["owner"].map(annotation.genes["gene"]))
    return fitted, replace(
        catalogue, annotated=known[["gene", "transcript", "start", "end"]].reset_index(drop=True)
    )


def _owners(kept: pd.DataFrame, annotation: Annotation | None, gene: str | None) -> ownership.Owners:
    if annotation:
        return ownership.by_annotation(kept, annotation)
    return ownership.as_one_gene(kept, gene) if gene else ownership.by_overlap(kept)


def named_genes(genes: pd.DataFrame, wanted: str, file: Path) -> pd.DataFrame:
    """The genes with this ID (with or without its version) or name; letter case counts only if it must."""
    spellings = [genes["gene"], genes["gene_name"], genes["gene"].str.replace(r"\.\d+$", "", regex=True)]
    tests = [each == wanted for each in spellings] + [
        each.str.lower() == wanted.lower() for each in spellings
    ]
    chosen = next((genes[test] for test in tests if test.any()), None)
    if chosen is None:
        near = near_names(wanted, [*genes["gene_name"], *genes["gene"]])
        fix = f"Did you mean {listing(near)}? Give" if near else "Give"
        raise InputError(f"there is no gene '{wanted}'", file=file, fix=f"{fix} a gene's ID or name")
    return chosen


def _select(genes: pd.DataFrame, wanted: str, annotation: Annotation, owner: pd.Series) -> pd.DataFrame:
    chosen = named_genes(genes, wanted, annotation.file)
    if not owner.isin(chosen.index).any():
        raise InputError(
            f"no intron of '{wanted}' has reads that pass the filter", fix="Choose an expressed gene"
        )
    return chosen


def _within(introns: pd.DataFrame, genes: pd.DataFrame) -> pd.Series:
    """The filtered introns that lie in these genes."""
    inside = pd.Series(False, introns.index)
    for chrom, start, end in zip(genes["chrom"], genes["start"], genes["end"], strict=True):
        inside |= (introns["chrom"] == chrom) & (introns["start"] >= start) & (introns["end"] <= end)
    return inside & (introns["owner"] == NO_GENE)


def _count_matrices(cohort: Cohort, genes: pd.DataFrame, introns: pd.DataFrame, floor: int) -> StoredGenes:
    introns = introns.assign(order=genes.index.get_indexer(pd.Index(introns["owner"])))
    introns = introns.sort_values("order", kind="stable")
    # A gene of unknown strand may take an intron from both strands; the two are one column.
    is_new = ~introns.duplicated(["order", "start", "end"]).to_numpy()
    column = np.full(len(cohort.introns), -1)
    column[introns.index] = np.cumsum(is_new) - 1
    introns = introns[is_new]

    def row(sample: SampleCounts) -> Counts:
        return np.bincount(column[sample.introns] + 1, sample.reads, len(introns) + 1)[1:].astype(np.int32)

    orders, firsts = np.unique(introns["order"], return_index=True)
    starts, ends, annotated = (introns[name].to_numpy() for name in ("start", "end", "annotated"))
    described = genes.iloc[orders][["gene", "gene_name", "chrom", "strand"]].itertuples(
        index=False, name=None
    )
    fitted, no_counts = [], (np.empty(0, dtype=np.int64), np.empty((0, 0), dtype=np.int32))
    for (gene, name, chrom, strand), first, last in zip(described, firsts, [*firsts[1:], None], strict=True):
        own = slice(first, last)
        places = starts[own], ends[own], annotated[own]
        fitted.append(Gene(gene, name, chrom, SYMBOLS[strand], *places, *no_counts, floor))
    return StoredGenes(fitted, map(row, cohort.samples))


def _catalogue(
    raw: Cohort, fitted: StoredGenes, genes: pd.DataFrame, introns: pd.DataFrame, floor: int
) -> Catalogue:
    reads_fitted = np.zeros(len(raw.samples), dtype=np.int64)
    for gene in fitted:
        reads_fitted[gene.samples] += gene.counts.sum(axis=1)
    reads = np.array([sample.reads.sum() for sample in raw.samples], dtype=np.int64)
    samples = {
        "sample": [sample.sample for sample in raw.samples],
        "introns": [len(sample.introns) for sample in raw.samples],
        "reads": reads,
        "reads_fitted": reads_fitted,
        "count_floor": floor,
        "status": np.select(
            [reads == 0, reads_fitted == 0], ["no junction reads", "no reads on fitted introns"], FITTED
        ),
    }
    symbols = dict(enumerate(SYMBOLS))
    status = np.where(genes["gene"].isin([gene.id for gene in fitted]), FITTED, "no intron with enough reads")
    genes = genes.assign(strand=genes["strand"].map(symbols), status=status)
    introns = introns.assign(
        gene=introns["owner"].map(genes["gene"]).fillna("").astype("str"),
        chrom=introns["chrom"].astype("str"),
        strand=introns["strand"].map(symbols),
    )
    return Catalogue(
        pd.DataFrame(samples),
        genes[["gene", "gene_name", "chrom", "strand", "start", "end", "status"]].reset_index(drop=True),
        introns[
            ["chrom", "start", "end", "strand", "gene", "annotated", "reads", "samples", "status"]
        ].reset_index(drop=True),
    )
