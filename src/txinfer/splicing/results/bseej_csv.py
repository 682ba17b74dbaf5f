"""The CSV that BSEEJ writes, for scripts that read it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.output import file_name
from txinfer.splicing.gene import Gene
from txinfer.splicing.model.fit import GeneFit

PATTERN = "bseej_*.csv"


def write_bseej_csv(folder: Path, gene: Gene, fit: GeneFit, samples: Sequence[str], name: str) -> None:
    """A row for each sample, transcript and intron. `FPKM` is, as in BSEEJ, the reads assigned there."""
    weights = fit.usage.T[:, :, None] * fit.profiles
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    # Rounding the running sum keeps each intron's total.
    reads = np.diff(np.rint(shares.cumsum(axis=1) * gene.counts[:, None, :]), axis=1, prepend=0)
    sample, transcript, intron = np.indices(reads.shape).reshape(3, -1)
    columns = {
        "gene": name,
        "trans_id": transcript,
        "index": intron,
        "start": gene.starts[intron],
        "end": gene.ends[intron],
        "sample": np.array(samples, dtype=object)[gene.samples[sample]],
        "FPKM": reads.ravel().astype(np.int64),
    }
    target = folder / f"bseej_{file_name(name)}_K_{len(fit.held)}.csv"
    pd.DataFrame(columns).to_csv(target, index=False, lineterminator="\n")
