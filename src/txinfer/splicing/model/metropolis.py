"""Metropolis steps between Gibbs sweeps. They leave the same posterior in place and make it mix.

Most reads fall on introns that all transcripts share, and their sampled origins hold usage back.
Steps on usage therefore sum the origins out.
"""

import math

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.kernels import inner_kernel, kernel
from txinfer.splicing.model.gibbs import TINY
from txinfer.splicing.model.profiles import holders, mix, normalise, read_profiles, trade
from txinfer.splicing.model.state import State, Target

# Log-normal priors: (median, standard deviation of the log).
PRECISION_PRIOR = (8.0, 2.0)
EVENNESS_PRIOR = (10.0, 1.0)
LEAST_ALPHA = 0.02


@inner_kernel
def accept(rng: np.random.Generator, log_ratio: float) -> bool:
    return log_ratio > -rng.standard_exponential()


@kernel
def log_likelihoods(target: Target, state: State, usage: Floats) -> Floats:
    """Of each sample's counts, were its usage `usage`."""
    profiles = read_profiles(state.coverage, state.deviation)
    from_transcripts = 1 - target.background.sum()
    totals, expected = np.zeros(usage.shape[1]), np.empty(usage.shape[1])
    for v in range(len(target.counts)):
        if holders(state.deviation, v):
            mix(profiles, usage, v, expected)
            for i in range(len(totals)):
                if target.counts[v, i]:
                    share = from_transcripts * expected[i] + target.background[v]
                    totals[i] += target.counts[v, i] * math.log(share)
    return totals


@kernel
def step_usage(
    rng: np.random.Generator, target: Target, state: State, steps: Floats, current: Floats
) -> None:
    """A random walk for each sample, shaped by `steps` [N, K, K]. `current` holds their log likelihoods."""
    usage = state.usage
    transcripts, samples = usage.shape
    proposal = usage.copy()
    prior_ratio = np.zeros(samples)
    for i in range(samples):
        for j in range(transcripts):
            noise = rng.standard_normal()
            for k in range(transcripts):
                proposal[k, i] += steps[i, k, j] * noise
        for k in range(transcripts):
            if proposal[k, i] > 0:
                prior_ratio[i] += (state.alpha[k] - 1) * math.log(proposal[k, i] / usage[k, i])
            else:
                proposal[k, i], prior_ratio[i] = 1.0, -math.inf
    proposed = log_likelihoods(target, state, proposal)
    for i in range(samples):
        if accept(rng, proposed[i] - current[i] + prior_ratio[i]):
            current[i] = proposed[i]
            for k in range(transcripts):
                usage[k, i] = proposal[k, i]


@kernel
def step_together(
    rng: np.random.Generator, target: Target, state: State, direction: Floats, size: float, current: float
) -> float:
    """Move all samples at once, and return the new `log_joint`; `current` is the old.

    The transcripts' log abundances move along `direction`, traded against coverage. With an empty
    direction, the samples move towards or away from the cohort's usage while alpha follows.
    """
    transcripts, samples = state.usage.shape
    trial = State(
        state.usage.copy(), state.alpha.copy(), state.coverage.copy(), state.deviation, state.evenness
    )
    log_factor = size * rng.standard_normal()
    log_jacobian = 0.0
    if len(direction):
        factors = np.empty(transcripts)
        for k in range(transcripts):
            factors[k] = math.exp(log_factor * direction[k])
        trade(trial.usage, trial.alpha, trial.coverage, trial.deviation, factors)
    else:
        power = math.exp(log_factor)
        for k in range(transcripts):
            centre = state.alpha[k] / state.alpha.sum()
            for i in range(samples):
                trial.usage[k, i] = centre * (state.usage[k, i] / centre) ** power
            trial.alpha[k] /= power * power
        normalise(trial.usage)
        log_jacobian = samples * (transcripts - 1) * log_factor
    proposed = log_joint(target, trial)
    if not accept(rng, proposed - current + log_jacobian):
        return current
    for k in range(transcripts):
        state.alpha[k] = trial.alpha[k]
        for i in range(samples):
            state.usage[k, i] = trial.usage[k, i]
    for v in range(len(state.coverage)):
        state.coverage[v] = trial.coverage[v]
    return proposed


@kernel
def log_joint(target: Target, state: State) -> float:
    """The terms of the log posterior that `step_together` changes, as a density over logarithms."""
    transcripts, samples = state.usage.shape
    total = log_likelihoods(target, state, state.usage).sum() + _log_alpha_prior(state.alpha)
    total += samples * math.lgamma(state.alpha.sum())
    for k in range(transcripts):
        total -= samples * math.lgamma(state.alpha[k])
        for i in range(samples):
            total += state.alpha[k] * math.log(state.usage[k, i])
    for weight in state.coverage:
        total += state.evenness[0] * (math.log(weight) - weight)
    return float(total)


@kernel
def step_alpha(rng: np.random.Generator, state: State, reads: Floats) -> None:
    """Each alpha in turn, then all together, given the origins [K, N] and with usage summed out."""
    transcripts, samples = reads.shape
    current = _log_alpha_posterior(state.alpha, reads)
    for move in range(transcripts + 1):
        spread = 2.0 if move == transcripts else 2.0 / math.sqrt(0.5 + state.alpha[move])
        factor = math.exp(spread / math.sqrt(samples) * rng.standard_normal())
        trial = state.alpha.copy()
        for k in range(transcripts):
            if move == k or move == transcripts:  # noqa: SIM109
                trial[k] *= factor
        proposed = _log_alpha_posterior(trial, reads)
        if accept(rng, proposed - current):
            current = proposed
            for k in range(transcripts):
                state.alpha[k] = trial[k]


@kernel
def step_coverage(rng: np.random.Generator, target: Target, state: State) -> None:
    """Shift weight between coverage and deviations, which the data cannot see; then step the evenness."""
    coverage, deviation, evenness = state.coverage, state.deviation, state.evenness[0]
    below_peak = 0.0
    for v in range(len(coverage)):
        count = holders(deviation, v)
        shift = 2 * rng.standard_normal() / math.sqrt(evenness + target.eta * count)
        factor = math.exp(shift)
        log_ratio = evenness * (shift - coverage[v] * (factor - 1)) - target.eta * count * shift
        for k in range(len(deviation)):
            log_ratio -= target.eta * deviation[k, v] * (1 / factor - 1)
        if accept(rng, log_ratio):
            coverage[v] = max(coverage[v] * factor, TINY)
            for k in range(len(deviation)):
                deviation[k, v] /= factor
        below_peak += math.log(coverage[v]) - coverage[v]
    trial = evenness * math.exp(2 * rng.standard_normal() / math.sqrt(1 + len(coverage) / 2))
    log_ratio = (trial - evenness) * below_peak
    for value, sign in ((trial, 1), (evenness, -1)):
        normaliser = value * math.log(value) - math.lgamma(value)
        log_ratio += sign * (len(coverage) * normaliser + _log_normal(value, EVENNESS_PRIOR))
    if accept(rng, log_ratio):
        state.evenness[0] = trial


@kernel
def _log_alpha_posterior(alpha: Floats, reads: Floats) -> float:
    transcripts, samples = reads.shape
    precision = alpha.sum()
    total = _log_alpha_prior(alpha) + samples * math.lgamma(precision)
    for i in range(samples):
        depth = precision
        for k in range(transcripts):
            depth += reads[k, i]
            total += math.lgamma(alpha[k] + reads[k, i])
        total -= math.lgamma(depth)
    for k in range(transcripts):
        total -= samples * math.lgamma(alpha[k])
    return float(total)


@kernel
def _log_alpha_prior(alpha: Floats) -> float:
    """The cohort's usage is uniform, and the precision log-normal."""
    total = _log_normal(alpha.sum(), PRECISION_PRIOR)
    for value in alpha:
        total += math.log(value / alpha.sum()) if value >= LEAST_ALPHA else -math.inf
    return total


@inner_kernel
def _log_normal(value: float, prior: tuple[float, float]) -> float:
    return -0.5 * (math.log(value / prior[0]) / prior[1]) ** 2
