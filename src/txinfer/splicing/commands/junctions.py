"""`txinfer splicing junctions`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import Threads
from txinfer.core.errors import InputError, require_extra
from txinfer.core.output import output_file
from txinfer.splicing.commands import options
from txinfer.splicing.settings import JunctionSettings

log = logging.getLogger(__name__)


def junctions(
    alignments: Annotated[Path, typer.Argument(help="BAM, CRAM or SAM, in any order. No index is needed.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="BED12 file to write.")],
    strand: options.StrandSource = JunctionSettings.strand,
    fasta: options.Fasta = None,
    min_anchor: options.MinAnchor = JunctionSettings.min_anchor,
    min_intron: options.MinIntron = JunctionSettings.min_intron,
    max_intron: options.MaxIntron = JunctionSettings.max_intron,
    min_mapq: options.MinMapq = JunctionSettings.min_mapq,
    primary_only: options.PrimaryOnly = False,
    fragments: options.Fragments = False,
    allow_empty: Annotated[
        bool, typer.Option("--allow-empty", help="Write an empty file when no junction is found.")
    ] = False,
    threads: Threads = None,
) -> None:
    """Count the splice junctions of one sample's alignments, as regtools does."""
    require_extra("splicing", "deflate", "pysam")
    from txinfer.splicing.alignments.extract import STRAND, extract_junctions, write_bed12
    from txinfer.splicing.strands import UNKNOWN

    settings = JunctionSettings(strand, min_anchor, min_intron, max_intron, min_mapq, primary_only, fragments)
    with output_file(output, inputs=[alignments, *filter(None, [fasta])]) as scratch:
        found = extract_junctions(alignments, settings, fasta, threads)
        if not len(found.rows) and not allow_empty:
            raise InputError(
                "no spliced alignment passes the settings, so there are no junctions",
                file=alignments,
                fix="Give RNA-seq reads aligned to a genome by a spliced aligner, or add --allow-empty",
            )
        write_bed12(found, scratch)
    log.info("%d junctions written to %s", len(found.rows), output)
    if len(found.rows) and (found.rows[:, STRAND] == UNKNOWN).all():
        log.info("None has a known strand. They are kept; --fasta, or --strand rf or fr, can give it.")
