"""Options that several splicing commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _counting(*names: str, help: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Counting junctions", **more)


Fasta = Annotated[
    Path | None, _counting(help="Genome. Gives the strand of junctions that have none from their motif.")
]
StrandSource = Annotated[
    str,
    _counting(
        "-s",
        "--strand",
        metavar="xs|rf|fr",
        help="xs (or 0): from the aligner's tags. rf (1): first-strand library. fr (2): second-strand.",
    ),
]
MinAnchor = Annotated[int, _counting("-a", "--min-anchor", help="Aligned bases needed on each side.")]
MinIntron = Annotated[int, _counting("-m", "--min-intron", help="Shortest intron.")]
MaxIntron = Annotated[int, _counting("-M", "--max-intron", help="Longest intron.")]
MinMapq = Annotated[int, _counting("-q", "--min-mapq", help="Lowest mapping quality.")]
PrimaryOnly = Annotated[bool, _counting("--primary-only", help="Skip secondary and supplementary alignments.")]
Fragments = Annotated[bool, _counting("--fragments", help="Count a junction once where mates overlap.")]
