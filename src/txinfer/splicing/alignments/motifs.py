"""What the two bases at each end of an intron say: its strand, and whether it lies where it should."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pysam
from numpy.typing import NDArray

from txinfer.core.errors import InputError, listing
from txinfer.core.sources import open_source
from txinfer.splicing.strands import MINUS, PLUS, UNKNOWN

_STRAND_OF_MOTIF = dict.fromkeys(("GTAG", "GCAG", "ATAC"), PLUS) | dict.fromkeys(
    ("CTAC", "CTGC", "GTAT"), MINUS
)
_SHIFTS = range(-3, 4)
_FEWEST_DISPLACED = 5

_Fetch = Callable[[int, int], str]


def fill_unknown_strands(
    fasta: Path,
    contigs: list[str],
    contig: NDArray[np.int64],
    start: NDArray[np.int64],
    end: NDArray[np.int64],
    strand: NDArray[np.int64],
) -> NDArray[np.int64]:
    """The strands, with each unknown one replaced by its motif's where that is canonical."""
    strand = strand.copy()
    order = np.argsort(contig, kind="stable")
    numbers, firsts = np.unique(contig[order], return_index=True)
    groups = np.split(order, firsts)[1:]
    unknown = {contigs[n]: rows[strand[rows] == UNKNOWN] for n, rows in zip(numbers, groups, strict=True)}
    present = []
    for name, length, fetch in _sequences(fasta):
        present.append(name)
        for row in unknown.get(name, ()):
            if end[row] > length:
                raise InputError(
                    f"'{name}' has {length} bases, but an alignment has an intron that ends at {end[row]}",
                    file=fasta,
                    fix="Give the genome that the reads were aligned to",
                )
            strand[row] = _STRAND_OF_MOTIF.get(_motif(fetch, start[row], end[row]), UNKNOWN)
    _require_contigs(fasta, present, unknown)
    return strand


def displacement(fasta: Path, introns: Iterable[tuple[str, int, int]]) -> tuple[int, int] | None:
    """The shift of starts and ends that gives most introns a motif, if hardly any has one as it stands."""
    by_contig = defaultdict(list)
    for contig, start, end in introns:
        by_contig[contig].append((start, end))
    canonical: Counter[tuple[int, int]] = Counter()
    total = 0
    for name, length, fetch in _sequences(fasta):
        for start, end in by_contig[name]:
            if start + _SHIFTS[0] >= 0 and end + _SHIFTS[-1] <= length:
                total += 1
                canonical.update(
                    (left, right)
                    for left, right in itertools.product(_SHIFTS, repeat=2)
                    if _motif(fetch, start + left, end + right) in _STRAND_OF_MOTIF
                )
    for shift, count in canonical.most_common(1):
        if count >= max(_FEWEST_DISPLACED, 0.7 * total) and canonical[0, 0] < 0.2 * total:
            return shift
    return None


def _motif(fetch: _Fetch, start: int, end: int) -> str:
    return (fetch(start, start + 2) + fetch(max(end - 2, 0), end)).upper()


def _require_contigs(fasta: Path, present: list[str], unknown: dict[str, NDArray[np.intp]]) -> None:
    absent: Collection[str] = sorted(unknown.keys() - set(present))
    if len(absent) < len(unknown):
        absent = [name for name in absent if len(unknown[name])]
    if absent:
        raise InputError(
            f"the FASTA lacks the contig {listing(absent)} of the alignments; it has {listing(present)}",
            file=fasta,
            fix="Give the genome that the reads were aligned to, with the same contig names",
        )


def _sequences(fasta: Path) -> Iterator[tuple[str, int, _Fetch]]:
    """Name, length and a reader of each sequence. No index is made: the folder may not be ours to write."""
    with open_source(fasta) as stream:
        if not stream.read(1024).lstrip().startswith(b">"):
            raise InputError("this is not a FASTA file", file=fasta, fix="Give the genome's sequence")
    indexes = (".fai", ".gzi") if fasta.suffix in {".gz", ".bgz"} else (".fai",)
    try:
        if all(Path(f"{fasta}{suffix}").exists() for suffix in indexes):
            with pysam.FastaFile(str(fasta)) as genome:
                for name, length in zip(genome.references, genome.lengths, strict=True):
                    yield name, length, partial(genome.fetch, name)
        else:
            with pysam.FastxFile(str(fasta), persist=False) as entries:
                for entry in entries:
                    bases = entry.sequence or ""
                    yield str(entry.name), len(bases), partial(_slice, bases)
    except (OSError, ValueError) as error:
        raise InputError(
            f"the FASTA or its index cannot be read ({error})", file=fasta, fix="Copy or index it again"
        ) from error


def _slice(bases: str, start: int, end: int) -> str:
    return bases[start:end]
