"""Each contig's protein: its longest stretch without a stop, over six frames of the standard code."""

import itertools
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from txinfer.core.errors import InputError
from txinfer.core.kernels import kernel
from txinfer.trophic.annotate.fasta import read_fasta, record

SHORTEST_PROTEIN = 100
CODE = dict(
    zip(
        map("".join, itertools.product("TCAG", repeat=3)),
        "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
        strict=True,
    )
)

_STOP = ord("*")
# A letter is a set of bases, one bit each. Reversing the bits complements it.
_LETTERS = dict(zip("ACMGRSVTWYHKDBN", range(1, 16), strict=True))
_BASES = np.full(256, 15, dtype=np.uint8)
for _letter, _bits in (_LETTERS | {"U": _LETTERS["T"]}).items():
    _BASES[[ord(_letter), ord(_letter.lower())]] = _bits
_COMPLEMENT = np.array([int(f"{bits:04b}"[::-1], 2) for bits in range(16)], dtype=np.uint8)


def _residues() -> NDArray[np.uint8]:
    """[16, 16, 16]: an ambiguous codon is X, unless all its readings agree."""
    table = np.zeros((16, 16, 16), dtype=np.uint8)
    meanings = {bits: [base for base in "ACGT" if _LETTERS[base] & bits] for bits in range(1, 16)}
    for codon in itertools.product(meanings, repeat=3):
        readings = {CODE["".join(each)] for each in itertools.product(*(meanings[bits] for bits in codon))}
        table[codon] = ord(readings.pop() if len(readings) == 1 else "X")
    return table


_RESIDUES = _residues()


@kernel
def longest_stretch(letters: NDArray[np.uint8]) -> tuple[int, NDArray[np.uint8]]:
    """The frame and the residues. Frames 4 to 6 start at the first three bases of the reverse complement."""
    forward = _BASES[letters]
    reverse = _COMPLEMENT[forward[::-1]]
    best_frame, best = 0, np.empty(0, dtype=np.uint8)
    for frame in range(6):
        bases = (forward if frame < 3 else reverse)[frame % 3 :]
        protein = np.empty(len(bases) // 3, dtype=np.uint8)
        start = 0
        for at in range(len(protein)):
            protein[at] = _RESIDUES[bases[3 * at], bases[3 * at + 1], bases[3 * at + 2]]
            if protein[at] == _STOP:
                start = at + 1
            elif at + 1 - start > len(best):
                best_frame, best = frame + 1, protein[start : at + 1]
    return best_frame, best


def translate(assemblies: Mapping[str, Path], contigs: Path, proteins: Path) -> None:
    """Join the assemblies, each under its prefix, and write the proteins as `CONTIG_FRAME`."""
    seen: set[int] = set()
    with contigs.open("wb") as joined, proteins.open("wb") as translated:
        for prefix, path in assemblies.items():
            for name, bases in read_fasta(path):
                name = prefix.encode() + name
                fault = "stands twice" if hash(name) in seen else "is not DNA" if _is_protein(bases) else ""
                if fault:
                    raise InputError(
                        f"the contig '{name.decode()}' {fault}",
                        file=path,
                        fix="Give nucleotide contigs, each under its own name",
                    )
                seen.add(hash(name))
                joined.write(record(name, bases))
                frame, protein = longest_stretch(np.frombuffer(bases, dtype=np.uint8))
                if len(protein) >= SHORTEST_PROTEIN:
                    translated.write(record(b"%s_%d" % (name, frame), protein.tobytes()))
        if not translated.tell():
            raise InputError(
                f"none of the {len(seen)} contigs has {SHORTEST_PROTEIN} codons without a stop",
                file=next(iter(assemblies.values())),
                fix="Give more reads, or a longer assembly",
            )


def _is_protein(sequence: bytes) -> bool:
    return len(sequence.translate(None, b"EFILPQefilpq")) < 0.95 * len(sequence)
