"""The native engine against Stan, which has the models written a second time."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

from txinfer import pseudotime
from txinfer.pseudotime.markers import Kind, Marker
from txinfer.pseudotime.model import priors, starts
from txinfer.pseudotime.model.density import posterior
from txinfer.pseudotime.model.scaling import TRACE, learn_scaling
from txinfer.pseudotime.simulate import simulate
from txinfer.pseudotime.stan.sampler import stan_data

SWITCHES = [f"switch_{number}" for number in range(1, 10)]
EXAMPLE = {"up": SWITCHES[:3], "down": SWITCHES[3:], "transient": ["transient_1", "transient_2"]}


@pytest.mark.parametrize("published", [False, True])
def test_the_two_log_densities_differ_by_a_constant(published, tmp_path, monkeypatch):
    program = pytest.importorskip("txinfer.pseudotime.stan.program")
    truth, rng, nodes = simulate(5, 12, 3, 1), np.random.default_rng(0), 32
    markers = [Marker("a", Kind.SWITCH), Marker("b", Kind.DOWN, 9, 3, 0.4, 0.2), *truth.markers[2:]]
    values = truth.expression.to_numpy().T.copy()
    values[1, 3] = np.nan
    scaling = learn_scaling(values, np.zeros(4), 0.0 if published else TRACE)
    model, y = priors.build_model(markers, published, scaling), scaling.apply(values)
    (tmp_path / "users").mkdir()
    monkeypatch.chdir(tmp_path / "users")
    stan = program.build(stan_data(model, y), tmp_path)
    assert not (tmp_path / "users/build").exists()
    points, weights = np.polynomial.legendre.leggauss(nodes)
    middle = np.full(12, 0.5)

    def marginal(theta):
        """Given the parameters, cells are independent, so each one's time is integrated alone."""
        free = stan.unconstrain_pars({"theta": theta.tolist(), "t": middle.tolist()})[: len(theta)]

        def joint(times):
            return stan.log_prob([*free, *special.logit(times)], adjust_transform=False)

        moved = [[joint(np.where(np.arange(12) == i, (x + 1) / 2, 0.5)) for x in points] for i in range(12)]
        return special.logsumexp(moved, axis=1, b=weights).sum() - 11 * joint(middle)

    differences, heights = [], []
    for _ in range(3):
        free = starts.parameters_for(model, markers, y, truth.cell_times) + rng.normal(
            0, 0.3, len(model.priors)
        )
        theta, _, log_jacobian, _ = priors.constrain(model, free)
        heights.append(posterior(model, y, None, nodes)(free)[0] - log_jacobian)
        differences.append(heights[-1] - marginal(theta))
    assert np.ptp(heights) > 1
    assert np.ptp(differences) < 1e-6


@pytest.mark.parametrize(
    "options",
    [
        {"engine": "native"},
        pytest.param({"engine": "stan", "draws": 300, "max_r_hat": 1.2}, marks=pytest.mark.slow),
    ],
    ids=["native", "stan"],
)
def test_the_published_preset_is_ouijas_posterior(data, options):
    ours = pseudotime.fit(data / "pseudotime/example_gex.csv", preset="published", **EXAMPLE, **options)
    ours = ours.diagnostics.set_index("parameter")
    theirs = pd.read_csv(data / "pseudotime/example_gex_posterior_stan.csv", index_col=0)
    names = {
        r"mu0_(\w+)\[(\d)": r"mu0[\1_\2",
        r"^(k|t0)\[(\d)": r"\1[switch_\2",
        r"^(b|p)\[(\d)": r"\1[transient_\2",
        r"^t\[": "t[cell_",
        r"beta\[1\]": "beta0",
        r"beta\[2\]": "beta1",
        "mu_hyper": "h",
    }
    theirs = theirs.set_axis(theirs.index.to_series().replace(names, regex=True)).loc[ours.index]
    assert len(ours) == 437
    assert_same_posterior(ours, theirs)


def test_the_engines_agree_on_a_small_panel():
    truth = simulate(1, 40, 3, 0)
    panel = {kind: [each.gene for each in truth.markers if each.kind == kind] for kind in ("up", "down")}
    ours, theirs = (
        pseudotime.fit(truth.expression, **panel, engine=engine, draws=500, max_r_hat=1.2).diagnostics
        for engine in ("native", "stan")
    )
    assert_same_posterior(ours.set_index("parameter"), theirs.set_index("parameter"))


def assert_same_posterior(ours, theirs):
    error = theirs["sd"] * np.sqrt(1 / ours["ess_bulk"] + 1 / theirs["ess_bulk"])
    z = (ours["mean"] - theirs["mean"]) / error
    assert z.abs().max() < 4.5
    assert (z**2).mean() < 2
    assert np.log(ours["sd"] / theirs["sd"]).abs().quantile(0.95) < 0.15
