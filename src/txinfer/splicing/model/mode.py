"""The most probable usage and coverage for a set of transcripts, with the reads' origins summed out."""

import math
from typing import NamedTuple

import numpy as np

from txinfer.core.arrays import Flags, Floats
from txinfer.core.kernels import inner_kernel, kernel
from txinfer.splicing.model.profiles import holders, mix, normalise, read_profiles, total_weight

# The Gamma shape of coverage is left loose, so that structure rests on how introns covary across
# samples, and not on a bias along the gene or on two events happening to have the same ratio.
EVENNESS = 2.0
LEAST_PSEUDOCOUNT = 0.2


class Priors(NamedTuple):
    eta: float
    """Gamma shape of a transcript's deviation from the shared coverage."""
    concentration: float
    """Dirichlet precision of the samples' usage around the cohort's."""


class Mode(NamedTuple):
    usage: Floats
    """[K, N]"""
    typical: Floats
    """[K]: the cohort's usage."""
    coverage: Floats
    """[V]"""
    deviation: Floats
    """[K, V]"""


@kernel
def inherit(parent: Mode, held: Flags) -> Mode:
    """A starting point for the transcripts `held`, each taken from the parent's most similar one."""
    introns, samples = held.shape[1], parent.usage.shape[1]
    transcripts = 0
    while transcripts < len(held) and held[transcripts].any():
        transcripts += 1
    nearest = np.zeros(transcripts, dtype=np.int64)
    distance = np.full(transcripts, introns + 1)
    for k in range(transcripts):
        for j in range(len(parent.typical)):
            differences = 0
            for v in range(introns):
                differences += held[k, v] != (parent.deviation[j, v] > 0)
            if differences < distance[k]:
                nearest[k], distance[k] = j, differences
    usage, deviation = np.empty((transcripts, samples)), np.zeros((transcripts, introns))
    coverage = np.ones(introns)
    for k in range(transcripts):
        share = 1.0 if distance[k] == 0 else 0.4
        for i in range(samples):
            usage[k, i] = share * (parent.usage[nearest[k], i] + 0.02)
        for v in range(introns):
            if held[k, v]:
                old = parent.deviation[nearest[k], v]
                deviation[k, v] = old if old > 0 else 1.0
                coverage[v] = parent.coverage[v]
    normalise(usage)
    mode = Mode(usage, np.empty(transcripts), coverage, deviation)
    _update_typical(mode)
    return mode


@kernel
def improve(counts: Floats, mode: Mode, priors: Priors, steps: int) -> None:
    """Each step is one of EM on everything, then one of Newton on usage, for which EM alone is slow."""
    for _ in range(steps):
        _em_step(counts, mode, priors)
        if len(mode.typical) > 1:
            _newton_step(counts, mode, priors)
            _update_typical(mode)


@inner_kernel
def pseudocount(mode: Mode, priors: Priors, k: int) -> float:
    return float(priors.concentration * mode.typical[k] + LEAST_PSEUDOCOUNT)


@kernel
def usage_curvature(counts: Floats, mode: Mode, priors: Priors) -> tuple[Floats, Floats]:
    """Per sample, with pseudocounts: the lower triangle [K, K, N] of the information about log usage,
    and the reads [K, N] that each transcript is expected to have made."""
    transcripts, samples = mode.usage.shape
    usage = mode.usage
    profiles = read_profiles(mode.coverage, mode.deviation)
    curvature, reads = np.zeros((transcripts, transcripts, samples)), np.zeros((transcripts, samples))
    expected, weight = np.empty(samples), np.empty(samples)
    for v in range(len(counts)):
        if holders(profiles, v):
            mix(profiles, usage, v, expected)
            for i in range(samples):
                weight[i] = counts[v, i] / (expected[i] * expected[i])
            for k in range(transcripts):
                for j in range(k + 1):
                    both = profiles[k, v] * profiles[j, v]
                    if both > 0:
                        for i in range(samples):
                            curvature[k, j, i] += both * weight[i]
    for k in range(transcripts):
        for j in range(k + 1):
            for i in range(samples):
                curvature[k, j, i] *= usage[k, i] * usage[j, i]
            for i in range(samples):
                reads[k, i] += curvature[k, j, i]
            if j < k:
                for i in range(samples):
                    reads[j, i] += curvature[k, j, i]
    for k in range(transcripts):
        prior = pseudocount(mode, priors, k)
        for i in range(samples):
            curvature[k, k, i] += prior
            reads[k, i] += prior
    return curvature, reads


@kernel
def factorise(matrices: Floats) -> None:
    """Cholesky factors of many small matrices [K, K, N], in place."""
    size, _, samples = matrices.shape
    for k in range(size):
        for j in range(k + 1):
            for m in range(j):
                for i in range(samples):
                    matrices[k, j, i] -= matrices[k, m, i] * matrices[j, m, i]
            if j < k:
                for i in range(samples):
                    matrices[k, j, i] /= matrices[j, j, i]
        for i in range(samples):
            matrices[k, k, i] = math.sqrt(matrices[k, k, i])


@kernel
def solve(factors: Floats, vectors: Floats) -> None:
    """Solve the factorised systems for `vectors` [K, N], in place."""
    size, samples = vectors.shape
    for k in range(size):
        for j in range(k):
            for i in range(samples):
                vectors[k, i] -= factors[k, j, i] * vectors[j, i]
        for i in range(samples):
            vectors[k, i] /= factors[k, k, i]
    for k in range(size - 1, -1, -1):
        for j in range(k + 1, size):
            for i in range(samples):
                vectors[k, i] -= factors[j, k, i] * vectors[j, i]
        for i in range(samples):
            vectors[k, i] /= factors[k, k, i]


@kernel
def _newton_step(counts: Floats, mode: Mode, priors: Priors) -> None:
    usage = mode.usage
    transcripts, samples = usage.shape
    curvature, step = usage_curvature(counts, mode, priors)
    total = np.zeros(samples)
    for k in range(transcripts):
        for i in range(samples):
            total[i] += step[k, i]
    for k in range(transcripts):
        for i in range(samples):
            step[k, i] -= total[i] * usage[k, i]
            curvature[k, k, i] += max(-step[k, i], 0.0)  # slows a share that is heading for zero
    factorise(curvature)
    solve(curvature, step)
    for k in range(transcripts):
        for i in range(samples):
            usage[k, i] *= max(1.0 + step[k, i], 0.1)
    normalise(usage)


@kernel
def _em_step(counts: Floats, mode: Mode, priors: Priors) -> None:
    usage = mode.usage
    transcripts, samples = usage.shape
    profiles = read_profiles(mode.coverage, mode.deviation)
    growth, intron_reads = np.zeros(usage.shape), np.zeros(profiles.shape)
    ratio = np.empty(samples)
    for v in range(len(counts)):
        if holders(profiles, v):
            mix(profiles, usage, v, ratio)
            for i in range(samples):
                ratio[i] = counts[v, i] / ratio[i]
            for k in range(transcripts):
                share, total = profiles[k, v], 0.0
                if share > 0:
                    for i in range(samples):
                        growth[k, i] += share * ratio[i]
                        total += usage[k, i] * ratio[i]
                    intron_reads[k, v] = share * total
    for k in range(transcripts):
        prior = pseudocount(mode, priors, k)
        for i in range(samples):
            usage[k, i] = usage[k, i] * growth[k, i] + prior
    normalise(usage)
    _update_weights(intron_reads, mode, priors)


@kernel
def _update_weights(reads: Floats, mode: Mode, priors: Priors) -> None:
    coverage, deviation, eta = mode.coverage, mode.deviation, priors.eta
    transcripts, introns = deviation.shape
    depth = np.empty(transcripts)
    for k in range(transcripts):
        depth[k] = reads[k].sum() / total_weight(coverage, deviation, k)
    scale = weight = 0.0
    for v in range(introns):
        count = holders(deviation, v)
        if count == 0:
            continue
        observed = expected = EVENNESS
        for k in range(transcripts):
            observed += reads[k, v]
            expected += depth[k] * deviation[k, v]
        shared = observed / expected
        products = 0.0
        for k in range(transcripts):
            if deviation[k, v] > 0:
                deviation[k, v] = shared * (eta + reads[k, v]) / (eta + depth[k] * shared)
                products += deviation[k, v]
        # The data fix the products; the priors alone say how each splits into coverage and deviation.
        slope = eta * count - EVENNESS
        coverage[v] = (math.sqrt(slope * slope + 4 * EVENNESS * eta * products) - slope) / (2 * EVENNESS)
        for k in range(transcripts):
            deviation[k, v] /= coverage[v]
        scale += coverage[v]
        weight += 1
    for v in range(introns):
        coverage[v] = coverage[v] * weight / scale if holders(deviation, v) else 1.0
    for k in range(transcripts):
        total, count = 0.0, 0
        for v in range(introns):
            total += deviation[k, v]
            count += deviation[k, v] > 0
        for v in range(introns):
            deviation[k, v] *= count / total


@inner_kernel
def _update_typical(mode: Mode) -> None:
    for k in range(len(mode.typical)):
        mode.typical[k] = mode.usage[k].sum() / mode.usage.shape[1]
