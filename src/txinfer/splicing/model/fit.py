"""One gene's transcripts and usage, averaged over the structures that the data allow."""

import hashlib
from dataclasses import dataclass

import numpy as np

from txinfer.core.arrays import Flags, Floats, Ints
from txinfer.splicing.gene import Gene
from txinfer.splicing.model.profiles import read_profiles
from txinfer.splicing.model.sampling import Posterior, sample_posterior
from txinfer.splicing.model.search import Found, search
from txinfer.splicing.settings import ModelSettings

INTERVAL = (0.025, 0.975)

_MOST_RIVALS_SAMPLED = 3
_LEAST_RIVAL_WEIGHT = 0.03


@dataclass(frozen=True)
class GeneFit:
    """Transcripts are ordered by their mean usage, highest first."""

    held: Flags
    """[K, V]"""
    intron_probability: Floats
    """[K, V]: that the transcript holds the intron."""
    chain_probability: Floats
    """[K]: that a transcript has exactly these introns."""
    phase_probability: Floats
    """[K]: the same, among the structures that only arrange the same introns differently."""
    profiles: Floats
    """[K, V]: the share of a transcript's reads on each intron."""
    usage: Floats
    """[K, N]: posterior mean of the share of the transcripts' reads."""
    lower: Floats
    upper: Floats
    scale_error: Floats
    """[K]: the relative error of a difference in usage that all samples share."""
    r_hat: Floats
    """[K], as is `ess`. NaN where there is nothing to converge."""
    ess: Floats
    converged: bool
    sweeps: int
    excess_variance: float


def fit_gene(gene: Gene, settings: ModelSettings) -> GeneFit:
    """The result depends on the gene and the settings alone, so not on threads or shards."""
    if len(gene.starts) == 1:
        return _single_intron(len(gene.samples))
    place = f"{gene.chrom}:{gene.starts[0]}".encode()
    rng = np.random.default_rng([settings.seed, int.from_bytes(hashlib.sha256(place).digest()[:8])])
    found = search(gene, settings.k, rng)
    best = found.candidates[0].mode
    posterior = sample_posterior(gene, found, best, settings, rng)

    weights = found.weights
    held = _reported_introns(best.deviation > 0, posterior)
    structures = [held, *(candidate.mode.deviation > 0 for candidate in found.candidates[1:])]
    usage = _pooled_usage(gene, found, structures, weights, posterior, settings, rng)

    memberships = [posterior.holding, *(_matched(held, other) for other in structures[1:])]
    exists = np.array([(held[:, None] == other).all(axis=2).any(axis=1) for other in structures])
    same_introns = np.array([np.array_equal(other.any(axis=0), held.any(axis=0)) for other in structures])
    lower, upper = np.quantile(usage, INTERVAL, axis=0)
    mean = usage.mean(axis=0)
    order = np.argsort(-mean.mean(axis=1), kind="stable")
    sampled = np.where(len(held) > 1, 1.0, np.nan)
    return GeneFit(
        held=held[order],
        intron_probability=np.tensordot(weights, memberships, axes=1)[order],
        chain_probability=(weights @ exists * np.where(held, posterior.holding, 1).min(axis=1))[order],
        phase_probability=np.average(exists[same_introns], axis=0, weights=weights[same_introns])[order],
        profiles=read_profiles(best.coverage, np.where(best.deviation > 0, best.deviation, 1.0) * held)[
            order
        ],
        usage=mean[order],
        lower=np.minimum(lower, mean)[order],
        upper=np.maximum(upper, mean)[order],
        scale_error=_scale_error(usage, mean)[order],
        r_hat=(posterior.r_hat * sampled)[order],
        ess=(posterior.ess * sampled)[order],
        converged=posterior.converged,
        sweeps=posterior.sweeps,
        excess_variance=found.excess_variance,
    )


def _scale_error(draws: Floats, mean: Floats) -> Floats:
    """How far the draws stretch all samples' usage about its mean, beyond what their own scatter explains."""
    pattern = mean - mean.mean(axis=1, keepdims=True)
    size = (pattern**2).sum(axis=1) + 1e-12
    stretch = np.einsum("dkn,kn->dk", draws - mean, pattern) / size
    rest = draws - draws.mean(axis=2, keepdims=True) - (1 + stretch[:, :, None]) * pattern
    scatter = (rest.var(axis=0) * pattern**2).sum(axis=1) / size**2
    return np.sqrt(np.clip(stretch.var(axis=0) - scatter, 0, 1))


def _single_intron(samples: int) -> GeneFit:
    one, usage, missing = np.ones((1, 1)), np.ones((1, samples)), np.full(1, np.nan)
    return GeneFit(
        one > 0, one, one[0], one[0], one, usage, usage, usage, 0 * one[0], missing, missing, True, 0, 0.0
    )


def _reported_introns(start: Flags, posterior: Posterior) -> Flags:
    """The search's introns, as amended by the chains.

    Each is held in over half of the sweeps, so no two of them can conflict. If the amendment would
    leave a transcript empty or make two alike, the search's introns stand.
    """
    held = (posterior.holding > 0.5) & (start | (posterior.emitting > 0.5))
    distinct = held.any(axis=1).all() and len(np.unique(held, axis=0)) == len(held)
    return held if distinct else start


def _counterparts(held: Flags, other: Flags) -> Ints:
    """For each transcript of `other`, the reported one that it stands for.

    The most alike are paired first, and any left over join their nearest. Ties go to the transcripts
    that begin alike, so that a rephasing is counted against the same introns every time.
    """
    differences = other[:, None] != held
    distance = differences @ (1 + np.linspace(1e-3, 0, held.shape[1]))
    counterparts = distance.argmin(axis=1)
    for _ in range(min(distance.shape)):
        row, column = np.unravel_index(distance.argmin(), distance.shape)
        counterparts[row] = column
        distance[row], distance[:, column] = np.inf, np.inf
    return counterparts


def _matched(held: Flags, other: Flags) -> Floats:
    """[K, V]: the introns of each reported transcript's closest counterpart in `other`, if it has one."""
    stands_for = _counterparts(held, other) == np.arange(len(held))[:, None]
    distance = np.where(stands_for, (held[:, None] != other).sum(axis=2), np.inf)
    return (other[distance.argmin(axis=1)] & stands_for.any(axis=1, keepdims=True)).astype(np.float64)


def _pooled_usage(
    gene: Gene,
    found: Found,
    structures: list[Flags],
    weights: Floats,
    posterior: Posterior,
    settings: ModelSettings,
    rng: np.random.Generator,
) -> Floats:
    """[draw, K, N]: the best structure's draws, with its likeliest rivals' mixed in by their weights.

    A transcript that a rival lacks gets no usage there, unless the rival has another in its place.
    """
    if len(structures[0]) == 1:
        return posterior.usage[:1]
    rivals = np.flatnonzero(weights[1:] >= _LEAST_RIVAL_WEIGHT)[:_MOST_RIVALS_SAMPLED] + 1
    pooled = [posterior.usage]
    for index in rivals:
        draws = sample_posterior(gene, found, found.candidates[index].mode, settings, rng, brief=True).usage
        stands_for = _counterparts(structures[0], structures[index]) == np.arange(len(structures[0]))[:, None]
        count = round(len(posterior.usage) * weights[index] / weights[0])
        pooled.append(
            stands_for.astype(np.float64) @ draws[np.linspace(0, len(draws) - 1, count).astype(int)]
        )
    return np.concatenate(pooled)
