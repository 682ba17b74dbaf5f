"""One gene's junction counts: what grouping makes and the model is fitted to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Gene:
    """Introns are 0-based and half-open, sorted by start and then end; each has at least one read."""

    id: str
    name: str
    chrom: str
    strand: str
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    annotated: NDArray[np.bool_]
    samples: NDArray[np.int64]
    """Positions in the cohort's sample list of the samples that have a read here, ascending."""
    counts: NDArray[np.int32]
    """Reads, a row for each of `samples` and a column for each intron."""
    floor: int = 1
    """Above 1 where the input was filtered sample by sample: a count of 0 then stands for any below this."""
