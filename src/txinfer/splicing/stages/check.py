"""The pipeline's first task: find every fault that can be found before any work starts."""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import with_settings
from txinfer.core.errors import InputError, in_image, require_extra, require_program
from txinfer.core.settings import choose
from txinfer.splicing.settings import (
    CohortSettings,
    DesignSettings,
    JunctionSettings,
    JunctionTools,
    ModelSettings,
)


@with_settings
def check(
    sheet: Path,
    *,
    output: Annotated[Path, typer.Option("-o", help="The samples as JSON, for the workflow to fan out.")],
    has_genome: Annotated[bool, typer.Option(help="A FASTA or a STAR index was given.")] = False,
    shards: Annotated[int | None, typer.Option(min=1)] = None,
    junction_tools: str = JunctionTools.BUILT_IN,
    has_fasta: bool = False,
    counting: JunctionSettings,
    cohort: CohortSettings,
    model: ModelSettings,
    comparison: DesignSettings,
) -> None:
    """Check the sheet, the options, and that the packages and programs they call for are there."""
    if not in_image():
        require_extra("splicing", "deflate", "jinja2", "numba", "pandas", "pyarrow", "pysam", "scipy")
    from txinfer.core.fanout import write_samples
    from txinfer.splicing.analysis import check_design
    from txinfer.splicing.reads.star import require_star
    from txinfer.splicing.sheet import Kind, read_samples

    samples = read_samples(sheet)
    check_design(sheet, comparison)
    if any(sample.kind == Kind.READS for sample in samples):
        if not has_genome:
            raise InputError(
                "there are reads to align, but no genome", file=sheet, fix="Add --fasta or --star_index"
            )
        if not in_image():
            require_star()
    if choose(JunctionTools, junction_tools, "--junction_tools") == JunctionTools.ORIGINAL:
        _check_original(has_fasta, counting)
    write_samples(output, sheet, samples)


def _check_original(has_fasta: bool, counting: JunctionSettings) -> None:
    if not has_fasta:
        raise InputError("Portcullis needs the genome", fix="Add --fasta")
    if counting.min_mapq or counting.primary_only or counting.fragments:
        raise InputError(
            "regtools counts every alignment",
            fix="Leave out --min_mapq, --primary_only and --fragments, or --junction_tools original",
        )
    for program in () if in_image() else ("regtools", "portcullis", "samtools"):
        require_program(program, f"Bioconda: {program}")
