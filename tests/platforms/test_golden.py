"""Against the outputs of preprocessCore, huge, TDM, FSQN, sva, limma and the titration scripts."""

import numpy as np
import pandas as pd
import pytest

from txinfer import platforms
from txinfer.platforms.methods import transformers as t
from txinfer.platforms.statistics.linear import fit_genes, moderated_t, variance_prior
from txinfer.platforms.statistics.voom import voom

LIMMA = {"logFC": "log_fold_change", "t": "t", "P.Value": "p_value", "adj.P.Val": "q_value", "B": "log_odds"}


@pytest.fixture(scope="module")
def golden(data):
    return lambda name: pd.read_table(data / f"platforms/golden/{name}.tsv.gz", index_col=0)


@pytest.fixture(scope="module")
def groups(data):
    return pd.read_table(data / "platforms/golden/in_groups.tsv", index_col=0)


def assert_close(ours, theirs, tolerance=1e-8):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "step", "source", "has_reference"),
    [
        ("qn_array", t.QuantileNormalizer(), "in_array", False),
        ("qn_counts", t.QuantileNormalizer(), "in_counts", False),
        ("qn_counts_na", t.QuantileNormalizer(), "in_counts_na", False),
        ("qn_counts_to_array", t.QuantileNormalizer(), "in_counts", True),
        ("qn_counts_na_to_array", t.QuantileNormalizer(), "in_counts_na", True),
        ("qn_counts333_to_array", t.QuantileNormalizer(), "in_counts", True),
        ("npn_array", t.Nonparanormal(published=True), "in_array", False),
        ("npn_counts", t.Nonparanormal(published=True), "in_counts", False),
        ("npn_truncation_counts", t.Nonparanormal(published=True, truncate=True), "in_counts", False),
        ("tdm_counts_to_array", t.TrainingDistributionMatcher(), "in_counts", True),
        ("log_counts", t.Log(), "in_counts", False),
        ("z_array", t.ZScore(), "in_array", False),
        ("z_counts", t.ZScore(), "in_counts", False),
        ("fsqn_logcounts25_to_array", t.FeatureQuantileNormalizer(), "log_counts", True),
    ],
)
def test_transformers(golden, name, step, source, has_reference):
    wanted = golden(name)
    values = golden(source).loc[wanted.index, wanted.columns].T
    assert_close(
        step.fit_transform(values, reference=golden("in_array").T if has_reference else None), wanted.T
    )
    assert_close(step.transform(values), wanted.T)


def test_the_quantile_target_and_combat(golden):
    array = golden("in_array").T
    assert_close(t.QuantileNormalizer().fit(array).target_, golden("qn_target_array")["value"])
    adjusted = t.ReferenceComBat().fit_transform(golden("log_counts").T, reference=array)
    assert_close(np.vstack([array, adjusted]), golden("combat_ref_array").T, 1e-4)


@pytest.mark.parametrize("method", ["log", "npn", "qn", "tdm", "z", "qn-z"])
def test_the_published_mixed_set_and_holdouts(golden, method, tmp_path):
    array, counts = golden("in_array"), golden("in_counts")
    platforms.fit(
        tmp_path, array=array.iloc[:, :20], rnaseq=counts.iloc[:, :20], method=method, preset="published"
    )
    assert_close(
        pd.read_table(tmp_path / "normalized.tsv", index_col=0), golden(f"mixed_{method.replace('-', '')}")
    )
    if method in ("qn", "tdm"):
        holdout = platforms.apply(tmp_path, counts.iloc[:, 20:], platform="rnaseq")
        assert_close(holdout.normalized, golden(f"holdout_counts_{method}"))
    if method == "qn":
        assert_close(
            platforms.apply(tmp_path, array.iloc[:, 20:], platform="array").normalized,
            golden("holdout_array_qn"),
        )


@pytest.mark.parametrize("name", ["limma_array", "voom_nodesign_limma", "voom_design_limma"])
def test_limma_and_voom(golden, groups, name):
    wanted, table = golden(name), golden("in_array" if name == "limma_array" else "in_counts")
    design = np.column_stack([np.ones(40), groups.loc[table.columns, "group"] == "LumA"])
    values, weights = table.to_numpy(float).T, None
    if name != "limma_array":
        values, weights = voom(values, design if name == "voom_design_limma" else None)
        assert_close(values, golden("voom_logcpm").T)
        assert_close(weights, golden(name.replace("limma", "weights")).T)
    fit = fit_genes(values, design, weights)
    assert_close(moderated_t(fit)[list(LIMMA.values())], wanted[list(LIMMA)])
    assert_close(np.column_stack([fit.variance**0.5, fit.unscaled_sd]), wanted[["sigma", "stdev.unscaled"]])
    assert_close(variance_prior(fit.variance, fit.freedom), wanted[["s2.prior", "df.prior"]].iloc[0])


@pytest.mark.parametrize(
    ("option", "source", "name"),
    [("array", "in_array", "limma_array"), ("rnaseq", "in_counts", "voom_nodesign_limma")],
)
def test_the_published_test_is_limmas(golden, groups, option, source, name):
    ours = platforms.test(
        **{option: golden(source)}, labels=groups, group="group", contrast="LumA", preset="published"
    )
    wanted = golden(name)
    assert_close(
        ours.set_index("gene").loc[wanted.index, ["average", *LIMMA.values()]], wanted[["AveExpr", *LIMMA]]
    )
