import numpy as np
import pandas as pd
import pytest

from txinfer import platforms
from txinfer.core.errors import InputError
from txinfer.platforms.simulate import simulate

Y_GENES = {"6192", "8653", "9086", "7404", "8287", "7544"}  # RPS4Y1, DDX3Y, EIF1AY, UTY, USP9Y, ZFY


def unbalanced(truth):
    """Most of A is on arrays, and most of B by RNA-seq."""
    is_a = (truth.labels["subtype"] == "A").to_numpy()
    on_array = is_a ^ (np.arange(len(is_a)) < 8)
    return {
        "array": truth.array.loc[:, on_array],
        "rnaseq": truth.rnaseq.loc[:, ~on_array],
        "labels": truth.labels,
    }


def independent_noise(seed):
    """No true effect, and no factor that genes share, so that a share of p-values has little variance."""
    truth, rng = simulate(seed, 32, 3000, 2, effect=0), np.random.default_rng(seed)
    levels = rng.normal(7, 2, (3000, 1)) + rng.normal(size=(3000, 32)) * rng.lognormal(-0.7, 0.3, (3000, 1))
    truth.array.iloc[:] = 0.6 * levels + rng.normal(3, 1, (3000, 1)) + rng.normal(0, 0.15, levels.shape)
    truth.rnaseq.iloc[:] = rng.poisson(np.exp2(levels + rng.normal(0, 0.5, 32)))
    return truth


@pytest.mark.parametrize("layout", ["unbalanced", "paired", "partly paired", "rnaseq"])
def test_p_values_hold_without_an_effect(layout):
    truth = independent_noise(1)
    whole = {"array": truth.array, "rnaseq": truth.rnaseq, "labels": truth.labels}
    tables = {
        "unbalanced": unbalanced(truth),
        "paired": whole,
        "partly paired": whole | {"array": truth.array.iloc[:, :22], "rnaseq": truth.rnaseq.iloc[:, 10:]},
        "rnaseq": whole | {"array": None},
    }[layout]
    assert 0.035 < (platforms.test(**tables)["p_value"] < 0.05).mean() < 0.07


def test_without_the_platform_covariate_they_do_not():
    found = platforms.test(**unbalanced(independent_noise(1)), preset="published")
    assert (found["p_value"] < 0.05).mean() > 0.3


def test_true_effects_are_found_with_their_sign():
    truth = simulate(2, 40, 1000, 2, effect=1.5)
    found = platforms.test(**unbalanced(truth), contrast="a:b").set_index("gene")
    effects = (truth.effects["A"] - truth.effects["B"])[found.index]
    assert (found["q_value"][effects.abs() > 2] < 0.05).mean() > 0.8
    assert found["log_fold_change"][effects != 0].corr(effects) > 0.9


def test_the_reference_sets_the_sign(cohort):
    labels = cohort.labels.assign(subtype=cohort.labels["subtype"].replace({"B": "control", "C": "control"}))
    usual, turned = (
        platforms.test(array=cohort.array, labels=labels, reference=name) for name in (None, "a")
    )
    assert usual.iloc[0]["gene"] == turned.iloc[0]["gene"]
    assert usual.iloc[0]["t"] == pytest.approx(-turned.iloc[0]["t"])
    with pytest.raises(InputError, match="--reference is 'Z'"):
        platforms.test(array=cohort.array, labels=labels, reference="Z")


def test_confounding_is_an_error(cohort):
    is_a, labels = (cohort.labels["subtype"] == "A").to_numpy(), cohort.labels
    with pytest.raises(InputError, match="confounded with platform"):
        platforms.test(
            array=cohort.array.loc[:, is_a], rnaseq=cohort.rnaseq.loc[:, ~is_a], labels=labels, contrast="A"
        )
    with pytest.raises(InputError, match="confounded with site"):
        platforms.test(
            array=cohort.array,
            labels=labels.assign(site=is_a),
            group="subtype",
            contrast="A",
            covariates="site",
        )
    with pytest.raises(InputError, match="The groups are 'A', 'B', 'C'"):
        platforms.test(array=cohort.array, labels=labels)


@pytest.mark.parametrize("levels", [np.arange(120), np.arange(12) / 4])
def test_an_amount_is_not_taken_for_categories(cohort, levels):
    labels = cohort.labels.assign(rin=np.resize(levels, len(cohort.labels)))
    tables = {"array": cohort.array, "rnaseq": cohort.rnaseq, "labels": labels}
    with pytest.raises(InputError, match="--numeric-covariates"):
        platforms.test(**tables, group="subtype", contrast="A:B", covariates="rin")


def test_samples_that_cannot_be_used(cohort):
    labels = cohort.labels.replace({"A": "control", "B": "case", "C": "[Not Available]"})
    with_empty = platforms.test(rnaseq=cohort.rnaseq.assign(S001=0), labels=labels).set_index("gene")
    without = platforms.test(
        rnaseq=cohort.rnaseq.drop(columns="S001"), labels=labels, contrast="case:control"
    )
    assert with_empty.equals(without.set_index("gene"))
    with pytest.raises(InputError, match="no group for any of these samples"):
        platforms.test(array=cohort.array, rnaseq=cohort.rnaseq.add_suffix(".bam"), labels=labels)


def test_a_numeric_covariate_is_adjusted_for(cohort):
    age = np.random.default_rng(0).normal(50, 10, 120) + 10 * (cohort.labels["subtype"] == "A").to_numpy()
    options = {
        "labels": cohort.labels.assign(age=age),
        "group": "subtype",
        "contrast": "A",
        "numeric_covariates": "age",
    }
    plain, aged = (
        platforms.test(array=cohort.array + age * slope, **options).set_index("gene") for slope in (0, 0.05)
    )
    assert aged["t"].to_dict() == pytest.approx(plain["t"].to_dict())


@pytest.mark.parametrize("tables", [["array"], ["rnaseq"], ["array", "rnaseq"]])
def test_sex_linked_genes_in_hapmap(data, tables):
    folder = data / "platforms/hapmap_matched"
    files = {"array": folder / "array.tsv.gz", "rnaseq": folder / "rnaseq_counts_yale.tsv.gz"}
    found = platforms.test(
        **{name: files[name] for name in tables}, labels=folder / "labels.tsv", group="sex"
    )
    called = found.query("q_value < 0.05 and log_fold_change > 0")
    assert set(called["gene"][:10]) >= Y_GENES
    assert (found["q_value"] < 0.05).sum() < 60


def test_the_study(tmp_path):
    truth = simulate(5, 60, 100, effect=1.5)
    tables = {"array": truth.array, "rnaseq": truth.rnaseq.iloc[:, :0:-1], "labels": truth.labels}
    results = platforms.run_study(tmp_path, methods="npn,rank", repeats=2, step=50, **tables)
    kappas = (
        results["kappa"].set_index(["reconstruction", "method", "percent", "holdout"])["kappa"].sort_index()
    )
    assert len(kappas) == 3 * 2 * 3 * 2 * 3 * 2
    assert kappas["none", "npn"].mean() > 0.8
    assert kappas["none", "rank", 0, "rnaseq"].mean() > 0.7
    errors = results["reconstruction"].query("method == 'npn'").set_index("reconstruction")["mean_error"]
    assert errors["pca"].max() < 1
    assert errors["ica"].to_numpy() == pytest.approx(errors["pca"].to_numpy())
    assert results["jaccard"].query("method == 'npn'")["jaccard"].mean() > 0.5
    assert sorted(set(results["small_n"]["size"])) == [3, 4, 5, 6, 8, 10, 15]
    assert (pd.read_table(tmp_path / "samples.tsv")["status"] == "left out: on one platform").sum() == 1
    assert (tmp_path / "report.html").read_text().count("<svg") == 6
    with pytest.raises(InputError, match="0 labelled samples are on both"):
        platforms.run_study(**tables | {"array": truth.array.iloc[:, :1]})
