import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from txinfer import platforms
from txinfer.core.errors import InputError
from txinfer.platforms.settings import Method


def accuracy(results, cohort):
    found = results.predictions
    return (found["prediction"] == found["sample"].map(cohort.labels.set_index("sample")["subtype"])).mean()


@pytest.mark.parametrize("method", Method)
def test_a_sample_gets_the_same_alone_and_in_any_batch(cohort, training, method, tmp_path):
    fitted = platforms.fit(tmp_path, method=method, **training)
    for platform, table in (("array", cohort.array), ("rnaseq", cohort.rnaseq)):
        again = platforms.apply(tmp_path, training[platform], platform=platform).normalized
        assert again.to_numpy() == pytest.approx(fitted.normalized[again.columns].to_numpy(), abs=1e-9)
        together = platforms.apply(tmp_path, table.iloc[:, 90:], platform=platform)
        assert accuracy(together, cohort) >= 0.85
        for columns in ([93], range(92, 97), range(90, 120, 3)):
            part = platforms.apply(tmp_path, table.iloc[::-1, columns], platform=platform)
            assert part.normalized.equals(together.normalized[part.normalized.columns])
            assert part.predictions.equals(
                together.predictions.iloc[np.array(columns) - 90].reset_index(drop=True)
            )


def test_the_method_with_the_lowest_loss_is_chosen(model):
    scores = pd.read_table(model / "methods.tsv")
    assert sorted(scores["method"]) == sorted(Method)
    assert (
        json.loads((model / "model.json").read_text())["method"] == scores["method"][scores["loss"].idxmin()]
    )


def test_shuffled_labels_score_nothing_even_with_each_sample_on_both_platforms(cohort):
    labels = cohort.labels.assign(subtype=np.random.default_rng(0).permutation(cohort.labels["subtype"]))
    fitted = platforms.fit(array=cohort.array, rnaseq=cohort.rnaseq, labels=labels, method="z")
    assert abs(fitted.methods["kappa"][0]) < 0.2
    assert list(fitted.normalized.columns[[0, 120]]) == ["S001.array", "S001.rnaseq"]


@pytest.mark.parametrize("classifier", ["logistic", "lasso", "svm"])
def test_two_classes_and_each_classifier(cohort, training, classifier, tmp_path):
    labels = cohort.labels.replace({"B": "a", "C": "<b>"}).iloc[::-1]
    platforms.fit(tmp_path, method="npn", classifier=classifier, **training | {"labels": labels})
    found = platforms.apply(
        tmp_path, cohort.rnaseq.iloc[:, 90:], tmp_path / "new", platform="rnaseq"
    ).predictions
    assert ((found["prediction"] == "<b>") == (cohort.labels["subtype"][90:] == "C").to_numpy()).mean() >= 0.9
    assert found["prediction"].nunique() == 2
    assert "&lt;b&gt;" in (tmp_path / "new/report.html").read_text()


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize(("known", "other"), [("array", "rnaseq"), ("rnaseq", "array")])
def test_calibrating_for_a_platform_that_training_lacked(cohort, method, known, other, tmp_path):
    platforms.fit(
        tmp_path / "a", **{known: getattr(cohort, known).iloc[:, :45]}, labels=cohort.labels, method=method
    )
    new = getattr(cohort, other).iloc[:, 90:]
    with pytest.raises(InputError, match="calibrate"):
        platforms.apply(tmp_path / "a", new, platform=other)
    platforms.calibrate(tmp_path / "a", getattr(cohort, other).iloc[:, 45:90], tmp_path / "b", platform=other)
    together = platforms.apply(tmp_path / "b", new, platform=other)
    assert accuracy(together, cohort) >= 0.8
    assert platforms.apply(tmp_path / "b", new.iloc[:, [4]], platform=other).normalized.equals(
        together.normalized.iloc[:, [4]]
    )


def test_ranks_on_a_platform_without_labels(cohort, training, tmp_path):
    platforms.fit(tmp_path, method="rank", **training | {"labels": cohort.labels[:45]})
    assert accuracy(platforms.apply(tmp_path, cohort.rnaseq.iloc[:, 90:], platform="rnaseq"), cohort) >= 0.85
    assert len(platforms.apply(tmp_path, cohort.rnaseq["S100"], platform="rnaseq").predictions) == 1


def test_the_wrong_platform_is_noticed_where_the_scales_are_alike(cohort, training, tmp_path):
    platforms.fit(tmp_path, array=training["array"], rnaseq=cohort.array.iloc[:, 45:90] + 0.7)
    with pytest.raises(InputError, match="more like the model's array samples"):
        platforms.apply(tmp_path, cohort.array.iloc[:, 90:], platform="rnaseq")


def test_a_rerun_does_not_replace_its_own_input(training, cohort, tmp_path):
    platforms.fit(tmp_path, array=training["array"])
    cohort.labels.to_csv(sheet := tmp_path / "samples.tsv", sep="\t", index=False)
    with pytest.raises(InputError, match="would replace this input"):
        platforms.fit(tmp_path, array=training["array"], labels=sheet)
    assert pd.read_table(sheet).equals(cohort.labels)


def test_depth_does_not_matter(cohort, training, tmp_path):
    platforms.fit(tmp_path, method="z", **training)
    usual, deep = (
        platforms.apply(tmp_path, cohort.rnaseq.iloc[:, 90:] * by, platform="rnaseq") for by in (1, 20)
    )
    assert deep.normalized.to_numpy() == pytest.approx(usual.normalized.to_numpy())


@pytest.mark.parametrize(
    ("change", "platform", "message"),
    [
        (
            lambda cohort: np.log2(cohort.rnaseq + 1),
            "rnaseq",
            "look log, but the model's rnaseq table was linear",
        ),
        (lambda cohort: np.log2(cohort.rnaseq + 1), "array", "do not fit the model"),
        (lambda cohort: cohort.array * np.log(2), "array", "do not fit the model"),
        (lambda cohort: cohort.array.set_axis(cohort.array.index[::-1]), "array", "do not fit the model"),
        (lambda cohort: cohort.array[:200], "array", "100 of the model's 300 genes are absent"),
        (lambda cohort: cohort.array.rename(index=lambda gene: gene[4:] + "_at"), "array", "--gene-map"),
    ],
)
def test_data_that_does_not_fit_is_refused(cohort, model, change, platform, message, tmp_path):
    with pytest.raises(InputError, match=message):
        platforms.apply(model, change(cohort), tmp_path / "out", platform=platform)
    assert list(tmp_path.iterdir()) == []


def test_gaps_stay_gaps_and_a_strange_sample_gets_no_prediction(cohort, model):
    table = cohort.array.iloc[:280, 90:].copy()
    table.iloc[3, 0], table.iloc[:, 1], table.iloc[:100, 2] = np.nan, table.iloc[:, 1] + 5, np.nan
    results = platforms.apply(model, table, platform="array")
    assert list(results.predictions["prediction"].notna()[:4]) == [True, False, False, True]
    assert list(results.normalized.isna().sum()[:4]) == [21, 300, 300, 20]
    assert accuracy(results, cohort) >= 0.85


def test_labels_that_only_tell_the_platform_are_refused(training, cohort):
    labels = cohort.labels.assign(subtype=["old"] * 45 + ["new"] * 75)
    with pytest.raises(InputError, match="would learn the platform"):
        platforms.fit(**training | {"labels": labels})


def test_the_command_on_one_thread_gives_the_same_model(training, model, txinfer, tmp_path):
    for name, table in training.items():
        table.to_csv(tmp_path / f"{name}.csv", index=name != "labels")
    flags = [f"--{name}={tmp_path / name}.csv" for name in training]
    txinfer("platforms", "fit", *flags, "--label=Subtype", "--threads=1", "-o", tmp_path / "out")
    for name in ("normalized.tsv", "methods.tsv", "model.json"):
        assert (tmp_path / "out" / name).read_bytes() == (model / name).read_bytes()
    printed = txinfer(
        "platforms", "apply", model, tmp_path / "array.csv", "--platform=array", "-o", model, code=2
    )
    assert "holds a model" in printed.stderr


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).with_name("model_format_1").glob("*/")), ids=lambda path: path.name
)
def test_stored_models_of_format_1_open(stored):
    results = platforms.apply(stored, stored.parent / "sample.tsv", platform="rnaseq")
    wanted = json.loads((stored.parent / "expected.json").read_text())[stored.name]
    assert [*results.normalized.iloc[:, 0], results.predictions["p_A"][0]] == pytest.approx(wanted, abs=1e-5)


def test_a_damaged_or_later_model(cohort, model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    (folder / "model.npz").write_bytes((model / "model.npz").read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        platforms.apply(folder, cohort.array, platform="array")
    (folder / "model.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="later txinfer"):
        platforms.apply(folder, cohort.array, platform="array")
