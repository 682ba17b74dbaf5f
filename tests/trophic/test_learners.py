import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from xgboost import DMatrix, XGBClassifier

from txinfer.trophic.model import ensemble
from txinfer.trophic.model.learners import fit_trees
from txinfer.trophic.settings import LearnerSettings


def problem(seed):
    rng = np.random.default_rng(seed)
    modes = rng.integers(0, 3, 150)
    rows = rng.lognormal(rng.normal(0, 0.7, (3, 12))[modes], 1) * (rng.random((150, 12)) < 0.7)
    return rows[:90].astype(np.float32), modes[:90], rows[90:].astype(np.float32)


@pytest.mark.parametrize("seed", range(6))
def test_boosted_trees_equal_xgboost_on_scaled_values(seed, monkeypatch):
    monkeypatch.setattr(ensemble, "_CELLS", 20_000)
    rows, modes, new = problem(seed)
    gamma, depth = seed % 2, 2 + seed
    booster = XGBClassifier(
        n_estimators=60, max_depth=depth, gamma=gamma, learning_rate=0.1, tree_method="exact", base_score=0.5
    )
    theirs = make_pipeline(MinMaxScaler(), booster).fit(rows, modes)
    trees = fit_trees(rows, modes, LearnerSettings(trees=60, depth=depth, gamma=gamma))
    np.testing.assert_allclose(ensemble.probabilities(trees, new), theirs.predict_proba(new), atol=1e-5)

    paths = booster.get_booster().predict(
        DMatrix(theirs[0].transform(new)), pred_contribs=True, approx_contribs=True
    )
    _, features, moved = zip(*ensemble.contributions(trees, new), strict=True)
    np.testing.assert_allclose(np.concatenate(moved, axis=2).T, paths[:, :, features[0]], atol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_forest_equals_scikit_learn_even_on_its_thresholds(seed):
    rows, modes, new = problem(seed)
    theirs = RandomForestClassifier(30, random_state=seed).fit(rows, modes)
    root = theirs.estimators_[0].tree_
    new[0, root.feature[0]] = root.threshold[0]
    trees = fit_trees(rows, modes, LearnerSettings("random-forest", trees=30, seed=seed))
    np.testing.assert_allclose(ensemble.probabilities(trees, new), theirs.predict_proba(new), atol=1e-9)


@pytest.mark.parametrize("learner", ["xgboost", "random-forest"])
@pytest.mark.parametrize("seen", [[0, 2], [1]])
def test_a_mode_that_was_never_seen_is_never_called(learner, seen):
    rows, modes, new = problem(0)
    keep = np.isin(modes, seen)
    chances = ensemble.probabilities(
        fit_trees(rows[keep], modes[keep], LearnerSettings(learner, trees=10)), new
    )
    np.testing.assert_allclose(chances[:, seen].sum(axis=1), 1)
