"""Do mixed platforms find the genes that one platform finds? On all samples, and on a few."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from txinfer.core.arrays import Flags, Floats, Ints
from txinfer.platforms.methods.normalizer import FEWEST_SAMPLES, Normalizer
from txinfer.platforms.settings import Platform
from txinfer.platforms.statistics.design import Contrast
from txinfer.platforms.statistics.linear import fit_genes, moderated_t
from txinfer.platforms.statistics.voom import voom
from txinfer.platforms.study.matched import Matched, titrated
from txinfer.platforms.study.titration import Row

FDR, SMALL_FDR = 0.05, 0.1
SMALL_SIZES = (3, 4, 5, 6, 8, 10, 15, 25, 50)


def usual_contrasts(labels: pd.Series) -> list[str]:
    if {"Basal", "Her2", "LumA"} <= set(labels):
        return ["Basal", "Her2:LumA"]
    largest, second = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index[:2]
    return [f"{second}:{largest}"]


def on_all_samples(
    data: Matched, normalizer: Normalizer, contrast: Contrast, percents: list[int], rng: np.random.Generator
) -> Iterator[Row]:
    sides = contrast.sides(data.labels)
    rows = rng.permutation(np.flatnonzero(~np.isnan(sides)))
    standards = _standards(data, rows, sides, FDR)
    for percent in percents:
        found = _mixed_calls(data, normalizer, rows, titrated(len(rows), percent, FEWEST_SAMPLES), sides, FDR)
        yield from ({"percent": percent, **row} for row in _compared(contrast, found, standards))


def on_few_samples(
    data: Matched, normalizer: Normalizer, contrast: Contrast, rng: np.random.Generator
) -> Iterator[Row]:
    """Half of each class is RNA-seq. The standards come from the same few samples."""
    sides = contrast.sides(data.labels)
    members = [np.flatnonzero(sides == side) for side in (1, 0)]
    for size in (size for size in SMALL_SIZES if size <= min(map(len, members))):
        rows = np.concatenate([rng.choice(each, size, replace=False) for each in members])
        is_rnaseq = np.arange(2 * size) % 2 == 0
        found = _mixed_calls(data, normalizer, rows, is_rnaseq, sides, SMALL_FDR)
        standards = _standards(data, rows, sides, SMALL_FDR)
        yield from ({"size": size, **row} for row in _compared(contrast, found, standards))


def _standards(data: Matched, rows: Ints, sides: Floats, rate: float) -> dict[Platform, Flags]:
    """limma on the arrays; and voom without a design on the RNA-seq, or limma if that is logged."""
    rnaseq, weights = voom(data.counts[rows]) if data.counts.size else (data.rnaseq[rows], None)
    design = np.column_stack([np.ones(len(rows)), sides[rows]])
    return {
        Platform.ARRAY: _calls(data.array[rows], design, None, rate),
        Platform.RNASEQ: _calls(rnaseq, design, weights, rate),
    }


def _mixed_calls(
    data: Matched, normalizer: Normalizer, rows: Ints, is_rnaseq: Flags, sides: Floats, rate: float
) -> Flags:
    samples, order = data.mixed(rows, is_rnaseq)
    values = np.vstack(list(normalizer.fit(samples)[1].values()))
    platform = [] if normalizer.published or len(samples) < 2 else [np.sort(is_rnaseq)]
    return _calls(values, np.column_stack([np.ones(len(rows)), *platform, sides[order]]), None, rate)


def _calls(values: Floats, design: Floats, weights: Floats | None, rate: float) -> Flags:
    fit = fit_genes(values, design, weights)
    varies = fit._replace(effect=np.where(np.ptp(values, axis=0) > 0, fit.effect, np.nan))
    return (moderated_t(varies)["q_value"] < rate).to_numpy()


def _compared(contrast: Contrast, found: Flags, standards: dict[Platform, Flags]) -> Iterator[Row]:
    """Jaccard's index is not defined where neither finds a gene."""
    for platform, standard in standards.items():
        either = (found | standard).sum()
        yield {
            "contrast": str(contrast),
            "standard": platform.value,
            "found": found.sum(),
            "in_standard": standard.sum(),
            "jaccard": (found & standard).sum() / either if either else np.nan,
        }
