import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from xgboost import XGBClassifier

from txinfer import trophic
from txinfer.core.errors import InputError
from txinfer.trophic.develop import evaluation, selection, splits, tuning
from txinfer.trophic.develop.labelled import read_labelled, species_of
from txinfer.trophic.develop.scoring import confusion, f1_scores
from txinfer.trophic.develop.thinning import thinned
from txinfer.trophic.model.ensemble import predict
from txinfer.trophic.model.learners import fit_trees
from txinfer.trophic.settings import LearnerSettings, TrainingSettings

QUICK = {"trees": 20, "select": False, "tune": False}


@pytest.fixture(scope="module")
def cultures(cruise):
    return pd.read_csv(cruise[0] / "training.tsv", sep="\t")


@pytest.fixture(scope="module")
def by_species_only(tmp_path_factory):
    """Each species has its own expression and a mode drawn at random, so nothing carries over to another."""
    rng = np.random.default_rng(0)
    species = np.repeat(np.arange(30), 4)
    values = rng.lognormal(rng.normal(3, 1, (30, 60))[species], 0.1)
    table = pd.DataFrame(values, columns=[f"PF{n:05d}" for n in range(60)])
    path = tmp_path_factory.mktemp("noise") / "table.csv"
    table.assign(
        sample=table.index, species=species, label=rng.choice(["Het", "Mix", "Phot"], 30)[species]
    ).to_csv(path, index=False)
    return path


@pytest.mark.parametrize("seed", range(10))
def test_f1_equals_scikit_learn(seed):
    true, called = np.random.default_rng(seed).integers(0, 3, (2, 5 + seed))
    assert f1_scores(confusion(true, called))[0] == pytest.approx(f1_score(true, called, average="weighted"))


@pytest.mark.parametrize("learner", ["xgboost", "random-forest"])
def test_selection_scores_equal_permuting_every_column(by_species_only, learner):
    data = read_labelled(by_species_only, TrainingSettings())
    settings, expected = LearnerSettings(learner, trees=100), np.zeros((10, 60))
    for number, (learnt, tested) in enumerate(splits.shuffled(data.modes, data.species, 10, 0)):
        trees = fit_trees(data.values[learnt], data.modes[learnt], settings, selection.BINS)
        plain = f1_score(data.modes[tested], predict(trees, data.values[tested]), average="weighted")
        for column in range(60):
            rows = data.values[tested]
            rows[:, column] = rows[selection.permutation(0, number, column, len(rows)), column]
            expected[number, column] = (
                1 - f1_score(data.modes[tested], predict(trees, rows), average="weighted") / plain
            )
    assert np.count_nonzero(expected) > 50
    np.testing.assert_allclose(
        selection.mean_decrease(data, settings, False, 2), expected.mean(axis=0), atol=1e-12
    )


def test_select_tune_and_train_in_turn(txinfer, cruise, tmp_path):
    table, families = cruise[0] / "training.tsv", cruise[1].families
    txinfer("trophic", "select", table, "-o", tmp_path)
    ranked = pd.read_csv(tmp_path / "importance.tsv", sep="\t")["pfam"]
    assert ranked[0] in set(map(families.accession, range(families.core, len(families) - families.idle)))
    features = ["--features", tmp_path / "features.tsv"]
    txinfer("trophic", "tune", table, *features, "-o", tmp_path)
    txinfer("trophic", "train", table, *features, "--tuned", tmp_path / "tuned.json", "-o", tmp_path)
    assert (tmp_path / "grid.tsv").exists()
    assert (
        trophic.predict(table, model=tmp_path, min_coverage=0).eval("prediction == `Trophic mode`").mean()
        > 0.9
    )


def test_the_grid_equals_scikit_learns(by_species_only, monkeypatch):
    grid = {"depth": (3, 10, 20), "gamma": (0.0, 0.5)}
    monkeypatch.setitem(tuning._GRIDS, "published", grid)
    monkeypatch.setattr(tuning, "TREE_COUNTS", (20, 2))
    data = read_labelled(by_species_only, TrainingSettings())
    ours = tuning.grid_scores(data, LearnerSettings(), True, 2).set_index(["gamma", "depth", "trees"])["f1"]
    search = GridSearchCV(
        XGBClassifier(learning_rate=0.1, tree_method="exact", base_score=0.5, n_jobs=1),
        {"gamma": grid["gamma"], "max_depth": grid["depth"], "n_estimators": (20, 2)},
        scoring="f1_weighted",
        cv=splits.folds(data.modes, None, 5, 0),
    ).fit(data.values, data.modes)
    theirs = dict(
        zip(
            (tuple(each.values()) for each in search.cv_results_["params"]),
            search.cv_results_["mean_test_score"],
            strict=True,
        )
    )
    assert ours.to_dict() == pytest.approx(theirs, abs=1e-4)


def test_holding_out_species_removes_the_leak(by_species_only):
    def f1(**options):
        return trophic.evaluate(by_species_only, **QUICK, **options)["scores"].loc[0, "f1"]

    assert f1(preset="published") > 0.85
    assert f1() < 0.55


def test_selection_and_tuning_never_see_a_tested_species(cultures, monkeypatch):
    seen = []

    def spy(module, name):
        original = getattr(module, name)
        monkeypatch.setattr(
            module,
            name,
            lambda data, *rest, **more: (
                seen.append(set(data.rows["species"])) or original(data, *rest, **more)
            ),
        )

    spy(selection, "importances")
    spy(tuning, "grid_scores")
    monkeypatch.setattr(tuning, "TREE_COUNTS", (20, 2))
    tables = trophic.evaluate(cultures, folds=3, threads=1)
    tested = tables["held_out"].groupby("fold")["species"].agg(set).repeat(2)
    assert [learnt | fold for learnt, fold in zip(seen, tested, strict=True)] == [
        set(cultures["species"])
    ] * 6
    assert not any(learnt & fold for learnt, fold in zip(seen, tested, strict=True))
    assert tables["confusion"][["Het", "Mix", "Phot"]].to_numpy().sum() == len(cultures)


def test_curves_and_threads(cultures):
    one, two = (trophic.evaluate(cultures, **QUICK, threads=threads) for threads in (1, 2))
    for name, table in one.items():
        pd.testing.assert_frame_equal(table, two[name])
    overall = one["scores"].loc[0, "f1"]
    for name in ("learning_curve", "coverage_curve"):
        curve = one[name][one[name]["class"] == evaluation.OVERALL].sort_values(one[name].columns[1])["f1"]
        assert curve.iloc[0] < curve.iloc[-1] == overall


@pytest.mark.parametrize("share", [0.9, 0.5, 0.2])
def test_thinning_reaches_its_coverage_and_keeps_the_scale(share):
    rng = np.random.default_rng(0)
    values = (rng.lognormal(3, 1, (50, 600)) * (rng.random((50, 600)) < 0.8)).astype(np.float32)
    fewer = thinned(values, values, share, rng)
    assert np.count_nonzero(fewer) / np.count_nonzero(values) == pytest.approx(share, abs=0.01)
    assert fewer.sum() == pytest.approx(values.sum(), rel=0.05)


def test_named_configurations(txinfer, cruise, tmp_path):
    (tmp_path / "core.txt").write_bytes((cruise[0] / "core_genes.txt").read_bytes())
    (tmp_path / "variants.csv").write_text(
        "Name,features,Learner\nall,,\ncore only,core.txt,\n<forest>,,random-forest\n"
    )
    flags = [
        "--configurations",
        tmp_path / "variants.csv",
        "--no-select",
        "--no-tune",
        "--trees",
        30,
        "-o",
        tmp_path,
    ]
    txinfer("trophic", "evaluate", cruise[0] / "training.tsv", *flags)
    scores = pd.read_csv(tmp_path / "scores.tsv", sep="\t").groupby("configuration")["f1"].first()
    assert scores["core only"] + 0.3 < min(scores["all"], scores["<forest>"])
    assert "&lt;forest&gt;" in (tmp_path / "report.html").read_text()
    (tmp_path / "variants.csv").write_text("name,lerner\na,xgboost\n")
    assert (
        "column 'lerner'" in txinfer("trophic", "evaluate", cruise[0] / "training.tsv", *flags, code=2).stderr
    )


def test_every_dropped_training_row_has_its_reason(cultures, tmp_path):
    labels = cultures[["sample", "species"]].assign(Mode=cultures["Trophic mode"], contamination=0)
    labels.loc[[0, 1, 2, 3], "Mode"] = ["Phot/Mix", "Un", "", "heterotrophic"]
    labels.loc[4, "contamination"] = 60
    table = cultures.drop(columns=["species", "Trophic mode"]).rename(columns={"sample": "M_id"})
    table.iloc[5, 6:] = 0
    (tmp_path / "exclude.txt").write_text(f"To leave out\n{cultures.loc[6, 'sample']}\ncultura SP. 24\n")
    options = {
        "exclude": tmp_path / "exclude.txt",
        "min_pfams": 10,
        "require": "contamination<=50",
        "trees": 5,
    }
    rows = trophic.train(table, tmp_path / "model", labels=labels[::-1], **options)
    assert rows["status"][:8].tolist() == [
        *["label of several modes", "label is no mode", "no label", "used"],
        *["fails contamination<=50", "under 10 Pfams above zero", "on the exclusion list", "used"],
    ]
    assert set(rows.loc[rows["species"] == "Cultura sp. 24", "status"]) == {"on the exclusion list"}


def test_faulty_training_input(cultures, tmp_path):
    with pytest.raises(InputError, match="names no row"):
        trophic.train(cultures, tmp_path, labels=pd.DataFrame({"sample": ["x"], "label": ["Het"]}))
    with pytest.raises(InputError, match="not two modes"):
        trophic.train(cultures[cultures["Trophic mode"] == "Het"], tmp_path)
    with pytest.raises(InputError, match="has no species"):
        trophic.evaluate(cultures.drop(columns="species"))


def test_strains_are_one_species():
    names = [
        "Prorocentrum minimum, Strain CCMP1329",
        "Prorocentrum_minimum",
        "Ochromonas sp. BG-1",
        "Ochromonas sp. CCMP1393",
    ]
    assert list(map(species_of, names)) == ["Prorocentrum minimum"] * 2 + names[2:]


def test_a_saved_model_on_cultures(cultures, cruise):
    rows = cultures[cultures["Trophic mode"] == "Phot"][:6].assign(species="x", condition=list("aabbcc"))
    rows["Trophic mode"] = ["Phot/Mix", "Phot/Mix", "Het/Mix", "Het/Mix", "Phot", "Phot"]
    rows["sample"] = [*"12345", rows["sample"].iloc[5]]
    tables = trophic.evaluate(rows, model=cruise[0] / "model")
    assert tables["culture_scores"][["right", "of"]].to_numpy().tolist() == [[3, 5], [2, 3]]
    assert tables["cultures"]["status"].iloc[5] == "in the model's training rows"


def test_the_real_cultures_have_the_published_baseline(data, real_model, tmp_path):
    folder = data / "trophic/labelled"
    labels = pd.read_csv(folder / "testTranscriptomes_labels.csv")
    table = folder / "testTranscriptomes.csv"
    trophic.train(table, tmp_path, labels=labels.query("label_source == 'TOPAZ'"), min_pfams=50, trees=20)
    scores = trophic.evaluate(table, model=tmp_path, labels=labels.query("label_source == 'MarPRISM'"))[
        "culture_scores"
    ]
    assert scores["of"].tolist() == [76, 27]
    assert scores.loc[0, "right_if_always_phot"] == 44
    used = pd.read_csv(real_model / "training_rows.tsv", sep="\t").query("status == 'used'")
    assert (len(used), used["species"].nunique()) == (106, 46)
