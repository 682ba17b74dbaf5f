"""Simulated solved loops, settings that train on them in seconds, and a repertoire of new sequences."""

from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.tables import write_table
from txinfer.core.work import working_in
from txinfer.loops.api import Prediction
from txinfer.loops.geometry.frame import present, rmsd
from txinfer.loops.library import as_table
from txinfer.loops.loopset import LoopSet
from txinfer.loops.simulate import simulate

SOLVED, SETTINGS, REPERTOIRE = "solved_loops.tsv", "settings.toml", "repertoire.tsv"

_SMALL_MODEL = """members = 1
held_out_fits = 2
blocks = 1
batches = 150
learning_rate = 0.01
dropout = 0
masking = 0
"""
_UNUSABLE = ["CASS*GQYF", "CASSL_GEQYF", "ASSLGQGYEQY"]


def prepare(outdir: Path, seed: int) -> LoopSet:
    """The true shapes of the repertoire's loops."""
    loops = simulate(seed, 400)
    solved, new = loops[:300], loops[300:]
    cdr3s = new.sequences + _UNUSABLE
    with working_in(outdir, []) as work:
        work.parameters["seed"] = seed
        write_table(as_table(solved), work.folder / SOLVED)
        (work.folder / SETTINGS).write_text(_SMALL_MODEL, encoding="utf-8")
        names = [f"contig_{number + 1}" for number in range(len(cdr3s))]
        write_table(pd.DataFrame({"sequence_id": names, "junction_aa": cdr3s}), work.folder / REPERTOIRE)
    return new


def recovery(found: Prediction, truth: LoopSet) -> tuple[float, float, float]:
    """The mean RMSD, the one that the model expected, and that of the true mean shape of each length."""
    predicted = np.zeros_like(truth.xyz)
    residues = found.coordinates.set_index("cdr3").loc[truth.sequences]
    predicted[present(truth.lengths, truth.width)] = residues[["x", "y", "z"]]
    means = np.stack([truth.xyz[truth.lengths == length].mean(axis=0) for length in truth.lengths])
    error, of_means = (float(rmsd(each, truth.xyz, truth.lengths).mean()) for each in (predicted, means))
    return error, float(found.shapes["expected_rmsd"].mean()), of_means
