"""Files of estimated counts: kallisto's or Salmon's table of one sample, or a matrix of many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from txinfer.core.blocks import LargeTable
from txinfer.core.errors import InputError, listing
from txinfer.core.sheets import is_sheet_header, read_sheet
from txinfer.core.tables import Table, column_key, find_column, first_row, is_total

COUNTS_COLUMN = "counts"

_ID_COLUMNS = ("target_id", "contig", "contig_id", "nt_id", "name", "id")
_ONE_SAMPLE = ("est_counts", "NumReads")
_NO_SAMPLE = {"efflength", "effectivelength", "tpm", ""}
_COUNTS = (
    "kallisto's abundance.tsv, Salmon's quant.sf, or a matrix with target_id, length and a column a sample"
)


@dataclass(frozen=True)
class CountBlock:
    contigs: Any
    kilobases: NDArray[np.float64]
    counts: NDArray[np.float64]
    """[sample, contig]"""


class CountFile:
    def __init__(self, path: Path, sample: str) -> None:
        """`sample` names the counts if the file holds those of one."""
        self.path = path
        self._source = LargeTable(path, first_row(_is_header), _COUNTS)
        header = self._source.first
        self._ids = find_column(header, *_ID_COLUMNS) or 0
        self._length = find_column(header, "length", "contig_length") or 0
        sole = find_column(header, *_ONE_SAMPLE)
        self.lists_every_contig = sole is not None
        others = [
            c
            for c, name in enumerate(header)
            if c not in (self._ids, self._length) and column_key(name) not in _NO_SAMPLE
        ]
        self._counts = others if sole is None else [sole]
        self.samples = [header[column] for column in others] if sole is None else [sample]
        if not self.samples or len(set(self.samples)) < len(self.samples):
            raise InputError("the columns do not each name one sample", file=path, fix=f"Give {_COUNTS}")

    def contigs(self) -> Any:
        blocks = self._rows([self._ids, self._length])
        ids = pa.chunked_array(
            [pa.concat_arrays(block.columns[:1]).cast(pa.large_string()) for block in blocks],
            pa.large_string(),
        )
        if not len(ids):
            raise InputError("there is no contig below the header", file=self.path, fix=f"Give {_COUNTS}")
        return ids

    def blocks(self) -> Iterator[CountBlock]:
        columns = [self._ids, self._length, *self._counts]
        labels = [self._source.first[column] for column in columns]
        for block in self._rows(columns):
            amounts = block.amounts(range(1, len(columns)), labels[1:])
            block.require(amounts[0] > 0, 1, labels[1], "is no length", "Give each contig's length in bases")
            if self.lists_every_contig:
                fix = (
                    "kallisto writes -nan when it has no fragment lengths to go by: quantify the sample again"
                )
                block.require(~np.isnan(amounts[1]), 2, labels[2], "is no count", fix)
            yield CountBlock(
                block.columns[0].cast(pa.large_string()), amounts[0] / 1000, np.fmax(amounts[1:], 0)
            )

    def _rows(self, columns: Sequence[int]) -> Iterator[Table]:
        for block in self._source.blocks(columns):
            ends_in_sums = len(block) > 0 and is_total(block.columns[0][-1].as_py())
            yield block.select(np.arange(len(block)) < len(block) - ends_in_sums)


def _is_header(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and find_column(cells, "length", "contig_length") is not None


def find_counts(path: Path) -> list[CountFile]:
    """The files of a sample sheet, of a folder, or one file. In order of sample."""
    if path.is_dir():
        patterns = ("abundance.tsv*", "*/abundance.tsv*", "quant.sf*", "*/quant.sf*")
        found = sorted(file for pattern in patterns for file in path.glob(pattern))
        if not found and (tables := [*path.glob("*.tsv"), *path.glob("*.tsv.gz")]):
            return named_counts([(unquote(file.name.rpartition(".tsv")[0]), file) for file in tables])
        if not found:
            raise InputError(
                "there is no SAMPLE.tsv or SAMPLE/abundance.tsv", file=path, fix="List the files in a sheet"
            )
        return named_counts(
            [
                (file.resolve().parent.name if file.parent == path else file.parent.name, file)
                for file in found
            ]
        )
    starts = first_row(lambda cells: is_sheet_header(cells, [COUNTS_COLUMN]) or _is_header(cells))
    header = LargeTable(path, starts, f"a sheet with 'sample' and '{COUNTS_COLUMN}'; or {_COUNTS}").first
    if is_sheet_header(header, [COUNTS_COLUMN]):
        return named_counts(
            [(row.sample, row.path(COUNTS_COLUMN)) for row in read_sheet(path, [COUNTS_COLUMN])]
        )
    return [CountFile(path, path.name.partition(".")[0])]


def named_counts(files: Sequence[tuple[str, Path]]) -> list[CountFile]:
    opened = [CountFile(path, sample) for sample, path in sorted(files)]
    for index, ((sample, path), file) in enumerate(zip(sorted(files), opened, strict=True)):
        if len(file.samples) > 1:
            raise InputError(
                f"it has the counts of {listing(file.samples)}, not of one sample",
                file=path,
                fix="Give a matrix by itself, in place of the sheet",
            )
        file.samples = [sample]
        if index and opened[index - 1].samples == [sample]:
            raise InputError(
                f"'{sample}' has a second file of counts", file=path, fix="Keep one for each sample"
            )
    return opened
