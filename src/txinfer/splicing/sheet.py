"""The splicing sample sheet: each sample has reads (a row a lane), alignments or a junction file."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from txinfer.core.errors import listing
from txinfer.core.sheets import SheetRow, read_sheet

FILE_COLUMNS = ("fastq_1", "fastq_2", "bam", "junctions")


class Kind(StrEnum):
    """What a sample starts from, by the column that names it."""

    READS = "fastq_1"
    ALIGNMENTS = "bam"
    JUNCTIONS = "junctions"


@dataclass(frozen=True)
class Sample:
    name: str
    kind: Kind
    rows: list[SheetRow]


def read_samples(sheet: Path) -> list[Sample]:
    """The samples in order of name, so that results do not depend on the order of the rows."""
    samples: dict[str, Sample] = {}
    for row in read_sheet(sheet, FILE_COLUMNS):
        sample = samples.setdefault(row.sample, Sample(row.sample, _kind(row), []))
        if sample.rows:
            _check_lane(sample, row)
        sample.rows.append(row)
    return [samples[name] for name in sorted(samples)]


def _kind(row: SheetRow) -> Kind:
    kinds = [kind for kind in Kind if kind in row.files]
    if "fastq_2" in row.files and Kind.READS not in kinds:
        raise row.error("there is a second mate but no first", "Put single-end reads in fastq_1", "fastq_1")
    if len(kinds) > 1:
        raise row.error(f"'{row.sample}' has files in {listing(kinds)}", "Keep the one to start from")
    return kinds[0]


def _check_lane(sample: Sample, row: SheetRow) -> None:
    first = sample.rows[0]
    if sample.kind != Kind.READS or _kind(row) != Kind.READS:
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
