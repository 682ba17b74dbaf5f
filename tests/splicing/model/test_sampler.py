"""The sampler against references that share no code with it."""

import itertools
from collections import Counter
from math import exp, factorial, lgamma, log, prod

import numpy as np
import pytest

from txinfer.core.convergence import convergence
from txinfer.splicing.model import metropolis
from txinfer.splicing.model.chain import Chain
from txinfer.splicing.model.gibbs import draw_intron_set, draw_origins
from txinfer.splicing.model.state import State, Target

# Three introns, of which the first two overlap; two samples; two transcripts.
FOLLOWING = np.array([2, 2, 3])
SETS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [0, 1, 1]], dtype=bool)
COUNTS = np.array([[3, 0], [1, 2], [1, 1]])
BACKGROUND = np.array([0.03, 0.05, 0.02])
LOG_ODDS = np.array([[1.0, 0.0, 0.0], [0.0, 0.5, -0.5]])
R, S = 2.0, 1.5


def log_beta(values):
    return sum(map(lgamma, values)) - lgamma(sum(values))


def set_prior(k, held):
    return exp(log_beta([R + held.sum(), S + 3 - held.sum()]) + LOG_ODDS[k] @ held)


def run_chain(eta, shared_coverage, learn_alpha, alpha=1.0, sweeps=60_000):
    target = Target(COUNTS, BACKGROUND, FOLLOWING, LOG_ODDS, eta, R, S, shared_coverage, learn_alpha)
    state = State(np.full((2, 2), 0.5), np.full(2, alpha), np.ones(3), SETS[3:] * 1.0, np.array([10.0]))
    chain = Chain(np.random.default_rng(1), target, state)
    chain.warm_up(200)
    kept = []
    for _ in range(sweeps // 6):
        chain._run(6, 1, np.zeros((2, 2, 3)), tune=False)
        kept.append(
            [*(state.deviation > 0).ravel(), *state.usage[0], *np.log([state.alpha.sum(), *state.coverage])]
        )
    return np.array(kept)


@pytest.mark.parametrize(("eta", "alpha"), [(0.01, 1.0), (1.5, 0.6)])
def test_bseej_posterior_matches_exact_enumeration(eta, alpha):
    """Sum over every pair of sets and every origin of every read, with theta and beta integrated."""
    splits = [[z for z in itertools.product(range(n + 1), repeat=3) if sum(z) == n] for n in COUNTS.ravel()]
    exact, usage = np.zeros((5, 5)), np.zeros(2)
    for origins in itertools.product(*splits):
        z = np.array(origins).reshape(3, 2, 3)  # intron, sample, source (the last is the background)
        by_sample, by_intron = z[..., :2].sum(axis=0), z[..., :2].sum(axis=1).T
        weight = prod(BACKGROUND ** z[..., 2].sum(axis=1)) * (1 - BACKGROUND.sum()) ** by_sample.sum()
        weight *= exp(sum(log_beta(alpha + n) for n in by_sample)) / prod(map(factorial, z.ravel()))
        each = [
            [
                0
                if n[~held].any()
                else set_prior(k, held) * exp(log_beta(eta + n[held]) - log_beta([eta] * held.sum()))
                for held in SETS
            ]
            for k, n in enumerate(by_intron)
        ]
        joint = weight * np.outer(*each)
        exact += joint
        usage += joint.sum() * (alpha + by_sample[:, 0]) / (2 * alpha + by_sample.sum(axis=1))

    draws = run_chain(eta, False, False, alpha, sweeps=1_000_000)
    seen = Counter(map(tuple, draws[:, :6].astype(bool)))
    sampled = np.array([[seen[(*first, *second)] for second in SETS] for first in SETS]) / len(draws)
    assert sampled.sum() == pytest.approx(1)
    assert np.abs(sampled - exact / exact.sum()).max() < 0.012
    assert draws[:, 6:8].mean(axis=0) == pytest.approx(usage / exact.sum(), abs=0.01)


def test_full_model_matches_importance_sampling_from_its_prior():
    rng, size, eta = np.random.default_rng(0), 1_000_000, 3.0
    held = []
    for k in range(2):
        chances = np.array([set_prior(k, each) for each in SETS])
        held.append(SETS[rng.choice(5, size, p=chances / chances.sum())])
    held = np.stack(held, axis=1)
    (median, spread), (even_median, even_spread) = metropolis.PRECISION_PRIOR, metropolis.EVENNESS_PRIOR
    alpha = rng.dirichlet([1, 1], size) * rng.lognormal(log(median), spread, (size, 1))
    evenness = rng.lognormal(log(even_median), even_spread, (size, 1))
    coverage = rng.gamma(evenness, 1 / evenness, (size, 3)) + 1e-100
    beta = held * coverage[:, None] * rng.gamma(eta, size=(size, 2, 3))
    beta /= beta.sum(axis=2, keepdims=True)
    theta = rng.beta(alpha[:, :1], alpha[:, 1:], (size, 2))
    mixed = beta[:, 0, :, None] * theta[:, None] + beta[:, 1, :, None] * (1 - theta[:, None])
    weights = (((1 - BACKGROUND.sum()) * mixed + BACKGROUND[:, None]) ** COUNTS).prod(axis=(1, 2))
    weights *= alpha.min(axis=1) >= metropolis.LEAST_ALPHA
    values = np.column_stack([held.reshape(size, 6), theta, np.log(alpha.sum(axis=1)), np.log(coverage)])
    mean = np.average(values, axis=0, weights=weights)
    spreads = np.sqrt(np.average((values - mean) ** 2, axis=0, weights=weights))

    draws = run_chain(eta, True, True, sweeps=240_000)
    assert np.abs((draws.mean(axis=0) - mean) / spreads).max() < 0.04
    assert draws.std(axis=0) == pytest.approx(spreads, rel=0.06)


@pytest.mark.parametrize("seed", range(6))
def test_intron_sets_are_drawn_exactly(seed):
    rng = np.random.default_rng(seed)
    starts = np.sort(rng.integers(0, 30, 6))
    ends = starts + rng.integers(1, 12, 6)
    log_weights = rng.normal(size=6)
    log_weights[rng.choice(6, 2, replace=False)] = [np.inf if seed % 2 else 0, -np.inf]
    exact = {}
    for held in map(np.array, itertools.product([False, True], repeat=6)):
        if held.any() and (starts[held][1:] >= ends[held][:-1]).all() and held[log_weights == np.inf].all():
            size = held.sum()
            exact[tuple(held)] = exp(
                log_weights[held & (log_weights < np.inf)].sum() + log_beta([R + size, S + 6 - size])
            )
    following = np.searchsorted(starts, ends)
    seen = Counter(tuple(draw_intron_set(rng, log_weights, following, R, S)) for _ in range(10_000))
    assert seen.keys() <= {held for held, weight in exact.items() if weight}
    assert (
        max(abs(seen[held] / 10_000 - weight / sum(exact.values())) for held, weight in exact.items()) < 0.02
    )


def test_origins_of_many_reads_are_binomial():
    target = Target(
        np.full((1, 20_000), 5000), np.zeros(1), np.array([1]), np.zeros((2, 1)), 1.0, R, S, False, False
    )
    usage = np.repeat([[0.3], [0.7]], 20_000, axis=1)
    reads, _ = draw_origins(np.random.default_rng(0), target, State(usage, *map(np.ones, (2, 1, (2, 1), 1))))
    assert (reads.sum(axis=0) == 5000).all()
    assert reads[0].mean() == pytest.approx(1500, abs=1)
    assert reads[0].var() == pytest.approx(1050, rel=0.04)


def test_diagnostics_on_chains_of_known_behaviour():
    draws = np.random.default_rng(0).normal(size=(2, 20_000, 3))
    for step in range(1, 20_000):
        draws[:, step, 1] += 0.8 * draws[:, step - 1, 1]
    draws[0, :, 2] += 2
    r_hat, ess = convergence(draws)
    assert ess[:2] == pytest.approx([40_000, 40_000 * 0.2 / 1.8], rel=0.12)
    assert (r_hat[:2] < 1.01).all()
    assert r_hat[2] > 1.3
