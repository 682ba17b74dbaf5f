"""Samples of known subtypes, each measured on a simulated array and by simulated RNA-seq."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Simulation:
    array: pd.DataFrame
    rnaseq: pd.DataFrame
    """Genes by samples: log2 intensities, and counts."""
    labels: pd.DataFrame
    effects: pd.DataFrame
    """Genes by subtypes: the true log2 shifts."""


def simulate(
    seed: int, samples: int = 120, genes: int = 300, subtypes: int = 3, effect: float = 1.0
) -> Simulation:
    rng = np.random.default_rng(seed)
    subtype = np.arange(samples) % subtypes
    effects = rng.normal(0, effect, (genes, subtypes)) * (
        rng.random((genes, subtypes)) < min(0.08, 200 / genes)
    )
    shared = rng.normal(0, 0.15, (genes, 8)) @ rng.normal(size=(8, samples))
    own = rng.normal(size=(genes, samples)) * rng.lognormal(-0.7, 0.35, (genes, 1))
    truth = rng.normal(7, 2.2, (genes, 1)) + effects[:, subtype] + shared + own
    # A probe has its own affinity and a background; a transcript its own length, and a library its own depth.
    signal = rng.normal(2, 1, (genes, 1)) + rng.uniform(0.6, 1, (genes, 1)) * truth
    array = np.logaddexp2(signal, 4.5) + rng.normal(0, 0.2, truth.shape) + rng.normal(0, 0.1, samples)
    counts = rng.poisson(np.exp2(truth + rng.normal(0, 1, (genes, 1)) + rng.normal(0, 0.5, samples)))
    gene_names = pd.Index([f"GENE{index + 1}" for index in range(genes)], name="gene")
    names = [f"S{index + 1:03}" for index in range(samples)]
    classes = np.array([chr(ord("A") + index) for index in range(subtypes)])
    return Simulation(
        pd.DataFrame(array.round(4), gene_names, names),
        pd.DataFrame(counts, gene_names, names),
        pd.DataFrame({"sample": names, "subtype": classes[subtype]}),
        pd.DataFrame(effects, gene_names, classes),
    )
