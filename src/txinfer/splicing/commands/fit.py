"""`txinfer splicing fit` and `txinfer splicing run`: the whole analysis on one machine."""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import RESULTS, OutputFolder, Threads, with_settings
from txinfer.splicing.commands.references import Fasta, Gtf
from txinfer.splicing.settings import CohortSettings, DesignSettings, JunctionSettings, ModelSettings


@with_settings
def fit(
    *,
    source: Annotated[
        Path,
        typer.Option(
            "-p",
            "--junction_path",
            "--junction-path",
            help="A folder or zip of junction files, a LeafCutter count matrix, or a sample sheet.",
        ),
    ],
    outdir: OutputFolder = RESULTS,
    gtf: Gtf = None,
    threads: Threads = None,
    cohort: CohortSettings,
    model: ModelSettings,
) -> None:
    """Reconstruct transcripts and their usage from junction counts. Takes BSEEJ's flags."""
    from txinfer.splicing.analysis import analyse
    from txinfer.splicing.cohort.inputs import find_inputs

    analyse(
        find_inputs, source, outdir, gtf, None, (JunctionSettings(), cohort, model, DesignSettings()), threads
    )


@with_settings
def run(
    sheet: Annotated[Path, typer.Argument(help="Sample sheet: 'sample', and 'bam' or 'junctions'.")],
    *,
    outdir: OutputFolder = RESULTS,
    gtf: Gtf = None,
    fasta: Fasta = None,
    threads: Threads = None,
    counting: JunctionSettings,
    cohort: CohortSettings,
    model: ModelSettings,
    comparison: DesignSettings,
) -> None:
    """Count junctions, reconstruct transcripts and their usage, and with --group compare groups."""
    from txinfer.splicing.analysis import analyse
    from txinfer.splicing.cohort.inputs import sheet_inputs

    analyse(sheet_inputs, sheet, outdir, gtf, fasta, (counting, cohort, model, comparison), threads)
