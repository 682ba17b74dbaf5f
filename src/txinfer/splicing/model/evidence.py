"""How well a set of transcripts explains a gene: its log posterior, by Laplace's approximation."""

import math
from typing import NamedTuple

import numpy as np

from txinfer.core.arrays import Flags, Floats, Ints
from txinfer.core.kernels import kernel
from txinfer.splicing.model.mode import (
    EVENNESS,
    Mode,
    Priors,
    factorise,
    improve,
    inherit,
    pseudocount,
    solve,
    usage_curvature,
)
from txinfer.splicing.model.profiles import holders, mix, read_profiles, trade
from txinfer.splicing.model.structure_prior import structure_cost

_STEPS_A_CHECK = 4
_MOST_CHECKS = 15
_SETTLED = 0.05
_USUAL_STEP, _PRIOR_STEPS = 0.15, 2


class Observations(NamedTuple):
    counts: Floats
    """[V, N]: effective reads."""
    background: Floats
    """[V]: log probability of an intron's counts if no transcript holds it."""
    overlaps: Flags
    """[V, V]"""
    backbone: Ints
    """The well-covered introns that no other well-covered one overlaps."""


@kernel
def screen(data: Observations, parent: Mode, priors: Priors, candidates: Flags, steps: int) -> Floats:
    """Rough scores of many structures [candidate, K, V], after a few steps from the parent's mode."""
    scores = np.empty(len(candidates))
    for index in range(len(candidates)):
        mode = inherit(parent, candidates[index])
        improve(data.counts, mode, priors, steps)
        scores[index] = log_evidence(data, mode, priors)
    return scores


@kernel
def settle(data: Observations, mode: Mode, priors: Priors) -> float:
    """Improve the mode in place until its score stops changing, and return the score."""
    score = -math.inf
    for _ in range(_MOST_CHECKS):
        improve(data.counts, mode, priors, _STEPS_A_CHECK)
        if len(mode.typical) > 1:
            _even_out(data.counts, mode, priors)
        previous, score = score, log_evidence(data, mode, priors)
        if abs(score - previous) < _SETTLED:
            break
    return score


@kernel
def log_evidence(data: Observations, mode: Mode, priors: Priors) -> float:
    score = _log_density(data.counts, mode, priors) - structure_cost(mode.deviation, data.overlaps)
    score -= _usage_volume(data.counts, mode, priors) + _coverage_volume(data.counts, mode, priors)
    score -= _roughness(mode.coverage, data.backbone)
    for v in range(len(data.background)):
        if not holders(mode.deviation, v):
            score += data.background[v]
    return score


@kernel
def _log_density(counts: Floats, mode: Mode, priors: Priors) -> float:
    """Poisson likelihood of the held introns at each sample's best depth, and the priors' shortfall."""
    transcripts, samples = mode.usage.shape
    profiles = read_profiles(mode.coverage, mode.deviation)
    expected, depth = np.empty(samples), np.zeros(samples)
    total = 0.0
    for v in range(len(counts)):
        if holders(profiles, v):
            mix(profiles, mode.usage, v, expected)
            for i in range(samples):
                if counts[v, i] > 0:
                    depth[i] += counts[v, i]
                    total += counts[v, i] * math.log(expected[i])
            total += EVENNESS * _below_peak(mode.coverage[v])
            for k in range(transcripts):
                if mode.deviation[k, v] > 0:
                    total += priors.eta * _below_peak(mode.deviation[k, v])
    for i in range(samples):
        if depth[i] > 0:
            total += depth[i] * (math.log(depth[i]) - 1)
    precision = 0.0
    for k in range(transcripts):
        precision += pseudocount(mode, priors, k)
    for k in range(transcripts):
        prior = pseudocount(mode, priors, k)
        for i in range(samples):
            total += prior * math.log(mode.usage[k, i] * precision / prior)
    return total


@kernel
def _roughness(coverage: Floats, backbone: Ints) -> float:
    """The cost of coverage as a random walk of unknown step along the gene.

    A drift is cheap, but one jump in level coverage is dear: it is the mark of a shorter transcript.
    """
    squares = _PRIOR_STEPS * _USUAL_STEP**2
    for at in range(1, len(backbone)):
        squares += math.log(coverage[backbone[at]] / coverage[backbone[at - 1]]) ** 2
    return 0.5 * (_PRIOR_STEPS + len(backbone)) * math.log(squares)


@kernel
def _below_peak(weight: float) -> float:
    """Log density of log(weight) under Gamma(a, a), below its peak, for each unit of a."""
    return math.log(weight) - weight + 1


@kernel
def _usage_volume(counts: Floats, mode: Mode, priors: Priors) -> float:
    """Log of the factor by which the data narrow the prior on usage."""
    transcripts, samples = mode.usage.shape
    curvature, reads = usage_curvature(counts, mode, priors)
    factorise(curvature)
    total = precision = 0.0
    for k in range(transcripts):
        prior = pseudocount(mode, priors, k)
        precision += prior
        total -= 0.5 * samples * math.log(prior)
    for i in range(samples):
        determinant, depth = 1.0, 0.0
        for k in range(transcripts):
            determinant *= curvature[k, k, i]
            depth += reads[k, i]
        total += math.log(determinant * math.sqrt(precision / depth))
    return total


@kernel
def _coverage_volume(counts: Floats, mode: Mode, priors: Priors) -> float:
    """The same for coverage and deviations, with each intron's reads split as in a typical sample."""
    profiles = read_profiles(mode.coverage, mode.deviation)
    total = 0.0
    for v in range(len(counts)):
        share = 0.0
        for k in range(len(profiles)):
            share += mode.typical[k] * profiles[k, v]
        if share > 0:
            reads, shared, narrowing = counts[v].sum(), 0.0, 1.0
            for k in range(len(profiles)):
                information = reads * mode.typical[k] * profiles[k, v] / share
                narrowing *= 1 + information / priors.eta
                shared += information * priors.eta / (information + priors.eta)
            total += 0.5 * math.log(narrowing * (1 + shared / EVENNESS))
    return total


@kernel
def _even_out(counts: Floats, mode: Mode, priors: Priors) -> None:
    """Trade abundance against coverage so that coverage is more even, if the data allow it."""
    transcripts = len(mode.typical)
    profiles = read_profiles(mode.coverage, mode.deviation)
    curvature, step = np.zeros((transcripts, transcripts, 1)), np.zeros((transcripts, 1))
    for v in range(len(counts)):
        share = 0.0
        for k in range(transcripts):
            share += mode.typical[k] * profiles[k, v]
        if share > 0:
            for k in range(transcripts):
                part = EVENNESS * mode.typical[k] * profiles[k, v] / share
                step[k, 0] += part * (mode.coverage[v] - 1)
                for j in range(k + 1):
                    curvature[k, j, 0] += part * mode.typical[j] * profiles[j, v] / share
    for k in range(transcripts):
        curvature[k, k, 0] += 0.5
    factorise(curvature)
    solve(curvature, step)
    current = _log_density(counts, mode, priors)
    factors = np.empty(transcripts)
    for length in (1.0, 0.25):
        for k in range(transcripts):
            factors[k] = math.exp(length * min(step[k, 0], 1.0))
        trial = Mode(mode.usage.copy(), mode.typical.copy(), mode.coverage.copy(), mode.deviation)
        trade(trial.usage, trial.typical, trial.coverage, mode.deviation, factors)
        if _log_density(counts, trial, priors) > current:
            trade(mode.usage, mode.typical, mode.coverage, mode.deviation, factors)
            return
