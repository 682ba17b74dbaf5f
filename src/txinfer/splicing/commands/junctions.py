"""`txinfer splicing junctions`."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import Threads, with_settings
from txinfer.core.errors import InputError, require_extra
from txinfer.core.output import output_file
from txinfer.core.provenance import describe_inputs, run_record, write_record
from txinfer.splicing.commands.references import Fasta
from txinfer.splicing.settings import JunctionSettings

log = logging.getLogger(__name__)


@with_settings
def junctions(
    alignments: Annotated[Path, typer.Argument(help="BAM, CRAM or SAM, in any order. No index is needed.")],
    *,
    output: Annotated[Path, typer.Option("-o", "--output", help="BED12 file to write.")],
    fasta: Fasta = None,
    allow_empty: Annotated[
        bool, typer.Option("--allow-empty", help="Write an empty file when no junction is found.")
    ] = False,
    record: Annotated[
        Path | None, typer.Option(help="Also write the versions, settings and checksum to this JSON file.")
    ] = None,
    threads: Threads = None,
    settings: JunctionSettings,
) -> None:
    """Count the splice junctions of one sample's alignments, as regtools does."""
    require_extra("splicing", "deflate", "pysam")
    from txinfer.splicing.alignments.extract import STRAND, extract_junctions, write_bed12
    from txinfer.splicing.strands import UNKNOWN

    inputs = [alignments, *filter(None, [fasta])]
    with output_file(output, inputs) as scratch:
        found = extract_junctions(alignments, settings, fasta, threads)
        if not len(found.rows) and not allow_empty:
            raise InputError(
                "no spliced alignment passes the settings, so there are no junctions",
                file=alignments,
                fix="Give RNA-seq reads aligned to a genome by a spliced aligner, or add --allow-empty",
            )
        write_bed12(found, scratch)
    if record:
        with output_file(record, [*inputs, output]) as scratch:
            parameters = {"fasta": fasta, **asdict(settings)}
            write_record(scratch, run_record(parameters, describe_inputs([alignments])))
    log.info("%d junctions written to %s", len(found.rows), output)
    if len(found.rows) and (found.rows[:, STRAND] == UNKNOWN).all():
        log.info("None has a known strand. They are kept; --fasta, or --strand rf or fr, can give it.")
