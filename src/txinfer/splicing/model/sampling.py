"""The posterior around one set of transcripts: two chains, run until they agree or reach the limit."""

from dataclasses import dataclass

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.convergence import convergence
from txinfer.splicing.gene import Gene
from txinfer.splicing.model.chain import Chain
from txinfer.splicing.model.metropolis import EVENNESS_PRIOR
from txinfer.splicing.model.mode import LEAST_PSEUDOCOUNT, Mode
from txinfer.splicing.model.noise import whole_counts
from txinfer.splicing.model.profiles import trade
from txinfer.splicing.model.search import Found
from txinfer.splicing.model.state import State, Target
from txinfer.splicing.model.structure_prior import INNER_GAP_COST
from txinfer.splicing.settings import ModelSettings

HIGHEST_R_HAT = 1.1
LOWEST_ESS = 50

# Sampling goes on past the limits above until the intervals' ends are steady too.
_WANTED_MEDIAN_ESS = 200
_WARM_UP, _FIRST_BLOCK = 80, 200
_SWEEP_BUDGET = 20_000_000
_SWEEP_LIMITS = (1000, 20_000)
_START_SPREAD = 0.2


@dataclass(frozen=True)
class Posterior:
    usage: Floats
    """[draw, K, N]"""
    holding: Floats
    emitting: Floats
    sweeps: int
    """Of each chain, warm-up included."""
    r_hat: Floats
    """[K]: the worst over each transcript's usage in every sample and in the cohort."""
    ess: Floats

    @property
    def converged(self) -> bool:
        return bool((self.r_hat < HIGHEST_R_HAT).all() and (self.ess > LOWEST_ESS).all())


def sample_posterior(
    gene: Gene,
    found: Found,
    mode: Mode,
    settings: ModelSettings,
    rng: np.random.Generator,
    brief: bool = False,
) -> Posterior:
    """A `brief` run, for a rival structure, is one chain and one block."""
    transcripts, samples = mode.usage.shape
    target = _target(gene, found, mode, settings)
    chains = [
        Chain(rng, target, _start(target, found, mode, settings, rng)) for _ in range(1 if brief else 2)
    ]
    most_sweeps = settings.max_iter or _affordable_sweeps(mode)
    warm_up = min(_WARM_UP, most_sweeps // 2)
    limit = most_sweeps - warm_up
    for chain in chains:
        chain.warm_up(warm_up)
    while True:
        block = min(max(_FIRST_BLOCK, chains[0].sweeps // 2), limit - chains[0].sweeps)
        for chain in chains:
            chain.sample(block)
        draws = np.stack([chain.draws for chain in chains])
        r_hat, ess = _diagnose(draws, skip=brief or transcripts == 1)
        posterior = Posterior(
            usage=np.broadcast_to(
                np.concatenate(draws), (draws.shape[0] * draws.shape[1], transcripts, samples)
            ),
            holding=np.mean([chain.holding for chain in chains], axis=0),
            emitting=np.mean([chain.emitting for chain in chains], axis=0),
            sweeps=warm_up + chains[0].sweeps,
            r_hat=r_hat.max(axis=1),
            ess=ess.min(axis=1),
        )
        if chains[0].sweeps == limit or (posterior.converged and np.median(ess) >= _WANTED_MEDIAN_ESS):
            return posterior


def _affordable_sweeps(mode: Mode) -> int:
    """Few samples leave more in doubt and need longer chains, but their sweeps are also cheap."""
    cost = (mode.usage.shape[1] + 8) * np.count_nonzero(mode.deviation)
    return int(np.clip(_SWEEP_BUDGET // cost, *_SWEEP_LIMITS))


def _diagnose(draws: Floats, skip: bool) -> tuple[Floats, Floats]:
    """[K, N + 1] each, from draws [chain, draw, K, N]."""
    transcripts = draws.shape[2]
    if skip:
        return np.ones((transcripts, 1)), np.full((transcripts, 1), np.inf)
    with_cohort = np.concatenate([draws, draws.mean(axis=3, keepdims=True)], axis=3)
    r_hat, ess = zip(*(convergence(with_cohort[:, :, k]) for k in range(transcripts)), strict=True)
    return np.array(r_hat), np.array(ess)


def _target(gene: Gene, found: Found, mode: Mode, settings: ModelSettings) -> Target:
    reads = found.counts.sum(axis=1)
    # With one transcript usage is 1 everywhere, and the totals say all that the samples do.
    counts = reads[:, None] if len(mode.usage) == 1 else found.counts
    held = mode.deviation > 0
    # The introns that tell transcripts apart are pinned, so that each keeps its identity along the chain.
    # For the others, BSEEJ's prior alone would riddle a rare transcript with gaps.
    telling = held.any(axis=0) & ~held.all(axis=0)
    firmness = np.where(telling, np.inf, INNER_GAP_COST if settings.eta is None else 0.0)
    return Target(
        counts=whole_counts(counts),
        background=np.where(held.any(axis=0), 0.0, reads / reads.sum()),
        following=np.searchsorted(gene.starts, gene.ends),
        log_odds=np.where(held, firmness, -firmness),
        eta=float(settings.eta or found.priors.eta),
        r=float(settings.r),
        s=float(settings.s),
        shared_coverage=settings.eta is None,
        learn_alpha=settings.alpha is None,
    )


def _start(
    target: Target, found: Found, mode: Mode, settings: ModelSettings, rng: np.random.Generator
) -> State:
    """The mode, pushed along its least certain directions so that chains that do not mix disagree."""
    usage = mode.usage[:, : target.counts.shape[1]].copy()
    typical, coverage, deviation = mode.typical.copy(), mode.coverage.copy(), mode.deviation.copy()
    trade(usage, typical, coverage, deviation, rng.lognormal(0, _START_SPREAD, len(typical)))
    if not target.shared_coverage:
        coverage, deviation = np.ones_like(coverage), deviation * coverage
    alpha = found.priors.concentration * typical + LEAST_PSEUDOCOUNT
    if settings.alpha is not None:
        alpha[:] = settings.alpha
    return State(usage, alpha, coverage, deviation, np.array([EVENNESS_PRIOR[0]]))
