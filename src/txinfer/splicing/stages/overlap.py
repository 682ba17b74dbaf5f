"""The published recipe's last step, on the output of the real regtools and Portcullis."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from txinfer.core.output import output_file
from txinfer.core.provenance import describe_inputs, run_record, write_record
from txinfer.core.tables import first_row, read_table
from txinfer.splicing.cohort import intervals
from txinfer.splicing.cohort.filters import PUBLISHED_OVERLAP_PERCENT
from txinfer.splicing.cohort.junction_files import read_junction_file


def overlap(
    regtools: Path,
    portcullis: Annotated[Path, typer.Argument(help="The .tab of the junctions that passed.")],
    output: Annotated[Path, typer.Option("-o")],
    record: Path | None = None,
    alignments: Annotated[Path | None, typer.Option(help="What the two were run on, for the record.")] = None,
    version: Annotated[list[str] | None, typer.Option(help="PROGRAM=VERSION, for the record.")] = None,
) -> None:
    """Keep the regtools junctions that overlap one of Portcullis's reciprocally by 90%."""
    ours = read_junction_file(regtools, "")
    table = read_table(portcullis, first_row(lambda cells: "refname" in cells), "Portcullis's junctions.tab")
    name, start, end = map(table.row(0).index, ("refname", "start", "end"))
    table = table.below_header()
    contig = pd.Index(ours.contigs).get_indexer(pd.Index(table.columns[name].to_pylist()))
    # Portcullis's intervals include their end.
    passed = [
        intervals.place(contig, each)[contig >= 0]
        for each in (table.whole_numbers(start, "start"), table.whole_numbers(end, "end") + 1)
    ]
    starts, ends = (
        np.append(intervals.place(ours.contig, own), theirs)
        for own, theirs in zip((ours.start, ours.end), passed, strict=True)
    )
    order = np.lexsort((ends, starts))
    keep = np.empty(len(order), dtype=np.bool_)
    keep[order] = intervals.overlaps_reciprocally(
        starts[order], ends[order], order >= len(ours.start), PUBLISHED_OVERLAP_PERCENT
    )
    with output_file(output) as scratch:
        lines = zip(regtools.read_bytes().splitlines(keepends=True), keep[: len(ours.start)], strict=True)
        scratch.write_bytes(b"".join(line for line, kept in lines if kept))
    if record:
        facts = run_record({"junction_tools": "original"}, describe_inputs(filter(None, [alignments])))
        facts["versions"] |= dict(each.partition("=")[::2] for each in version or [])
        write_record(record, facts)
