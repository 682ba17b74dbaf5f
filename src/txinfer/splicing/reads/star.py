"""Running STAR with the published recipe's flags, sized to the genome at hand."""

import math
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from txinfer.core.errors import InputError, listing, require_program
from txinfer.core.programs import linked, run_program, scratch_beside
from txinfer.core.reads import count_lane
from txinfer.core.sources import open_source

RECIPE: "Flags" = {
    "--twopassMode": ["Basic"],
    "--outSAMstrandField": ["intronMotif"],
    "--outSAMtype": ["BAM", "SortedByCoordinate"],
}
OVERHANG = 100
"""STAR's default. Were it taken from the reads, a new sample could change the index and realign all."""

_BAD_INPUT_CODES = {102, 104, 105}  # STAR's codes for faulty parameters, input files and genome files
_INTRONS_CHECKED = 2000
_LEAST_SORT_BYTES = 2_000_000_000

Flags = dict[str, list[object]]


def require_star() -> None:
    require_program("STAR", "Debian: rna-star, Bioconda: star")


def build_index(fasta: Path, gtf: Path | None, folder: Path, threads: int, extra: Sequence[str]) -> None:
    with scratch_beside(folder / "SA") as scratch:
        lengths = _copy_genome(fasta, scratch / "genome.fa")
        size = sum(lengths.values())
        flags: Flags = {
            "--runMode": ["genomeGenerate"],
            "--genomeDir": [".."],
            "--genomeFastaFiles": ["genome.fa"],
            # The STAR manual's sizes for small genomes and for those in many pieces.
            "--genomeSAindexNbases": [max(1, min(14, int(math.log2(size) / 2 - 1)))],
            "--genomeChrBinNbits": [min(18, int(math.log2(max(size / len(lengths), OVERHANG))))],
            "--limitGenomeGenerateRAM": [max(31_000_000_000, 10 * size)],
        }
        if gtf and _write_introns(gtf, scratch / "genome.fa", lengths, scratch / "introns.tab"):
            flags |= {"--sjdbFileChrStartEnd": ["introns.tab"], "--sjdbOverhang": [OVERHANG]}
        _run(scratch, flags, threads, extra)


def align(
    index: Path, mates: Sequence[Sequence[Path]], bam: Path, log: Path, threads: int, extra: Sequence[str]
) -> None:
    """`mates` holds the lanes of the first reads and, if they are paired, of the second."""
    if not (index / "SAindex").is_file():
        raise InputError(
            "this is not a STAR index", file=index, fix="Give the folder that genomeGenerate wrote"
        )
    reads = sum(count_lane(lane, threads) for lane in zip(*mates, strict=True))
    with scratch_beside(bam) as scratch:
        flags: Flags = {
            "--genomeDir": [*linked(scratch, [index], "index")],
            "--readFilesIn": [
                ",".join(linked(scratch, lanes, f"{mate}_{{}}")) for mate, lanes in enumerate(mates)
            ],
            "--readFilesCommand": ["gzip", "-cdf"],
            "--limitBAMsortRAM": [max(_LEAST_SORT_BYTES, (index / "SA").stat().st_size)],
        }
        _run(scratch, {**flags, **RECIPE}, threads, extra)
        taken = re.search(r"Number of input reads \|\s*(\d+)", (scratch / "Log.final.out").read_text())
        if taken and int(taken[1]) != reads and "--readMapNumber" not in extra:
            raise InputError(
                f"STAR read {taken[1]} of the sample's {reads} reads",
                file=mates[0][0],
                fix="Check that no lane has blank lines, and that each ends with a line break",
            )
        shutil.move(scratch / "Aligned.sortedByCoord.out.bam", bam)
        shutil.move(scratch / "Log.final.out", log)


def _copy_genome(fasta: Path, target: Path) -> dict[str, int]:
    """Write the genome uncompressed, as STAR needs it, and return its sequences' lengths."""
    lengths: dict[str, int] = {}
    name = None
    with open_source(fasta) as lines, target.open("wb") as plain:
        for line in lines:
            if line.startswith(b">"):
                name = "".join(line[1:].decode().split()[:1])
                lengths[name] = 0
            elif name is None:
                break
            else:
                lengths[name] += len(line) - 1
            plain.write(line)
    if not any(lengths.values()):
        raise InputError("this is not a FASTA file", file=fasta, fix="Give the genome's sequence")
    return lengths


def _write_introns(gtf: Path, genome: Path, lengths: dict[str, int], target: Path) -> bool:
    """The annotation as STAR's junction list, whatever its dialect. False if the list is empty."""
    from txinfer.core.tables import write_table
    from txinfer.splicing.alignments.motifs import displacement
    from txinfer.splicing.cohort.annotation import read_annotation

    annotation = read_annotation(gtf)
    contigs = annotation.genes["chrom"].unique()
    if lengths.keys().isdisjoint(contigs):
        raise InputError(
            f"no contig matches: the genome has {listing(lengths)}, the annotation {listing(contigs)}",
            file=gtf,
            fix="Give a genome and an annotation with the same contig names",
        )
    introns = annotation.introns[annotation.introns["end"] < annotation.introns["chrom"].map(lengths)]
    # STAR would pull reads onto the displaced introns, after which nothing could tell them from real ones.
    some = introns[["chrom", "start", "end"]].iloc[:: len(introns) // _INTRONS_CHECKED + 1]
    if shift := displacement(genome, some.itertuples(index=False, name=None)):
        raise InputError(
            f"its introns are off by a constant: the genome's splice motifs start {shift[0]:+d} and end "
            f"{shift[1]:+d} bases from them",
            file=gtf,
            fix="Correct the annotation's positions, give the genome that it was made for, or leave it out",
        )
    introns = introns.assign(start=introns["start"] + 1, strand=introns["strand"].map(dict(enumerate("+-."))))
    write_table(introns[["chrom", "start", "end", "strand"]], target, header=False)
    return not introns.empty


def _run(folder: Path, flags: Flags, threads: int, extra: Sequence[str]) -> None:
    """A flag in `extra` takes the place of ours, since STAR refuses one that stands twice."""
    require_star()
    flags = {"--runThreadN": [threads], **flags}
    ours = [str(word) for flag, values in flags.items() if flag not in extra for word in (flag, *values)]
    run_program(["STAR", *ours, *extra], folder, _BAD_INPUT_CODES)
