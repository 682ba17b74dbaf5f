"""Cells with known times, measured as several kinds of experiment would measure them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.pseudotime.markers import Kind, Marker


@dataclass(frozen=True)
class Simulation:
    expression: pd.DataFrame
    """Cells by genes, on a log scale."""
    markers: list[Marker]
    cell_times: Floats
    gene_times: Floats


def _ouija(rng: np.random.Generator, activity: Floats) -> Floats:
    """Ouija's own account of the data, with values below zero set to zero."""
    mean = rng.uniform(4, 8, (len(activity), 1)) * activity
    values = mean + np.sqrt(0.4 * mean + 0.01) * rng.standard_t(10, activity.shape)
    return np.where(rng.random(activity.shape) < 1 / (1 + np.exp(1 + 0.4 * mean)), 0, values.clip(0))


def _baseline(rng: np.random.Generator, activity: Floats) -> Floats:
    """No zeros, a level of each gene's own, and even noise."""
    baseline, amplitude, noise = rng.uniform([4, 1, 0.3], [9, 3, 0.8], (len(activity), 3)).T[:, :, np.newaxis]
    return baseline + amplitude * activity + noise * rng.normal(size=activity.shape)


def _counts(rng: np.random.Generator, activity: Floats, most: float, shape: float) -> Floats:
    """Negative binomial counts in libraries of uneven size, normalised and logged."""
    top, fold = np.exp(rng.uniform(np.log([most / 10, 5]), np.log([most, 100]), (len(activity), 2))).T
    size = rng.lognormal(0, 0.4, activity.shape[1])
    mean = top[:, np.newaxis] * (activity + (1 - activity) / fold[:, np.newaxis]) * size
    return np.log2(1 + rng.poisson(rng.gamma(shape, mean / shape)) / size)


def _traces(rng: np.random.Generator, activity: Floats) -> Floats:
    """TPM of bursting genes, where stray reads often leave a silent gene a little above zero."""
    size = (len(activity), 1)
    odds = rng.uniform(-1.5, 0.5, size) + rng.uniform(2, 5, size) * (activity - 0.5)
    bursts = 2 ** (
        rng.uniform(2, 5, size) + rng.uniform(0, 3, size) * activity + rng.normal(0, 1.5, odds.shape)
    )
    stray = rng.lognormal(-1.5, 1, odds.shape) * (rng.random(odds.shape) < rng.uniform(0, 0.8, size))
    return np.log2(1 + stray + bursts * (rng.random(odds.shape) < 1 / (1 + np.exp(-odds))))


def _qpcr(rng: np.random.Generator, activity: Floats) -> Floats:
    """Bursts, failed wells at the detection limit, and a noisy reference gene that moves the whole cell."""
    level, change = rng.uniform([3, 1], [8, 4], (len(activity), 2)).T[:, :, np.newaxis]
    cycles = level + change * activity + 1.3 * rng.normal(size=activity.shape)
    failing = rng.uniform(-2, 1, (len(activity), 1)) + rng.uniform(1, 4, (len(activity), 1)) * (
        0.5 - activity
    )
    cycles = np.where(rng.random(activity.shape) < 1 / (1 + np.exp(-failing)), 0, cycles.clip(0))
    return 10 + cycles + rng.normal(0, 0.5, activity.shape[1])


EXPERIMENTS: dict[str, Callable[[np.random.Generator, Floats], Floats]] = {
    "ouija": _ouija,
    "baseline": _baseline,
    "deep": lambda rng, activity: _counts(rng, activity, most=300, shape=1.0),
    "shallow": lambda rng, activity: _counts(rng, activity, most=8, shape=3.0),
    "traces": _traces,
    "qpcr": _qpcr,
}


def simulate(
    seed: int, cells: int = 300, switches: int = 8, transients: int = 2, experiment: str = "ouija"
) -> Simulation:
    rng = np.random.default_rng(seed)
    times = rng.random(cells)
    signs = np.resize([1, -1], switches)
    switch_times, peak_times = rng.uniform(0.15, 0.85, switches), rng.uniform(0.2, 0.8, transients)
    strengths, narrowness = signs * rng.uniform(6, 25, switches), rng.uniform(2, 8, transients)
    activity = np.vstack(
        [
            1 / (1 + np.exp(-strengths[:, np.newaxis] * (times - switch_times[:, np.newaxis]))),
            np.exp(-10 * narrowness[:, np.newaxis] * (times - peak_times[:, np.newaxis]) ** 2),
        ]
    )
    kinds = [Kind.UP if sign > 0 else Kind.DOWN for sign in signs] + [Kind.TRANSIENT] * transients
    markers = [Marker(f"{kind.upper()}{index + 1}", kind) for index, kind in enumerate(kinds)]
    names = pd.Index([f"cell{index + 1}" for index in range(cells)], name="cell")
    values = EXPERIMENTS[experiment](rng, activity).T.round(4)
    table = pd.DataFrame(values, names, [marker.gene for marker in markers])
    return Simulation(table, markers, times, np.concatenate([switch_times, peak_times]))
