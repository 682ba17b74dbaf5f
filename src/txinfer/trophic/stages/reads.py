"""The tasks that trim, assemble and count reads. They import no numeric library."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import OutputFolder, Threads
from txinfer.core.parallel import thread_count
from txinfer.core.work import working_in
from txinfer.trophic.annotate import reads

Name = Annotated[str, typer.Option(help="Of the files to write.")]
First = Annotated[list[Path] | None, typer.Option("-1", help="A file of first reads.")]
Second = Annotated[list[Path] | None, typer.Option("-2", help="Their mates.")]


def trim(
    outdir: OutputFolder, name: Name, first: First = None, second: Second = None, threads: Threads = None
) -> None:
    """Trim one sample's reads with fastp."""
    mates = [files for files in (first, second) if files]
    with working_in(outdir, []) as work:
        trimmed = [work.folder / f"{name}_{mate + 1}.fastq.gz" for mate in range(len(mates))]
        reads.trim(mates, trimmed, work.folder / f"{name}.fastp.json", thread_count(threads))
        work.inputs = [path for files in mates for path in files]
        work.ran("fastp", "--version")


def assemble(
    outdir: OutputFolder,
    name: Name,
    first: First = None,
    second: Second = None,
    single: Annotated[list[Path] | None, typer.Option(help="A file of single-end reads.")] = None,
    gigabytes: int = 250,
    spades_args: str = "",
    threads: Threads = None,
) -> None:
    """Assemble one group's reads with rnaSPAdes."""
    with working_in(outdir, []) as work:
        pairs, contigs = [first or [], second or []], work.folder / f"{name}.fasta"
        reads.assemble(
            pairs, single or [], contigs, thread_count(threads), gigabytes, shlex.split(spades_args)
        )
        work.parameters["spades_args"] = spades_args
        work.ran("rnaspades.py", "--version")


def index(contigs: Path, outdir: OutputFolder) -> None:
    """Build kallisto's index."""
    with working_in(outdir, []) as work:
        reads.index(contigs, work.folder / "contigs.idx")
        work.ran("kallisto", "version")


def quantify(
    index: Path,
    files: list[Path],
    outdir: OutputFolder,
    name: Name,
    fragment_length: float = 200,
    threads: Threads = None,
) -> None:
    """Estimate one sample's reads on each contig with kallisto."""
    with working_in(outdir, []) as work:
        reads.quantify(index, files, work.folder / f"{name}.tsv", fragment_length, thread_count(threads))
        work.parameters["fragment_length"] = fragment_length
