import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score
from sklearn.utils.estimator_checks import check_estimator

from txinfer.platforms.learning.choice import Training
from txinfer.platforms.learning.classifiers import Paths, kappa
from txinfer.platforms.learning.components import principal_axes
from txinfer.platforms.learning.forest import train_forest
from txinfer.platforms.learning.lasso import largest_penalty, lasso_path
from txinfer.platforms.methods import transformers as t
from txinfer.platforms.methods.ranks import ranks_among, row_ranks
from txinfer.platforms.settings import Classifier, Platform
from txinfer.platforms.statistics.linear import fit_genes

seeds = st.integers(0, 10_000)

STEPS = [
    t.Log,
    t.UnitRange,
    t.ZScore,
    t.WithinSampleRank,
    t.QuantileNormalizer,
    t.QuantileZScore,
    t.Nonparanormal,
]
STEPS += [t.FeatureQuantileNormalizer, t.ReferenceComBat, t.TrainingDistributionMatcher]


@pytest.mark.parametrize("step", STEPS)
def test_scikit_learns_own_checks(step):
    results = check_estimator(step(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@given(seeds, st.integers(1, 30))
def test_ranks_with_ties_and_gaps(seed, width):
    rng = np.random.default_rng(seed)
    rows = rng.integers(6, size=(4, width)).astype(float)
    assert (ranks_among(np.sort(rows), rows) == stats.rankdata(rows, axis=1) - 1).all()
    between = ranks_among(np.sort(rows), np.tile(np.linspace(-1, 7, 50), (4, 1)))
    assert (np.diff(between) >= 0).all()
    rows = (rows - 2) * rng.choice([1, -1, 1 + 2e-16, 1 + 9e-16], rows.shape)
    rows[rng.random(rows.shape) < 0.2] = np.nan
    np.testing.assert_array_equal(row_ranks(rows), stats.rankdata(rows, axis=1, nan_policy="omit") - 1)


@pytest.mark.parametrize("published", [False, True])
def test_npn_with_a_constant_first_gene(published):
    values = np.random.default_rng(0).poisson(3, (20, 5)).astype(float)
    values[:, 0] = 1
    scores = t.Nonparanormal(published).fit_transform(values)
    assert scores == pytest.approx(t.Nonparanormal().fit_transform(values[:, ::-1])[:, ::-1])


@given(seeds)
def test_weighted_fits_with_gaps_are_least_squares(seed):
    rng = np.random.default_rng(seed)
    design = np.column_stack([np.ones(12), rng.normal(size=12), np.arange(12) % 2])
    values, weights = rng.normal(size=(12, 3)), rng.uniform(0.2, 3, (12, 3))
    values[rng.integers(12), 0] = values[::2, 2] = np.nan
    fit = fit_genes(values, design, weights)
    for gene in range(2):
        known = ~np.isnan(values[:, gene])
        root = np.sqrt(weights[known, gene])
        solution, squares, *_ = np.linalg.lstsq(design[known] * root[:, None], values[known, gene] * root)
        assert (fit.effect[gene], fit.variance[gene]) == pytest.approx(
            (solution[-1], squares[0] / (known.sum() - 3))
        )
    assert np.isnan(fit.effect[2])


def classes_in_noise(seed, samples, features):
    rng = np.random.default_rng(seed)
    classes, values = np.arange(samples) % 3, rng.normal(size=(samples, features))
    values[:, :6] += rng.normal(size=(3, 6))[classes]
    return values - values.mean(axis=0), classes


@pytest.mark.parametrize("seed", range(3))
def test_the_lasso_is_scikit_learns(seed):
    values, classes = classes_in_noise(seed, 60, 80)
    penalties = largest_penalty(values, np.eye(3)[classes]) * np.geomspace(1.001, 0.1, 8)
    (none, _), *_, (weights, _) = lasso_path(values, np.eye(3)[classes], penalties, tolerance=1e-12)
    theirs = LogisticRegression(
        C=1 / (60 * penalties[-1]), l1_ratio=1, solver="saga", tol=1e-9, max_iter=50_000
    )
    assert not none.any()
    assert weights == pytest.approx(theirs.fit(values, classes).coef_, abs=1e-3)


def test_a_fit_in_the_samples_span_is_the_fit_on_the_genes():
    values, classes = classes_in_noise(0, 30, 200)
    paths = Paths(Classifier.LOGISTIC, values + 5, classes, 3)
    ours = paths.on_genes(list(paths.along())[2]).probabilities(values + 5)
    scaled = values / values.std(axis=0) / 200**0.5
    assert ours == pytest.approx(LogisticRegression().fit(scaled, classes).predict_proba(scaled), abs=2e-3)


def test_the_forest_predicts_as_scikit_learns_does():
    values, classes = classes_in_noise(1, 700, 30)
    values = values.round(1)
    forest = train_forest(values[:200], classes[:200], seed=0)
    theirs = (
        RandomForestClassifier(500, random_state=0).fit(values[:200], classes[:200]).predict(values[200:])
    )
    assert (forest.predict(values[:200]) == classes[:200]).all()
    ours = forest.predict(values[200:])
    assert (ours == theirs).mean() > 0.85  # it may try another number of genes
    assert (ours == classes[200:]).mean() > (theirs == classes[200:]).mean() - 0.03
    assert kappa(classes[200:], theirs) == pytest.approx(cohen_kappa_score(classes[200:], theirs))


@pytest.mark.parametrize("shape", [(10, 40), (40, 10)])
def test_principal_axes_are_the_singular_vectors(shape):
    values = np.random.default_rng(0).normal(3, 1, shape)
    centre, axes, _ = principal_axes(values, 4)
    assert np.abs(axes @ np.linalg.svd(values - centre)[2][:4].T) == pytest.approx(np.eye(4), abs=1e-8)


def test_thinning_keeps_people_whole_and_every_class():
    classes = np.repeat([0, 1, 2, -1], [600, 296, 4, 100])
    people = np.arange(1000.0)[:, None]
    training = Training(dict.fromkeys(Platform, people), np.tile(classes, 2), np.tile(np.arange(1000), 2))
    thinned = training.thinned(500, seed=0)
    assert np.bincount(thinned.classes + 1).tolist() == [50, 300, 148, 8]
    assert np.vstack(list(thinned.samples.values())).ravel().tolist() == thinned.people.tolist()
    assert set(np.bincount(thinned.people)) == {0, 2}
    assert training.thinned(2000, seed=0) is training
