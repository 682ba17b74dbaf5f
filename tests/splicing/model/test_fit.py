from dataclasses import replace

import numpy as np
import pytest

from txinfer.splicing.gene import Gene
from txinfer.splicing.model.fit import fit_gene
from txinfer.splicing.settings import ModelSettings
from txinfer.splicing.simulate import Scenario, simulate_gene

# Two cassette exons with three shared introns between them.
STARTS = np.array([100, 100, 300, 500, 700, 900, 1100, 1100, 1300])
ENDS = np.array([200, 400, 400, 600, 800, 1000, 1200, 1400, 1400])
BOTH, NEITHER = np.array([[1, 0, 1, 1, 1, 1, 1, 0, 1], [0, 1, 0, 1, 1, 1, 0, 1, 0]], dtype=bool)


def gene_of(counts, starts=STARTS, ends=ENDS, floor=1):
    counts = np.asarray(counts, dtype=np.int32)
    counts, seen = counts[counts.any(axis=1)], counts.any(axis=0)
    bounds = starts[seen], ends[seen], np.zeros(seen.sum(), dtype=bool)
    return Gene("g", "g", "c", "+", *bounds, np.arange(len(counts)), counts[:, seen], floor)


def cassette_counts(inclusion, depth=300):
    return np.random.default_rng(0).poisson(
        depth * (np.outer(inclusion, BOTH) + np.outer(1 - inclusion, NEITHER))
    )


def chains(gene, fit):
    return [
        tuple(zip(gene.starts[held].tolist(), gene.ends[held].tolist(), strict=True)) for held in fit.held
    ]


@pytest.mark.parametrize("noise", [{}, {"sample_spread": 0.15, "tilt_spread": 0.5, "transcript_spread": 0.3}])
def test_recovery_and_coverage_on_noisy_genes(noise):
    exact = true = reported = 0
    covered = []
    for seed in range(20):
        gene, truth = simulate_gene(np.random.default_rng([7, seed]), Scenario(**noise))
        fit = fit_gene(gene, ModelSettings())
        true, reported = true + len(truth.chains), reported + len(fit.held)
        for k, chain in enumerate(chains(gene, fit)):
            if chain in truth.chains:
                exact += 1
                usage = truth.usage[gene.samples, truth.chains.index(chain)]
                covered.extend((fit.lower[k] <= usage) & (usage <= fit.upper[k]))
    assert exact >= 0.9 * max(true, reported)
    assert 0.9 <= np.mean(covered) <= 0.98


def test_events_that_covary_are_phased():
    fit = fit_gene(gene_of(cassette_counts(np.linspace(0.1, 0.9, 12))), ModelSettings())
    assert fit.held.tolist() == [BOTH.tolist(), NEITHER.tolist()]
    assert fit.phase_probability.min() > 0.95
    assert fit.intron_probability[fit.held].min() > 0.95


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize("samples", [1, 12])
def test_events_that_never_vary_are_not_phased(samples, k):
    fit = fit_gene(gene_of(cassette_counts(np.full(samples, 0.5))), ModelSettings(k=k))
    assert fit.phase_probability.max() < 0.9
    assert fit.intron_probability[fit.held].min() < 0.8
    assert fit.intron_probability[:, 3:6].min() > 0.85


def test_a_bias_along_the_gene_makes_no_transcript():
    rng = np.random.default_rng(0)
    starts = np.arange(20) * 1000
    counts = rng.poisson(200 * np.exp(np.outer(rng.uniform(0, 2.5, 20), np.linspace(-1, 0, 20))))
    assert fit_gene(gene_of(counts, starts, starts + 500), ModelSettings()).held.tolist() == [[True] * 20]


def test_a_shorter_transcript_is_found_where_its_share_varies():
    rng = np.random.default_rng(0)
    starts, short = np.arange(12) * 1000, np.arange(12) >= 7
    counts = rng.poisson(rng.uniform(20, 200, (30, 1)) + rng.uniform(20, 200, (30, 1)) * short)
    assert fit_gene(gene_of(counts, starts, starts + 500), ModelSettings()).held.tolist() == [
        [True] * 12,
        list(short),
    ]


def test_counts_cut_off_at_30_make_no_fragments():
    rng = np.random.default_rng(0)
    counts = cassette_counts(rng.uniform(0.3, 0.7, 200), rng.uniform(15, 120, (200, 1)))
    fit = fit_gene(gene_of(counts * (counts >= 30), floor=30), ModelSettings())
    assert fit.held[:, 3:6].all()


def test_too_short_a_run_is_not_called_converged():
    assert not fit_gene(
        gene_of(cassette_counts(np.linspace(0.1, 0.9, 12))), ModelSettings(max_iter=20)
    ).converged


@pytest.mark.parametrize("seed", range(60))
def test_any_counts_give_conflict_free_transcripts_and_proper_usage(seed):
    rng = np.random.default_rng(seed)
    pairs = {(start, start + rng.integers(1, 9)) for start in rng.integers(0, 20, rng.integers(1, 14))}
    starts, ends = np.array(sorted(pairs)).T * 100
    shape = rng.choice([1, 2, 9]), len(starts)
    counts = rng.poisson(rng.choice([1, 30, 1e6]) * rng.gamma(0.3, size=shape))
    counts[0, 0] += 1
    gene = gene_of(counts, starts, ends, floor=rng.choice([1, 1, 1, 30]))
    settings = [
        ModelSettings(max_iter=60),
        ModelSettings(k=int(rng.integers(1, 7)), max_iter=int(rng.integers(1, 40))),
        ModelSettings(eta=0.01, alpha=1, max_iter=60),
        ModelSettings(k=3, eta=1e-6, alpha=1e-6, r=1e-6, s=1e6, max_iter=60),
    ][seed % 4]
    fit = fit_gene(gene, settings)
    for held in fit.held:
        assert held.any()
        assert (gene.starts[held][1:] >= gene.ends[held][:-1]).all()
    assert len(np.unique(fit.held, axis=0)) == len(fit.held) <= (settings.k or 12)
    assert fit.usage.sum(axis=0) == pytest.approx(1)
    assert (
        (fit.lower >= 0) & (fit.lower <= fit.usage) & (fit.usage <= fit.upper) & (fit.upper < 1 + 1e-9)
    ).all()
    assert ((fit.intron_probability >= 0) & (fit.intron_probability < 1 + 1e-9)).all()
    assert (fit.chain_probability <= np.where(fit.held, fit.intron_probability, 1).min(axis=1) + 1e-9).all()
    assert np.array_equal(fit.usage, fit_gene(replace(gene, id="other"), settings).usage)
