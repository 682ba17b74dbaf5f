"""Amino acids as numbers: 0 is no residue, and 1 to 20 follow `AMINO_ACIDS`."""

import functools
from collections.abc import Sequence

import gemmi
import numpy as np
from numpy.typing import NDArray

from txinfer.core.arrays import Floats

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"

Tokens = NDArray[np.uint8]
"""[loop, position], with 0 past each loop's end."""

_TOKEN_OF_BYTE = np.zeros(256, np.uint8)
_TOKEN_OF_BYTE[list(AMINO_ACIDS.encode())] = range(1, len(AMINO_ACIDS) + 1)
_BLOSUM62 = gemmi.AlignmentScoring("b")

# Kidera et al. 1985, J Protein Chem 4:23. A row for each of AMINO_ACIDS.
KIDERA_FACTORS = np.array(
    [
        [-1.56, -1.67, -0.97, -0.27, -0.93, -0.78, -0.20, -0.08, 0.21, -0.48],
        [0.12, -0.89, 0.45, -1.05, -0.71, 2.41, 1.52, -0.69, 1.13, 1.10],
        [0.58, -0.22, -1.58, 0.81, -0.92, 0.15, -1.52, 0.47, 0.76, 0.70],
        [-1.45, 0.19, -1.61, 1.17, -1.31, 0.40, 0.04, 0.38, -0.35, -0.12],
        [-0.21, 0.98, -0.36, -1.43, 0.22, -0.81, 0.67, 1.10, 1.71, -0.44],
        [1.46, -1.96, -0.23, -0.16, 0.10, -0.11, 1.32, 2.36, -1.66, 0.46],
        [-0.41, 0.52, -0.28, 0.28, 1.61, 1.01, -1.85, 0.47, 1.13, 1.63],
        [-0.73, -0.16, 1.79, -0.77, -0.54, 0.03, -0.83, 0.51, 0.66, -1.78],
        [-0.34, 0.82, -0.23, 1.70, 1.54, -1.62, 1.15, -0.08, -0.48, 0.60],
        [-1.04, 0.00, -0.24, -1.10, -0.55, -2.05, 0.96, -0.76, 0.45, 0.93],
        [-1.40, 0.18, -0.42, -0.73, 2.00, 1.52, 0.26, 0.11, -1.27, 0.27],
        [1.14, -0.07, -0.12, 0.81, 0.18, 0.37, -0.09, 1.23, 1.10, -1.73],
        [2.06, -0.33, -1.15, -0.75, 0.88, -0.45, 0.30, -2.30, 0.74, -0.28],
        [-0.47, 0.24, 0.07, 1.10, 1.10, 0.59, 0.84, -0.71, -0.03, -2.33],
        [0.22, 1.27, 1.37, 1.87, -1.70, 0.46, 0.92, -0.39, 0.23, 0.93],
        [0.81, -1.08, 0.16, 0.42, -0.21, -0.43, -1.89, -1.15, -0.97, -0.23],
        [0.26, -0.70, 1.21, 0.63, -0.10, 0.21, 0.24, -1.15, -0.56, 0.19],
        [-0.74, -0.71, 2.04, -0.40, 0.50, -0.81, -1.07, 0.06, -0.46, 0.65],
        [0.30, 2.10, -0.72, -1.57, -1.16, 0.57, -0.48, -0.40, -2.30, -0.60],
        [1.38, 1.48, 0.80, -0.56, 0.00, -0.68, -0.31, 1.03, -0.05, 0.53],
    ]
)


def tokenize(sequences: Sequence[str], width: int) -> Tokens:
    return _TOKEN_OF_BYTE[np.array(sequences, f"S{width}").view(np.uint8).reshape(-1, width)]


def residue_names(sequence: str) -> list[str]:
    return gemmi.expand_one_letter_sequence(sequence, gemmi.ResidueKind.AA)


def alignment_score(first: str, second: str) -> int:
    """Of the best global alignment, by BLOSUM62."""
    return gemmi.align_string_sequences(residue_names(first), residue_names(second), [], _BLOSUM62).score


@functools.cache
def blosum62() -> Floats:
    """[token, token]."""
    scores = [[alignment_score(first, second) for second in AMINO_ACIDS] for first in AMINO_ACIDS]
    return np.pad(np.array(scores, float), (1, 0))
