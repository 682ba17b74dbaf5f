"""The task before regtools, which needs an index and exits 0 on a truncated file."""

from pathlib import Path
from typing import Annotated

import pysam.samtools
import pysam.utils
import typer

from txinfer.core.errors import InputError
from txinfer.core.output import output_file


def index(alignments: Path, output: Annotated[Path, typer.Option("-o", help="The .csi to write.")]) -> None:
    """Check that a BAM is whole and sorted, and index it."""
    with output_file(output) as scratch:
        try:
            pysam.samtools.quickcheck(str(alignments))
            pysam.samtools.index("-c", "-o", str(scratch), str(alignments))
        except pysam.utils.SamtoolsError as error:
            raise InputError(
                "this is not a whole BAM, sorted by position",
                file=alignments,
                fix="Copy it again, or run samtools sort",
            ) from error
