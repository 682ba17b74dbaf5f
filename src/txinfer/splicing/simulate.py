"""Genes with known transcripts and usage, for the demo, the tests and the benchmarks."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from txinfer.splicing.gene import Gene

Intron = tuple[int, int]
Chain = tuple[Intron, ...]


@dataclass(frozen=True)
class Scenario:
    """How genes are made. Spreads are standard deviations on the log scale."""

    samples: int = 40
    exons: tuple[int, int] = (8, 14)
    transcripts: tuple[int, int] = (2, 5)
    skip_chance: float = 0.25
    reads: float = 2000
    depth_spread: float = 0.5
    usage_concentration: float = 1.0
    intron_spread: float = 0.4
    """Uneven coverage that all transcripts and samples share."""
    transcript_spread: float = 0.15
    """Uneven coverage of each transcript's own."""
    dispersion: float | None = None
    """If given, samples scatter about their group's usage by about this dispersion, which varies by gene."""
    switch: float = 0.0
    """The share of usage that the second half of the samples moves from the top transcript to another."""
    sample_spread: float = 0.0
    """Variation of each junction's yield from sample to sample."""
    tilt_spread: float = 0.0
    """Variation between samples of the coverage ratio of the gene's two ends."""
    strays: int = 5
    stray_share: float = 0.02


@dataclass(frozen=True)
class Truth:
    exons: list[tuple[int, int]]
    chains: list[Chain]
    usage: NDArray[np.float64]
    """[sample, transcript]: shares of the transcripts' junction reads."""


def simulate_gene(
    rng: np.random.Generator, scenario: Scenario, name: str = "gene", chrom: str = "chr1", start: int = 1000
) -> tuple[Gene, Truth]:
    exons = _exons(rng, scenario, start)
    chains = _chains(rng, scenario, exons)
    real = sorted({intron for chain in chains for intron in chain})
    introns = sorted({*real, *_strays(rng, scenario.strays, exons)})
    held = np.array([[intron in chain for intron in introns] for chain in chains])

    profiles = held * rng.lognormal(0, scenario.intron_spread, len(introns))
    profiles *= rng.lognormal(0, scenario.transcript_spread, held.shape)
    profiles /= profiles.sum(axis=1, keepdims=True)
    usage = rng.dirichlet(np.full(len(chains), scenario.usage_concentration), scenario.samples)
    if scenario.dispersion is not None:
        usage = _grouped_usage(rng, scenario, usage[0])
    stray_rates = rng.exponential(size=len(introns)) * ~held.any(axis=0)
    shares = usage @ profiles + scenario.stray_share * stray_rates / max(stray_rates.sum(), 1e-9)
    shares *= rng.lognormal(0, scenario.sample_spread, shares.shape)
    shares *= np.exp(
        np.outer(rng.normal(0, scenario.tilt_spread, len(usage)), np.linspace(0, 1, len(introns)))
    )
    depths = rng.poisson(scenario.reads * rng.lognormal(0, scenario.depth_spread, len(usage)))
    counts = rng.multinomial(depths, shares / shares.sum(axis=1, keepdims=True)).astype(np.int32)

    seen, samples = counts.any(axis=0), np.flatnonzero(counts.any(axis=1))
    starts, ends = np.array(introns, dtype=np.int64)[seen].T
    annotated = np.zeros(len(starts), dtype=np.bool_)
    gene = Gene(name, name, chrom, "+", starts, ends, annotated, samples, counts[samples][:, seen])
    return gene, Truth(exons, chains, usage)


def _grouped_usage(
    rng: np.random.Generator, scenario: Scenario, usual: NDArray[np.float64]
) -> NDArray[np.float64]:
    usual = 0.9 * usual + 0.1 / len(usual)
    switched, order = usual.copy(), np.argsort(-usual)
    moved = min(scenario.switch, 0.9 * usual.max())
    switched[[order[0], rng.choice(order[1:])]] += -moved, moved
    concentration = 1 / min((scenario.dispersion or 0) * rng.lognormal(0, 0.8), 0.5) - 1
    halves = (scenario.samples // 2, scenario.samples - scenario.samples // 2)
    return np.vstack(
        [
            rng.dirichlet(concentration * mean, size)
            for mean, size in zip((usual, switched), halves, strict=True)
        ]
    )


def _exons(rng: np.random.Generator, scenario: Scenario, start: int) -> list[tuple[int, int]]:
    exons = []
    for _ in range(rng.integers(*scenario.exons, endpoint=True)):
        end = start + int(rng.integers(90, 200))
        exons.append((start, end))
        start = end + int(rng.integers(150, 600))
    return exons


def _chains(rng: np.random.Generator, scenario: Scenario, exons: list[tuple[int, int]]) -> list[Chain]:
    wanted = min(rng.integers(*scenario.transcripts, endpoint=True), 2 ** (len(exons) - 2))
    chains: set[Chain] = set()
    while len(chains) < wanted:
        kept = [exons[0], *(exon for exon in exons[1:-1] if rng.random() > scenario.skip_chance), exons[-1]]
        chains.add(tuple((left[1], right[0]) for left, right in itertools.pairwise(kept)))
    return sorted(chains)


def _strays(rng: np.random.Generator, count: int, exons: list[tuple[int, int]]) -> list[Intron]:
    """Half use one true splice site and a false one nearby; the others lie anywhere in the gene."""
    strays = []
    for _ in range(count):
        if rng.random() < 0.5:
            left = int(rng.integers(len(exons) - 1))
            strays.append((exons[left][1], exons[left + 1][0] + int(rng.integers(4, 40))))
        else:
            start = int(rng.integers(exons[0][1], exons[-1][0] - 60))
            strays.append((start, min(start + int(rng.integers(60, 1500)), exons[-1][0] + 20)))
    return strays
