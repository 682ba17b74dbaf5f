import numpy as np
import pandas as pd
import pytest
from scipy import stats

from txinfer.splicing.differential import moderation
from txinfer.splicing.differential.design import read_design
from txinfer.splicing.differential.genes import NOT_ESTIMABLE, FittedGene, compare
from txinfer.splicing.differential.regression import regress
from txinfer.splicing.differential.usage import Shares
from txinfer.splicing.settings import DesignSettings

# A cassette exon, in and out, beside an intron that both transcripts hold.
PROFILES = np.array([[1, 0, 1, 1], [0, 1.5, 0, 1.5]]) / 3


def design_of(folder, columns, **settings):
    sheet = pd.DataFrame(columns)
    sheet.insert(0, "sample", [f"s{n:03}" for n in sheet.index])
    sheet.to_csv(folder / "sheet.csv", index=False)
    return read_design(folder / "sheet.csv", list(sheet["sample"]), DesignSettings("group", **settings))


def genes_of(rng, design, means, depths, count=400, dispersion=0.02):
    """`means` and `depths` are by sample, in the sheet's order."""
    order = [int(name[1:]) for name in design.samples]
    for number in range(count):
        mean = (means() if callable(means) else np.asarray(means))[order]
        size = 1 / (dispersion * rng.lognormal(0, 0.5))
        usage = rng.beta(size * mean, size * (1 - mean))
        counts = rng.multinomial(np.asarray(depths)[order], np.c_[usage, 1 - usage] @ PROFILES).T
        yield FittedGene(
            f"g{number}",
            ["in", "out"],
            np.arange(4),
            np.arange(4) + 9,
            PROFILES,
            np.array([0.4, 0.6]),
            np.zeros(2),
            counts.astype(float),
        )


@pytest.mark.parametrize("seed", range(5))
def test_regression_equals_generalised_least_squares(seed):
    rng = np.random.default_rng(seed)
    block, columns, reads = (
        np.sort(rng.integers(0, 3, 14)),
        rng.normal(size=(14, 3)),
        rng.integers(5, 500, 14),
    )
    block = np.unique(block, return_inverse=True)[1]
    shares = Shares(rng.random((1, 14)), np.array([0.4]), np.array([0.2]), np.array([True]))
    grid = np.array([0.01, 0.3])
    fits, likelihoods = regress(shares, reads, block, columns, 2, grid), []
    full, values = np.c_[np.eye(block.max() + 1)[block], columns], shares.values[0]
    for index, dispersion in enumerate(grid):
        variance = np.diag(0.4 / reads + 0.2 * dispersion)
        covariance = np.linalg.inv(full.T @ np.linalg.solve(variance, full))
        change = (covariance @ full.T @ np.linalg.solve(variance, values))[-2:]
        assert fits.change[0, index] == pytest.approx(change, rel=1e-4)
        assert fits.p_value[0, index] == pytest.approx(
            stats.chi2.sf(change @ np.linalg.solve(covariance[-2:, -2:], change), 2)
        )
        residuals = np.linalg.svd(full)[0][:, full.shape[1] :]
        likelihoods.append(
            stats.multivariate_normal(cov=residuals.T @ variance @ residuals).logpdf(residuals.T @ values)
        )
    assert np.diff(fits.log_likelihood[0]) == pytest.approx(np.diff(likelihoods), rel=1e-4)


def test_q_values_equal_scipy():
    p_values = np.random.default_rng(0).random(200) ** 3
    assert moderation.false_discovery_rates(p_values) == pytest.approx(
        stats.false_discovery_control(p_values)
    )


@pytest.mark.parametrize(
    ("groups", "depths"),
    [
        ("aaabbb", [300] * 6),
        ("aaaabbbb", [15] * 4 + [3000] * 4),
        ("aabbbbbbbb", [300] * 10),
        ("abc" * 10, [100] * 30),
    ],
)
def test_no_difference_is_found_at_the_stated_rate(tmp_path, groups, depths):
    design = design_of(tmp_path, {"group": list(groups)})
    p_values = compare(
        genes_of(np.random.default_rng(0), design, [0.25] * len(groups), depths, 1000), design
    ).genes["p_value"]
    assert 0.03 <= (p_values < 0.05).mean() <= 0.07
    assert (p_values < 0.001).mean() <= 0.004


def test_changes_are_unbiased_and_their_intervals_cover(tmp_path):
    design = design_of(tmp_path, {"group": list("aaaabbbb")}, reference="B")
    found = compare(genes_of(np.random.default_rng(0), design, [0.55] * 4 + [0.3] * 4, [60] * 8), design)
    included = found.transcripts.query("transcript == 'in'")
    assert (set(included["group"]), set(included["reference"])) == ({"a"}, {"b"})
    assert included[["reference_usage", "change"]].mean().tolist() == pytest.approx([0.3, 0.25], abs=0.015)
    assert 0.92 <= included.eval("lower < 0.25 < upper").mean() <= 0.98
    assert found.introns.groupby("start")["change"].mean().tolist() == pytest.approx(
        [0.25, -0.25, 0.25], abs=0.015
    )


def test_pairing_gains_power_and_a_batch_is_allowed_for(tmp_path):
    rng = np.random.default_rng(0)

    def share_found(columns, means, **settings):
        design = design_of(tmp_path, columns, **settings)
        return (
            compare(genes_of(rng, design, means, [2000] * 12, 200, 0.004), design).genes["p_value"] < 0.05
        ).mean()

    paired = {"group": list("ab" * 6), "donor": list("uuvvwwxxyyzz")}

    def by_donor():
        return rng.uniform(0.2, 0.7, 6).repeat(2) + [0, 0.08] * 6

    assert share_found(paired, by_donor) < 0.1 < 0.8 < share_found(paired, by_donor, covariates="donor")
    batched = {"group": list("aaaaabbbbbba"), "batch": list("xxxxxxyyyyyy"), "age": [20] * 6 + [60] * 6}
    means = [0.2] * 6 + [0.6] * 6
    assert share_found(batched, means) > 0.5
    assert share_found(batched, means, covariates="batch") < 0.1
    assert share_found(batched, means, numeric_covariates="age") < 0.1


def test_a_gene_that_a_group_does_not_express_is_not_tested(tmp_path):
    design = design_of(tmp_path, {"group": list("aaabbb")})
    genes = genes_of(np.random.default_rng(0), design, [0.5] * 6, [90, 90, 90, 90, 3, 4], 1)
    assert compare(genes, design).genes["status"].tolist() == [NOT_ESTIMABLE]
