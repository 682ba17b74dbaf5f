"""A small simulated cohort, from alignments on, and how much of its truth a run recovers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.errors import require_extra
from txinfer.core.output import output_folder
from txinfer.core.provenance import run_record
from txinfer.core.tables import write_table
from txinfer.splicing.gene import Gene
from txinfer.splicing.results.tables import Results
from txinfer.splicing.simulate import Chain, Scenario, Truth, simulate_gene

SHEET, ANNOTATION = "samples.tsv", "genes.gtf"

_GENES = 8
_GENE_SPACING = 20_000
_SCENARIO = Scenario(samples=16, exons=(6, 10), transcripts=(2, 4), reads=1200)
_READ_LENGTH = 60


@dataclass(frozen=True)
class Recovery:
    true: int
    reported: int
    exact: int
    covered: float
    """The share of the exact transcripts' 95% usage intervals that hold the truth."""


def simulate_inputs(outdir: Path, seed: int) -> dict[str, Truth]:
    """Write a BAM for each sample, their sheet and the annotation. Return each gene's truth."""
    require_extra("splicing", "pysam")
    with output_folder(outdir) as staging:
        staging.record = run_record({"seed": seed}, [])
        return _write_inputs(staging.path, seed)


def _write_inputs(folder: Path, seed: int) -> dict[str, Truth]:
    import pysam

    rng = np.random.default_rng(seed)
    made = [
        simulate_gene(rng, _SCENARIO, f"GENE{n + 1}", start=1000 + n * _GENE_SPACING) for n in range(_GENES)
    ]
    (folder / ANNOTATION).write_text("".join(line for gene, truth in made for line in gtf_lines(gene, truth)))
    header = pysam.AlignmentHeader.from_references(["chr1"], [(_GENES + 1) * _GENE_SPACING])
    names = [sample_name(index) for index in range(_SCENARIO.samples)]
    for index, name in enumerate(names):
        with pysam.AlignmentFile(str(folder / f"{name}.bam"), "wb", header=header) as bam:
            for line in _sam_lines(rng, [gene for gene, _ in made], index):
                bam.write(pysam.AlignedSegment.fromstring(line, header))
    write_table(pd.DataFrame({"sample": names, "bam": [f"{name}.bam" for name in names]}), folder / SHEET)
    return {gene.id: truth for gene, truth in made}


def sample_name(index: int) -> str:
    return f"S{index + 1:04d}"


def gtf_lines(gene: Gene, truth: Truth) -> Iterator[str]:
    """Only the transcript with every exon is annotated, so the fit has to find the others."""
    for start, end in truth.exons:
        attributes = f'gene_id "{gene.id}"; transcript_id "{gene.id}.1";'
        yield f"{gene.chrom}\tsimulated\texon\t{start + 1}\t{end}\t.\t+\t.\t{attributes}\n"


def recovery(results: Results, truths: dict[str, Truth]) -> Recovery:
    exact = 0
    covered: list[bool] = []
    usage = results.usage.groupby("transcript")
    for (gene, transcript), introns in results.transcripts.groupby(["gene", "transcript"]):
        chain: Chain = tuple(zip(introns["start"], introns["end"], strict=True))
        truth = truths.get(str(gene))
        if truth and chain in truth.chains:
            exact += 1
            rows = usage.get_group(transcript)
            true = truth.usage[rows["sample"].str[1:].astype(int) - 1, truth.chains.index(chain)].round(6)
            covered.extend((rows["lower"] <= true) & (true <= rows["upper"]))
    true_count = sum(len(truth.chains) for truth in truths.values())
    return Recovery(true_count, len(results.transcript_summary), exact, sum(covered) / max(len(covered), 1))


def _sam_lines(rng: np.random.Generator, genes: Sequence[Gene], sample: int) -> Iterator[str]:
    for gene in genes:
        reads = gene.counts[gene.samples == sample].sum(axis=0)
        for start, end, count in zip(gene.starts, gene.ends, reads, strict=True):
            for left in rng.integers(8, _READ_LENGTH - 8, count).tolist():
                cigar = f"{left}M{end - start}N{_READ_LENGTH - left}M"
                yield f"read\t0\t{gene.chrom}\t{start - left + 1}\t255\t{cigar}\t*\t0\t0\t*\t*\tXS:A:+"
