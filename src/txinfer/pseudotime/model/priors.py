"""Each model's parameters with their priors, and the map from the sampler's free coordinates to them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from txinfer.core.arrays import Floats, Ints
from txinfer.core.kernels import inner_kernel, kernel
from txinfer.pseudotime.markers import Kind, Marker
from txinfer.pseudotime.model.scaling import Scaling

# Parameters lie gene by gene, in these columns. The published model's shared ones follow its genes.
STRENGTH, TIME, HEIGHT, BASELINE_SHARE, NOISE, NOISE_RATIO, DROPOUT, DETECTION_GAIN = range(8)
DEFAULT_NAMES = ("height", "baseline_share", "noise", "noise_ratio", "dropout", "detection_gain")
SHARED_NAMES = ("phi", "beta0", "beta1", "h")
DEFAULT_WIDTH, PUBLISHED_WIDTH = 8, 3

RISING, FALLING, PEAKING = range(3)
REAL, EXP, SOFTPLUS, UNIT, RAMP = range(5)
"""Links. The last two both reach from 0 to 1, but a ramp is straight nearly to the ends. A switch near an end
could as well be at it, and a link that stretches the ends makes that a long tail, in which chains linger."""
_RAMP_SLOPE, _RAMP_HALF = 4.0, 12.0
FLAT, NORMAL, LOG_NORMAL, GAMMA = range(4)


class Prior(NamedTuple):
    link: int
    family: int
    first: float = 0.0
    second: float = 1.0
    """Mean and sd (of the logarithm, if log-normal); or shape and rate."""


class Model(NamedTuple):
    """All that the kernels need, but for the cells."""

    published: bool
    shapes: Ints
    trace: float
    """Expression up to this counts as undetected."""
    least_variance: Floats
    priors: Floats
    """[parameter, field of `Prior`]"""

    @property
    def width(self) -> int:
        return PUBLISHED_WIDTH if self.published else DEFAULT_WIDTH

    def column(self, values: Floats, column: int) -> Floats:
        """A view of one parameter of every gene, from `values` [..., parameter]."""
        return values[..., column : len(self.shapes) * self.width : self.width]


def build_model(markers: Sequence[Marker], published: bool, scaling: Scaling) -> Model:
    priors = [prior for marker in markers for prior in (_published if published else _default)(marker)]
    if published:
        beta = Prior(REAL, NORMAL, 0, 0.1)
        priors += [Prior(EXP, GAMMA, 12, 4), beta, beta, Prior(EXP, FLAT)]
    shapes = [
        PEAKING if marker.is_transient else FALLING if marker.sign < 0 and not published else RISING
        for marker in markers
    ]
    return Model(published, np.array(shapes), scaling.trace, scaling.least_noise**2, np.array(priors, float))


def parameter_names(markers: Sequence[Marker], published: bool) -> list[str]:
    names = [
        f"{name}[{marker.gene}]"
        for marker in markers
        for name in (
            *(("b", "p") if marker.is_transient else ("k", "t0")),
            *(("mu0",) if published else DEFAULT_NAMES),
        )
    ]
    return [*names, *SHARED_NAMES] if published else names


def _time_prior(marker: Marker, link: int, usual_sd: float) -> Prior:
    if marker.time is None:
        return Prior(link, NORMAL, 0.5, marker.time_sd or usual_sd)
    return Prior(link, NORMAL, marker.time, marker.time_sd or 0.1)


def _published(marker: Marker) -> list[Prior]:
    if marker.is_transient:
        strength = Prior(EXP, NORMAL, marker.strength or 50, marker.strength_sd or 10)
    else:
        strength = Prior(REAL, NORMAL, marker.sign * (marker.strength or 0), marker.strength_sd or 5)
    return [strength, _time_prior(marker, UNIT, 0.1 if marker.is_transient else 1), Prior(EXP, FLAT)]


def _default(marker: Marker) -> list[Prior]:
    """Expression is measured from the gene's detection limit, in units of its mean detected value."""
    mean = marker.strength or (6.0 if marker.is_transient else 14.0)
    usual_spread = 1.0 if marker.is_transient and not marker.strength else 0.5
    spread = math.log1p(((marker.strength_sd or mean * usual_spread) / mean) ** 2)
    may_fall = marker.kind is Kind.SWITCH
    return [
        Prior(EXP, LOG_NORMAL, math.log(mean) - spread / 2, math.sqrt(spread)),
        _time_prior(marker, RAMP, 0.3),
        Prior(EXP, LOG_NORMAL, 0, 1.5 if may_fall else 0.7),
        Prior(EXP, LOG_NORMAL, 0, 2) if may_fall else Prior(UNIT, FLAT),
        Prior(EXP, LOG_NORMAL, math.log(0.3), 1),
        Prior(EXP, LOG_NORMAL, 0, 0.5),
        Prior(REAL, NORMAL, -1, 2),
        Prior(REAL if may_fall else SOFTPLUS, NORMAL, 0, 3),
    ]


@inner_kernel
def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))


@inner_kernel
def softplus(x: float) -> float:
    return max(x, 0.0) + math.log1p(math.exp(-abs(x)))


@inner_kernel
def _mean_activity(strength: float, time: float) -> tuple[float, float, float]:
    """The logarithm of a switch's mean over all times, with its slopes in the strength and the time."""
    k = strength if abs(strength) > 1e-4 else 1e-4
    area = softplus(k * (1 - time)) - softplus(-k * time)
    end, start = logistic(k * (1 - time)), logistic(-k * time)
    return math.log(area / k), (end * (1 - time) + start * time) / area - 1 / k, k * (start - end) / area


@kernel
def constrain(model: Model, free: Floats) -> tuple[Floats, Floats, float, Floats]:
    """The parameters, their slopes in their coordinates, and the log Jacobian with its gradient.

    A published switch's mu0 has its mean expression as its coordinate: for a nearly straight gene, mu0, k and
    t0 would else lie on a curved ridge.
    """
    values, slopes, gradient = np.empty_like(free), np.empty_like(free), np.empty_like(free)
    for i in range(len(free)):
        x, link = free[i], model.priors[i, 0]
        if link == REAL:
            values[i], slopes[i], gradient[i] = x, 1.0, 0.0
        elif link == EXP:
            if model.published and i % PUBLISHED_WIDTH == HEIGHT and model.priors[i - 2, 0] == REAL:
                x -= _mean_activity(values[i - 2], values[i - 1])[0]
            values[i] = slopes[i] = math.exp(x)
            gradient[i] = 1.0
        elif link == SOFTPLUS:
            values[i], slopes[i], gradient[i] = softplus(x), logistic(x), logistic(-x)
        elif link == RAMP:
            low, high = _RAMP_SLOPE * x + _RAMP_HALF, _RAMP_SLOPE * x - _RAMP_HALF
            values[i] = (softplus(low) - softplus(high)) / (2 * _RAMP_HALF)
            slopes[i] = (
                logistic(low)
                * logistic(-high)
                * -math.expm1(-2 * _RAMP_HALF)
                * _RAMP_SLOPE
                / (2 * _RAMP_HALF)
            )
            gradient[i] = _RAMP_SLOPE * (logistic(-low) - logistic(high))
        else:  # the normal distribution function, since the logistic would give long tails
            values[i] = math.erfc(-x / math.sqrt(2)) / 2
            slopes[i], gradient[i] = math.exp(-x * x / 2) / math.sqrt(2 * math.pi), -x
    return values, slopes, np.log(slopes).sum(), gradient


@kernel
def pull_back(model: Model, values: Floats, slopes: Floats, by_value: Floats, gradient: Floats) -> None:
    """Add a gradient in the parameters to one in the free coordinates."""
    gradient += by_value * slopes
    if model.published:
        for gene in np.flatnonzero(model.shapes != PEAKING):
            at = gene * PUBLISHED_WIDTH
            _, by_strength, by_time = _mean_activity(values[at + STRENGTH], values[at + TIME])
            gradient[at + STRENGTH] -= gradient[at + HEIGHT] * by_strength
            gradient[at + TIME] -= gradient[at + HEIGHT] * by_time * slopes[at + TIME]


def unconstrain(model: Model, values: Floats) -> Floats:
    link = model.priors[:, 0]
    with np.errstate(all="ignore"):
        choices = [np.log(values), values + np.log(-np.expm1(-values)), ndtri(values)]
        ratio = np.expm1(2 * _RAMP_HALF * values) / -np.expm1(2 * _RAMP_HALF * (values - 1))
        choices.append((np.log(ratio) - _RAMP_HALF) / _RAMP_SLOPE)
    free = np.select([link == EXP, link == SOFTPLUS, link == UNIT, link == RAMP], choices, values)
    if model.published:
        reached = model.column(constrain(model, free)[0], HEIGHT)
        model.column(free, HEIGHT)[:] += np.log(model.column(values, HEIGHT) / reached)
    return free


@kernel
def log_prior(model: Model, values: Floats, gradient: Floats) -> float:
    """Up to a constant. Its gradient in the parameters is added to `gradient`."""
    total = 0.0
    for i in range(len(values)):
        x, family, first, second = values[i], model.priors[i, 1], model.priors[i, 2], model.priors[i, 3]
        if family == NORMAL:
            z = (x - first) / second
            total -= z * z / 2
            gradient[i] -= z / second
        elif family == LOG_NORMAL:
            z = (math.log(x) - first) / second
            total -= z * z / 2 + math.log(x)
            gradient[i] -= (z / second + 1) / x
        elif family == GAMMA:
            total += (first - 1) * math.log(x) - second * x
            gradient[i] += (first - 1) / x - second
    if model.published:  # mu0 ~ Gamma(h / 2, rate 1 / 2)
        shape = values[-1] / 2
        digamma = (math.lgamma(shape * 1.0001) - math.lgamma(shape * 0.9999)) / (shape * 0.0002)
        for i in range(HEIGHT, len(model.shapes) * PUBLISHED_WIDTH, PUBLISHED_WIDTH):
            total += (
                shape * math.log(values[i] / 2) - math.log(values[i]) - values[i] / 2 - math.lgamma(shape)
            )
            gradient[i] += (shape - 1) / values[i] - 0.5
            gradient[-1] += (math.log(values[i] / 2) - digamma) / 2
    return total


def log_time_prior(model: Model, times: Floats) -> Floats:
    """A cell's time is uniform by default, and N(0.5, 1) on [0, 1] as published. Up to a constant."""
    return -((times - 0.5) ** 2) / 2 if model.published else np.zeros_like(times)
