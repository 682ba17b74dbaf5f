"""The Gibbs sweep: each read's origin, then each transcript's introns, their weights and the usage."""

import math

import numpy as np

from txinfer.core.arrays import Flags, Floats, Ints
from txinfer.core.kernels import inner_kernel, kernel
from txinfer.splicing.model.profiles import normalise, read_profiles, total_weight
from txinfer.splicing.model.state import State, Target

# Gamma draws of a small shape underflow, and a weight of 0 would mean "not held".
TINY = 1e-300
_SMALLEST_SCALE = 1e-250


@kernel
def draw_origins(rng: np.random.Generator, target: Target, state: State) -> tuple[Floats, Floats]:
    """BSEEJ's z, as one multinomial for each sample and intron. Returns its totals [K, N] and [K, V]."""
    transcripts, samples = state.usage.shape
    profiles = read_profiles(state.coverage, state.deviation)
    by_sample, by_intron = np.zeros(state.usage.shape), np.zeros(profiles.shape)
    from_transcripts = 1 - target.background.sum()
    sources, beyond = np.empty(transcripts, dtype=np.int64), np.empty(transcripts + 1)
    for v in range(len(target.counts)):
        count = 0
        for k in range(transcripts):
            if state.deviation[k, v] > 0:
                sources[count] = k
                count += 1
        for i in range(samples if count else 0):
            left = target.counts[v, i]
            beyond[count] = target.background[v] / from_transcripts
            for at in range(count - 1, -1, -1):
                beyond[at] = beyond[at + 1] + state.usage[sources[at], i] * profiles[sources[at], v]
            for at in range(count):
                if left == 0:
                    break
                passed_on = rng.binomial(left, beyond[at + 1] / beyond[at]) if beyond[at + 1] > 0 else 0
                by_sample[sources[at], i] += left - passed_on
                by_intron[sources[at], v] += left - passed_on
                left = passed_on
    return by_sample, by_intron


@kernel
def draw_usage(rng: np.random.Generator, state: State, reads: Floats) -> None:
    for k in range(len(reads)):
        for i in range(reads.shape[1]):
            state.usage[k, i] = _gamma(rng, state.alpha[k] + reads[k, i], 1.0)
    normalise(state.usage)


@kernel
def draw_transcripts(rng: np.random.Generator, target: Target, state: State, reads: Floats) -> None:
    """BSEEJ's b and beta, given the reads [K, V].

    A Gamma-distributed depth for each transcript takes the normalising sum out of the likelihood, so
    that the introns are tied together only by their conflicts and by the size of the set.
    """
    coverage, deviation, eta = state.coverage, state.deviation, target.eta
    transcripts, introns = deviation.shape
    depth, log_weights = np.zeros(transcripts), np.empty(introns)
    for k in range(transcripts):
        _redraw_scale(rng, deviation[k], eta)
        if reads[k].sum() > 0:
            depth[k] = _gamma(rng, reads[k].sum(), total_weight(coverage, deviation, k))
        for v in range(introns):
            no_read = -eta * math.log1p(depth[k] * coverage[v] / eta)
            log_weights[v] = math.inf if reads[k, v] > 0 else target.log_odds[k, v] + no_read
        held = draw_intron_set(rng, log_weights, target.following, target.r, target.s)
        for v in range(introns):
            deviation[k, v] = _gamma(rng, eta + reads[k, v], eta + depth[k] * coverage[v]) if held[v] else 0.0
    if target.shared_coverage:
        for v in range(introns):
            shape = rate = state.evenness[0]
            for k in range(transcripts):
                shape += reads[k, v]
                rate += depth[k] * deviation[k, v]
            coverage[v] = _gamma(rng, shape, rate)
        _redraw_scale(rng, coverage, state.evenness[0])


@kernel
def draw_intron_set(
    rng: np.random.Generator, log_weights: Floats, following: Ints, r: float, s: float
) -> Flags:
    """An exact draw of a non-empty, conflict-free set of introns.

    A set of m weighs the product of its introns' weights times B(r + m, s + V - m); introns of infinite
    weight are always in it. Conflicts form an interval graph, so sums over sets follow from one pass.
    """
    introns = len(log_weights)
    held = np.zeros(introns, dtype=np.bool_)
    free = np.empty(introns, dtype=np.int64)
    forced = count = blocked_until = next_forced = 0
    for v in range(introns):
        while next_forced < introns and (next_forced <= v or log_weights[next_forced] < math.inf):
            next_forced += 1
        if log_weights[v] == math.inf:
            held[v], blocked_until = True, following[v]
            forced += 1
        elif log_weights[v] > -math.inf and v >= blocked_until and following[v] <= next_forced:
            free[count] = v
            count += 1
    after = np.empty(count, dtype=np.int64)
    log_sums = np.full((count + 1, count + 1), -math.inf)  # [first free intron allowed, free introns taken]
    log_sums[:, 0] = 0.0
    for at in range(count - 1, -1, -1):
        after[at] = at + 1
        while after[at] < count and free[after[at]] < following[free[at]]:
            after[at] += 1
        for size in range(1, count - at + 1):
            taken = log_weights[free[at]] + log_sums[after[at], size - 1]
            log_sums[at, size] = np.logaddexp(log_sums[at + 1, size], taken)
    wanted, highest = 0, -math.inf
    for size in range(0 if forced else 1, count + 1):
        prior = math.lgamma(r + forced + size) + math.lgamma(s + introns - forced - size)
        gumbel = log_sums[0, size] + prior - math.log(rng.standard_exponential())
        if gumbel > highest:
            wanted, highest = size, gumbel
    at = 0
    while wanted:
        if rng.random() < math.exp(log_sums[at + 1, wanted] - log_sums[at, wanted]):
            at += 1
        else:
            held[free[at]] = True
            at, wanted = after[at], wanted - 1
    return held


@kernel
def _gamma(rng: np.random.Generator, shape: float, rate: float) -> float:
    return max(rng.standard_gamma(shape) / rate, TINY)


@inner_kernel
def _redraw_scale(rng: np.random.Generator, weights: Floats, shape: float) -> None:
    """The likelihood sees only ratios of these Gamma weights, so their sum follows its prior."""
    count = 0
    for weight in weights:
        count += weight > 0
    total, scale = weights.sum(), max(_gamma(rng, shape * count, shape), _SMALLEST_SCALE)
    for v in range(len(weights)):
        if weights[v] > 0:
            weights[v] = max(weights[v] / total * scale, TINY)
