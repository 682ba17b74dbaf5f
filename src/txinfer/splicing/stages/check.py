"""The pipeline's first task: find every fault that can be found before any work starts."""

import json
from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import with_settings
from txinfer.core.errors import InputError, require_extra
from txinfer.core.output import file_name, output_file
from txinfer.core.provenance import describe_inputs
from txinfer.splicing.settings import CohortSettings, JunctionSettings, ModelSettings

# Nextflow writes input paths into a shell script without escaping these.
_UNSAFE_IN_PATHS = "$\t\n\r"


@with_settings
def check(
    sheet: Path,
    *,
    output: Annotated[Path, typer.Option("-o", help="The samples as JSON, for the workflow to fan out.")],
    has_genome: Annotated[bool, typer.Option(help="A FASTA or a STAR index was given.")] = False,
    shards: Annotated[int | None, typer.Option(min=1)] = None,
    counting: JunctionSettings,
    cohort: CohortSettings,
    model: ModelSettings,
) -> None:
    """Check the sheet, the options, and that the packages and programs they call for are there."""
    require_extra("splicing", "deflate", "jinja2", "numba", "pandas", "pyarrow", "pysam")
    from txinfer.splicing.reads.star import require_star
    from txinfer.splicing.sheet import Kind, read_samples

    samples = read_samples(sheet)
    if any(sample.kind == Kind.READS for sample in samples):
        if not has_genome:
            raise InputError(
                "there are reads to align, but no genome", file=sheet, fix="Add --fasta or --star_index"
            )
        require_star()
    for row in (row for sample in samples for row in sample.rows):
        for column, path in row.files.items():
            if any(character in path for character in _UNSAFE_IN_PATHS):
                raise row.error(
                    f"Nextflow cannot stage {path!r}", "Take the $ or line break out of its name", column
                )
    listed = [
        {
            "id": file_name(sample.name),
            "name": sample.name,
            "kind": sample.kind,
            "files": [
                {"row": row.line, "column": column, "path": path}
                for row in sample.rows
                for column, path in row.files.items()
            ],
        }
        for sample in samples
    ]
    with output_file(output) as scratch:
        scratch.write_text(json.dumps({"samples": listed, "inputs": describe_inputs([sheet])}, indent=2))
