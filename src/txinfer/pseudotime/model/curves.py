"""What the parameters say of each gene at each time: its level, its noise and its chance to drop out."""

import math
from typing import NamedTuple

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.kernels import inner_kernel, kernel
from txinfer.pseudotime.model.priors import (
    BASELINE_SHARE,
    DEFAULT_WIDTH,
    DETECTION_GAIN,
    DROPOUT,
    FALLING,
    HEIGHT,
    NOISE,
    NOISE_RATIO,
    PEAKING,
    PUBLISHED_WIDTH,
    STRENGTH,
    TIME,
    Model,
    logistic,
)

DEGREES = 10
"""Of the Student-t noise. The closed forms here and in `likelihood` hold for ten alone."""
POWER = (DEGREES + 1) / 2
PEAK_DENSITY = math.gamma(POWER) / math.gamma(DEGREES / 2) / math.sqrt(DEGREES * math.pi)


class Curves(NamedTuple):
    """Each is [G, Q]."""

    activity: Floats
    """From 0 where the gene is off to 1 where it is on."""
    by_strength: Floats
    by_time: Floats
    level: Floats
    variance: Floats
    """The noise's squared scale."""
    dropout: Floats


@inner_kernel
def student(z: float) -> tuple[float, float]:
    """The density and the distribution function."""
    u = DEGREES / (DEGREES + z * z)
    root = math.sqrt(u)
    series = 1 + u * (1 / 2 + u * (3 / 8 + u * (5 / 16 + u * 35 / 128)))
    return PEAK_DENSITY * u**5 * root, max(0.5 + z * root * series / (2 * math.sqrt(DEGREES)), 0.0)


@inner_kernel
def _switch(strength: float, time: float, at: float) -> tuple[float, float, float]:
    on = logistic(strength * (at - time))
    return on, on * (1 - on) * (at - time), -on * (1 - on) * strength


@inner_kernel
def _share_on(shape: int, time: float) -> tuple[float, float]:
    """Roughly a gene's mean activity, at which the data pin its dropout down; and its slope in the time."""
    return (0.3, 0.0) if shape == PEAKING else (time, 1.0) if shape == FALLING else (1 - time, -1.0)


@kernel
def curves(model: Model, values: Floats, times: Floats) -> Curves:
    parts = np.empty((6, len(model.shapes), len(times)))
    width = PUBLISHED_WIDTH if model.published else DEFAULT_WIDTH
    for g, shape in enumerate(model.shapes):
        own = values[g * width : (g + 1) * width]
        strength, time = own[STRENGTH], own[TIME]
        # By default a switch runs from 0 at the start to 1 at the end, so that its levels are those of cells.
        off, on = (0.0, 0.0, 0.0), (1.0, 0.0, 0.0)
        if not model.published:
            start = 1.0 if shape == FALLING else 0.0
            off, on = _switch(strength, time, start), _switch(strength, time, 1 - start)
        stretch = 1 / (on[0] - off[0])
        for q, at in enumerate(times):
            if shape == PEAKING:
                s = math.exp(-10 * strength * (at - time) ** 2)
                by_strength, by_time = -10 * (at - time) ** 2 * s, 20 * strength * (at - time) * s
            else:
                here = _switch(strength, time, at)
                s = (here[0] - off[0]) * stretch
                by_strength = (here[1] - off[1] - s * (on[1] - off[1])) * stretch
                by_time = (here[2] - off[2] - s * (on[2] - off[2])) * stretch
            if model.published:
                level = 2 * own[HEIGHT] * s
                variance = (1 + values[-4]) * level + 0.01
                odds = values[-3] + values[-2] * level
            else:
                level = own[HEIGHT] * (s + (1 - s) * own[BASELINE_SHARE])
                variance = own[NOISE] ** 2 * (s + (1 - s) * own[NOISE_RATIO] ** 2) + model.least_variance[g]
                odds = own[DROPOUT] + own[DETECTION_GAIN] * (_share_on(shape, time)[0] - s)
            parts[0, g, q], parts[1, g, q], parts[2, g, q] = s, by_strength, by_time
            parts[3, g, q], parts[4, g, q], parts[5, g, q] = level, variance, logistic(odds)
    return Curves(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5])


@kernel
def curve_gradient(model: Model, values: Floats, curve: Curves, by_curve: Floats) -> Floats:
    """A gradient in the parameters, from one in level, variance and log odds of dropout [3, G, Q]."""
    gradient = np.zeros_like(values)
    width = PUBLISHED_WIDTH if model.published else DEFAULT_WIDTH
    for g in range(len(model.shapes)):
        own, by_own = values[g * width : (g + 1) * width], gradient[g * width : (g + 1) * width]
        for q in range(by_curve.shape[2]):
            by_level, by_variance, by_odds = by_curve[0, g, q], by_curve[1, g, q], by_curve[2, g, q]
            s = curve.activity[g, q]
            if model.published:
                gradient[-4] += by_variance * curve.level[g, q]
                gradient[-3] += by_odds
                gradient[-2] += by_odds * curve.level[g, q]
                by_level += by_variance * (1 + values[-4]) + by_odds * values[-2]
                by_own[HEIGHT] += by_level * 2 * s
                by_activity = by_level * 2 * own[HEIGHT]
            else:
                noise, ratio = own[NOISE], own[NOISE_RATIO]
                by_own[HEIGHT] += by_level * (s + (1 - s) * own[BASELINE_SHARE])
                by_own[BASELINE_SHARE] += by_level * own[HEIGHT] * (1 - s)
                by_own[NOISE] += by_variance * 2 * noise * (s + (1 - s) * ratio**2)
                by_own[NOISE_RATIO] += by_variance * 2 * noise**2 * (1 - s) * ratio
                by_own[DROPOUT] += by_odds
                share_on, share_by_time = _share_on(model.shapes[g], own[TIME])
                by_own[DETECTION_GAIN] += by_odds * (share_on - s)
                by_own[TIME] += by_odds * own[DETECTION_GAIN] * share_by_time
                by_activity = by_level * own[HEIGHT] * (1 - own[BASELINE_SHARE])
                by_activity += by_variance * noise**2 * (1 - ratio**2) - by_odds * own[DETECTION_GAIN]
            by_own[STRENGTH] += by_activity * curve.by_strength[g, q]
            by_own[TIME] += by_activity * curve.by_time[g, q]
    return gradient


@kernel
def expected(model: Model, values: Floats, times: Floats) -> Floats:
    """[3, G, Q]: the mean expression with undetected cells counted, the level, and the share detected."""
    curve = curves(model, values, times)
    result = np.empty((3, len(model.shapes), len(times)))
    for g, q in np.ndindex(len(model.shapes), len(times)):
        mean, above = float(curve.level[g, q]), 1.0
        if not model.published:
            scale = math.sqrt(curve.variance[g, q])
            z = (mean - model.trace) / scale
            density, above = student(z)
            mean = mean * above + scale * density * (DEGREES + z * z) / (DEGREES - 1)
        kept = 1 - curve.dropout[g, q]
        result[0, g, q], result[1, g, q], result[2, g, q] = kept * mean, curve.level[g, q], kept * above
    return result
