"""One Markov chain: warm-up, which tunes the Metropolis steps, and then sampling with them fixed."""

import math
from typing import NamedTuple

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.kernels import kernel
from txinfer.splicing.model import gibbs, metropolis
from txinfer.splicing.model.profiles import read_profiles
from txinfer.splicing.model.state import State, Target

_MOST_DRAWS = 1000
_USAGE_STEPS = 3
_WANTED_ACCEPTANCE = 0.4


class Steps(NamedTuple):
    usage: Floats
    trades: Floats
    sizes: Floats
    """Of each trade, and then of the move towards the cohort's usage."""


class Chain:
    def __init__(self, rng: np.random.Generator, target: Target, state: State) -> None:
        self.rng, self.target, self.state = rng, target, state
        sizes = np.full(len(state.alpha), 0.15)
        self._steps = Steps(_usage_steps(target, state, state.usage), _trade_directions(state), sizes)
        self.draws: Floats = np.empty((0, *state.usage.shape))
        """[draw, K, N] of usage."""
        self._thinning = 1
        self._tallies = np.zeros((2, *state.deviation.shape))
        self.sweeps = 0

    def warm_up(self, sweeps: int) -> None:
        for block in (sweeps // 2, sweeps - sweeps // 2):
            if block:
                draws = self._run(block, 1, np.zeros_like(self._tallies), tune=True)
                usual = draws[block // 2 :].mean(axis=0)
                self._steps = self._steps._replace(usage=_usage_steps(self.target, self.state, usual))

    def sample(self, sweeps: int) -> None:
        """Add to `draws`, which are thinned as the chain grows so that their number stays bounded."""
        while (self.sweeps + sweeps) // self._thinning > _MOST_DRAWS:
            self.draws, self._thinning = self.draws[::2], 2 * self._thinning
        self.draws = np.concatenate(
            [self.draws, self._run(sweeps, self._thinning, self._tallies, tune=False)]
        )
        self.sweeps += sweeps

    @property
    def holding(self) -> Floats:
        """[K, V]: the share of sweeps in which each transcript held each intron."""
        return self._tallies[0] / self.sweeps

    @property
    def emitting(self) -> Floats:
        """[K, V]: the share of sweeps in which it also made a read there."""
        return self._tallies[1] / self.sweeps

    def _run(self, sweeps: int, thinning: int, tallies: Floats, tune: bool) -> Floats:
        draws = np.empty((-(-sweeps // thinning), *self.state.usage.shape))
        _sweep(self.rng, self.target, self.state, self._steps, tune, sweeps, thinning, draws, tallies)
        return draws


def _usage_steps(target: Target, state: State, usage: Floats) -> Floats:
    """[N, K, K]: steps that follow each sample's posterior near `usage` and keep its sum at 1."""
    transcripts = len(usage)
    usage = np.maximum(usage, 1e-9)
    profiles = read_profiles(state.coverage, state.deviation)
    shares = profiles.T @ usage + target.background[:, None] + 1e-30
    origins = usage.T[:, :, None] * profiles / shares.T[:, None, :]
    information = (origins * target.counts.T[:, None, :]) @ origins.transpose(0, 2, 1)
    relative = np.linalg.inv(np.linalg.cholesky(information + np.diag(state.alpha + 0.5))).transpose(0, 2, 1)
    steps = usage.T[:, :, None] * relative
    steps -= (usage / usage.sum(axis=0)).T[:, :, None] * steps.sum(axis=1, keepdims=True)
    return np.ascontiguousarray(steps * 2.0 / math.sqrt(max(transcripts - 1, 1)))


def _trade_directions(state: State) -> Floats:
    """[K - 1, K]: the principal changes of log abundance, down to any that leave the reads as they are."""
    typical = state.usage.mean(axis=1)
    shares = typical[:, None] * read_profiles(state.coverage, state.deviation)
    origins = shares / (shares.sum(axis=0) + 1e-30) - typical[:, None] * shares.any(axis=0)
    # Scaling every transcript alike does nothing; the constant makes that the last eigenvector.
    directions = np.linalg.eigh(origins @ origins.T + 1e6)[1][:, :-1]
    return np.ascontiguousarray(directions.T)


@kernel
def _sweep(
    rng: np.random.Generator,
    target: Target,
    state: State,
    steps: Steps,
    tune: bool,
    sweeps: int,
    thinning: int,
    draws: Floats,
    tallies: Floats,
) -> None:
    transcripts, samples = state.usage.shape
    for sweep in range(sweeps):
        by_sample, by_intron = gibbs.draw_origins(rng, target, state)
        gibbs.draw_transcripts(rng, target, state, by_intron)
        if target.shared_coverage:
            metropolis.step_coverage(rng, target, state)
        if transcripts > 1:
            if target.learn_alpha:
                metropolis.step_alpha(rng, state, by_sample)
            gibbs.draw_usage(rng, state, by_sample)
            _mix_usage(rng, target, state, steps, 2.0 / math.sqrt(sweep + 4) if tune else 0.0)
        for k in range(transcripts):
            for v in range(len(state.coverage)):
                tallies[0, k, v] += state.deviation[k, v] > 0
                tallies[1, k, v] += by_intron[k, v] > 0
            for i in range(samples):
                draws[sweep // thinning, k, i] = state.usage[k, i]


@kernel
def _mix_usage(rng: np.random.Generator, target: Target, state: State, steps: Steps, tuning: float) -> None:
    likelihoods = metropolis.log_likelihoods(target, state, state.usage)
    for _ in range(_USAGE_STEPS):
        metropolis.step_usage(rng, target, state, steps.usage, likelihoods)
    if target.learn_alpha:
        current = metropolis.log_joint(target, state)
        trades = len(steps.trades) if target.shared_coverage else 0
        for move in range(trades + 1):
            direction = steps.trades[move] if move < trades else np.empty(0)
            previous = current
            current = metropolis.step_together(rng, target, state, direction, steps.sizes[move], current)
            steps.sizes[move] *= math.exp(tuning * ((current != previous) - _WANTED_ACCEPTANCE))
