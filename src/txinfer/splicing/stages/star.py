"""The tasks that run STAR."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from txinfer.core.commands import OutputFolder, Threads
from txinfer.core.output import output_folder
from txinfer.core.parallel import thread_count
from txinfer.core.programs import program_version
from txinfer.core.provenance import describe_inputs, run_record
from txinfer.splicing.commands.references import Gtf
from txinfer.splicing.reads import star

StarArgs = Annotated[str, typer.Option(help="Further flags for STAR.")]


def index(
    fasta: Path, outdir: OutputFolder, gtf: Gtf = None, star_args: StarArgs = "", threads: Threads = None
) -> None:
    """Build STAR's index of a genome, with the annotation's introns."""
    with output_folder(outdir) as staging:
        star.build_index(fasta, gtf, staging.path, thread_count(threads), shlex.split(star_args))
        staging.record = _record({"star_index_args": star_args}, [fasta])


def align(
    index: Path,
    outdir: OutputFolder,
    name: Annotated[str, typer.Option(help="Of the files to write.")],
    first: Annotated[list[Path], typer.Option("-1", help="A lane's reads.")],
    second: Annotated[list[Path] | None, typer.Option("-2", help="Their mates.")] = None,
    star_args: StarArgs = "",
    threads: Threads = None,
) -> None:
    """Align one sample in two passes."""
    mates = [first, second] if second else [first]
    with output_folder(outdir) as staging:
        bam, log = staging.path / f"{name}.bam", staging.path / f"{name}.Log.final.out"
        star.align(index, mates, bam, log, thread_count(threads), shlex.split(star_args))
        staging.record = _record({"star_args": star_args}, [*first, *(second or [])])


def _record(parameters: dict[str, str], inputs: list[Path]) -> dict[str, Any]:
    record = run_record(parameters, describe_inputs(inputs))
    record["versions"]["STAR"] = program_version("STAR", "--version")
    return record
