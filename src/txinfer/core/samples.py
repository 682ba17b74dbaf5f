"""A sheet's samples. Each starts from reads, which may take a row for each lane, or from one other file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from txinfer.core.errors import listing
from txinfer.core.sheets import SheetRow, read_sheet

READS = "fastq_1"


@dataclass(frozen=True)
class Sample:
    name: str
    kind: str
    """The column that it starts from."""
    rows: list[SheetRow]


def read_samples(sheet: Path, file_columns: Sequence[str]) -> list[Sample]:
    """The samples in order of name, so that results do not depend on the order of the rows."""
    samples: dict[str, Sample] = {}
    for row in read_sheet(sheet, file_columns):
        sample = samples.setdefault(row.sample, Sample(row.sample, _kind(row), []))
        if sample.rows:
            _check_lane(sample, row)
        sample.rows.append(row)
    return [samples[name] for name in sorted(samples)]


def _kind(row: SheetRow) -> str:
    kinds = [column for column in row.files if column != "fastq_2"]
    if "fastq_2" in row.files and READS not in kinds:
        raise row.error("there is a second mate but no first", "Put single-end reads in fastq_1", "fastq_1")
    if len(kinds) > 1:
        raise row.error(f"'{row.sample}' has files in {listing(kinds)}", "Keep the one to start from")
    return kinds[0]


def _check_lane(sample: Sample, row: SheetRow) -> None:
    first = sample.rows[0]
    if sample.kind != READS or _kind(row) != READS:
        raise row.error(
            f"'{row.sample}' is already in row {first.line}",
            "Only lanes of reads may repeat a name: rename the sample, or merge its files",
            "sample",
        )
    if row.files.keys() != first.files.keys():
        raise row.error(
            f"'{row.sample}' has both paired and single-end lanes (see row {first.line})",
            "Give them different sample names",
            "fastq_2",
        )
