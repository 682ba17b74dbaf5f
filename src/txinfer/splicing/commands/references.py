"""The reference files that several splicing commands take."""

from pathlib import Path
from typing import Annotated

import typer

Fasta = Annotated[
    Path | None, typer.Option(help="The genome. Junctions without a strand get that of their motif.")
]
Gtf = Annotated[
    Path | None, typer.Option(help="Annotation, as GTF or GFF3. Without it, introns are grouped by overlap.")
]
