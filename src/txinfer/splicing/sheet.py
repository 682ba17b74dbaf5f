"""The splicing sample sheet: each sample has reads, alignments or a junction file."""

from enum import StrEnum
from pathlib import Path

from txinfer.core import samples

FILE_COLUMNS = ("fastq_1", "fastq_2", "bam", "junctions")


class Kind(StrEnum):
    """What a sample starts from, by the column that names it."""

    READS = samples.READS
    ALIGNMENTS = "bam"
    JUNCTIONS = "junctions"


def read_samples(sheet: Path) -> list[samples.Sample]:
    return samples.read_samples(sheet, FILE_COLUMNS)
