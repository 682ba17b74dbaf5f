"""A cohort's counts, kept in a temporary file so that memory does not grow with the number of samples."""

import itertools
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from txinfer.splicing.gene import Gene

Counts = NDArray[np.int32]

_SAMPLES_A_BATCH = 50


@dataclass(frozen=True)
class SampleCounts:
    sample: str
    file: str
    introns: Counts
    """Rows of the cohort's introns, ascending and distinct."""
    reads: Counts

    def dense(self, introns: int) -> NDArray[np.int64]:
        reads = np.zeros(introns, dtype=np.int64)
        reads[self.introns] = self.reads
        return reads


class _Spill:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def write(self, values: Counts) -> int:
        """Return where the values start, counted in values."""
        start = self._file.tell() // 4
        self._file.write(values.astype(np.int32, copy=False).tobytes())
        self._file.flush()
        return start

    def read(self, start: int, count: int) -> Counts:
        return np.frombuffer(os.pread(self._file.fileno(), 4 * count, 4 * start), dtype=np.int32)


class StoredSamples:
    """Each sample's introns and reads, which are sparse."""

    def __init__(self, samples: Iterable[SampleCounts]) -> None:
        self._spill = _Spill()
        self._places = [
            (each.sample, each.file, self._spill.write(np.stack([each.introns, each.reads])), len(each.reads))
            for each in samples
        ]

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: int) -> SampleCounts:
        sample, file, start, size = self._places[index]
        return SampleCounts(sample, file, *self._spill.read(start, 2 * size).reshape(2, size))

    def __iter__(self) -> Iterator[SampleCounts]:
        return (self[index] for index in range(len(self)))


class StoredGenes:
    """Genes whose counts are read when they are wanted."""

    def __init__(self, genes: list[Gene], rows: Iterable[Counts]) -> None:
        """The genes come without counts. Each row has one sample's reads on all their introns, in order."""
        self._genes, self._spill = genes, _Spill()
        self._firsts = np.cumsum([0, *(len(gene.starts) for gene in genes)]).tolist()
        self._batches = []
        rows = iter(rows)
        while batch := list(itertools.islice(rows, _SAMPLES_A_BATCH)):
            self._batches.append((self._spill.write(np.stack(batch, axis=1)), len(batch)))

    def __len__(self) -> int:
        return len(self._genes)

    def __getitem__(self, index: int) -> Gene:
        gene, first = self._genes[index], self._firsts[index]
        parts = [
            self._spill.read(start + first * size, len(gene.starts) * size).reshape(-1, size)
            for start, size in self._batches
        ]
        counts = np.hstack(parts).T
        samples = np.flatnonzero(counts.any(axis=1))
        return replace(gene, samples=samples, counts=np.ascontiguousarray(counts[samples]))

    def __iter__(self) -> Iterator[Gene]:
        return (self[index] for index in range(len(self)))
