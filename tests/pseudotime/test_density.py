"""The kernels, against the mathematics written out with SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from txinfer.core.convergence import strict_convergence
from txinfer.pseudotime.markers import Kind, Marker
from txinfer.pseudotime.model import priors, starts
from txinfer.pseudotime.model.cells import cell_times, grid_weights
from txinfer.pseudotime.model.curves import curves, expected, student
from txinfer.pseudotime.model.density import even_grid, gauss_grid, parameters_at, posterior
from txinfer.pseudotime.model.folding import Folded
from txinfer.pseudotime.model.scaling import TRACE, detection_limits, learn_scaling
from txinfer.pseudotime.model.summaries import summarise
from txinfer.pseudotime.simulate import EXPERIMENTS, simulate

seeds = st.integers(0, 10_000)


def problem(seed, published, cells=30, switches=3):
    rng, truth = np.random.default_rng(seed), simulate(seed, cells, switches, 1)
    markers = [Marker("any", Kind.SWITCH, time=0.3), *truth.markers[1:]]
    values = truth.expression.to_numpy().T.copy()
    values[:, :4] += 1 + rng.random((len(values), 4))
    values[1, 5] = np.nan
    scaling = learn_scaling(values, np.zeros(len(values)), 0.0 if published else TRACE)
    model, y = priors.build_model(markers, published, scaling), scaling.apply(values)
    free = starts.parameters_for(model, markers, y, truth.cell_times)
    return model, y, free + rng.normal(0, 0.3, len(free)), truth.cell_times


def log_likelihoods(model, values, y, times):
    """[N, Q]"""
    curve = curves(model, values, times)
    noise = stats.t(10, curve.level[:, np.newaxis], np.sqrt(curve.variance[:, np.newaxis]))
    dropout, y = curve.dropout[:, np.newaxis], y[:, :, np.newaxis]
    absent = dropout + (1 - dropout) * (noise.pdf(0) if model.published else noise.cdf(model.trace))
    return np.nansum(np.log(np.where(y == 0, absent, (1 - dropout) * noise.pdf(y))), axis=0)


@given(st.floats(-40, 40))
def test_students_closed_forms(z):
    assert student(z) == pytest.approx((stats.t.pdf(z, 10), stats.t.cdf(z, 10)), abs=1e-14)


@given(seeds, st.booleans(), st.booleans())
def test_the_gradient_is_the_densitys(seed, published, is_timed):
    model, y, free, times = problem(seed, published)
    density, direction = (
        posterior(model, y, times if is_timed else None, 40),
        np.sin(np.arange(len(free)) + seed),
    )
    slope = (density(free + 1e-6 * direction)[0] - density(free - 1e-6 * direction)[0]) / 2e-6
    assert density(free)[1] @ direction == pytest.approx(slope, rel=1e-5, abs=1e-4)


@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize(("cells", "switches"), [(30, 3), (1100, 3), (40, 150)])
def test_the_likelihood_in_both_precisions(published, cells, switches):
    model, y, free, _ = problem(1, published, cells, switches)
    grid = gauss_grid(model, 40)
    terms = log_likelihoods(model, parameters_at(model, free), y, grid.times) - 5.5 * np.log(grid.prior_roots)
    wanted = special.logsumexp(terms, axis=1).sum() - cells * np.log((grid.prior_roots**-5.5).sum())
    for precision, tolerance in ((np.float64, 1e-7), (np.float32, 0.02)):
        with_cells, without = (
            posterior(model, each, None, 40, precision)(free)[0] for each in (y, y * np.nan)
        )
        assert with_cells - without == pytest.approx(wanted, abs=tolerance)


@given(seeds, st.booleans())
def test_coordinates_map_both_ways_with_the_right_jacobian(seed, published):
    model, _, free, _ = problem(seed, published)
    values, _, log_jacobian, _ = priors.constrain(model, free)
    assert priors.unconstrain(model, values) == pytest.approx(free, abs=1e-7)
    steps = np.eye(len(free)) * 1e-6
    jacobian = (parameters_at(model, free + steps) - parameters_at(model, free - steps)) / 2e-6
    assert np.linalg.slogdet(jacobian)[1] == pytest.approx(log_jacobian, abs=1e-5)


def test_a_cells_draws_and_summaries_are_its_posteriors():
    model, y, free, _ = problem(2, False)
    values, fine = parameters_at(model, free), even_grid(model, 2000)
    weights = grid_weights(model, values, fine, y)
    cells, drawn = cell_times(model, np.tile(values, (4000, 1)), y, 100, 0.9, np.random.default_rng(0), 1)
    assert cells.mean == pytest.approx(weights @ fine.times, abs=1e-3)
    assert drawn.mean(axis=0) == pytest.approx(cells.mean, abs=0.015)
    assert drawn.std(axis=0) == pytest.approx(cells.sd, rel=0.08)
    inside = (cells.lower[:, np.newaxis] <= fine.times) & (fine.times <= cells.upper[:, np.newaxis])
    assert (weights * inside).sum(axis=1) == pytest.approx(0.9, abs=0.01)


def test_expected_expression_is_the_mean_of_simulated_values():
    model, _, free, _ = problem(3, False)
    values, times, rng = parameters_at(model, free), np.array([0.1, 0.6]), np.random.default_rng(0)
    curve = curves(model, values, times)
    drawn = curve.level + np.sqrt(curve.variance) * rng.standard_t(10, (200_000, *curve.level.shape))
    drawn *= (drawn > model.trace) & (rng.random(drawn.shape) > curve.dropout)
    mean, _, detected = expected(model, values, times)
    assert mean == pytest.approx(drawn.mean(axis=0), abs=0.01)
    assert detected == pytest.approx((drawn > 0).mean(axis=0), abs=0.01)


def test_summaries_of_a_skewed_distribution():
    summary = summarise(np.random.default_rng(0).gamma(3, size=(200_000, 1)), 0.95)
    assert np.ravel(summary) == pytest.approx([3, 3**0.5, 2, 0.30, 6.40], abs=0.15)


def test_convergence_is_judged_as_arviz_does():
    arviz = pytest.importorskip("arviz")
    noise = np.random.default_rng(0).normal(size=(4, 1000, 3))
    draws = noise + 0.9 * np.roll(noise, 1, axis=1)
    draws[0, :, 1] += 0.5
    draws[0, :, 2] *= 2
    r_hat, effective = strict_convergence(draws)
    assert r_hat == pytest.approx([arviz.rhat(each) for each in draws.transpose(2, 0, 1)], abs=1e-3)
    assert effective[0] == pytest.approx(arviz.ess(draws[:, :, 0]), rel=0.05)
    assert r_hat[0] < 1.01 < r_hat[1:].min()


@pytest.mark.parametrize("experiment", EXPERIMENTS)
@pytest.mark.parametrize("digits", [1, 4])
def test_only_a_limit_that_moves_between_cells_is_raised(experiment, digits):
    values = simulate(4, 500, 8, 0, experiment).expression.to_numpy().T.round(digits)
    limits = detection_limits(values)
    if experiment == "qpcr":
        assert limits == pytest.approx(10 + 2.33 * 0.5, abs=0.3)
    else:
        assert (limits == values.min(axis=1)).all()


def test_folding_gives_each_mode_its_true_share():
    """Two skewed modes far apart, with frames that misjudge both."""
    laws, weights = [stats.gumbel_r(0, 1), stats.gumbel_l(40, 0.3)], np.array([0.25, 0.75])

    def log_density(x):
        return special.logsumexp([law.logpdf(x[0]) for law in laws], b=weights)

    def density(x):
        return log_density(x), np.array([(log_density(x + 1e-6) - log_density(x - 1e-6)) / 2e-6])

    folded = Folded(density, np.array([[0.5], [39.8]]), np.array([[[1.5]], [[0.25]]]))
    grid, rng = np.linspace(-12, 8, 161)[:, np.newaxis], np.random.default_rng(0)
    heights = np.exp([folded(z)[0] for z in grid])
    assert heights.sum() / 8 == pytest.approx(1, abs=1e-3)
    points = np.array([folded.unfold(z, rng)[0] for z in rng.choice(grid, 800, p=heights / heights.sum())])
    assert (points > 20).mean() == pytest.approx(0.75, abs=0.045)
    for z in grid[[70, 100, 159]]:
        assert folded(z)[1] == pytest.approx((folded(z + 1e-5)[0] - folded(z - 1e-5)[0]) / 2e-5, rel=1e-3)
