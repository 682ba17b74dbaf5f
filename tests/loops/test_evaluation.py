import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer.core.errors import InputError
from txinfer.loops.evaluation import scores, splits, trials
from txinfer.loops.identity import alike, cluster_folds
from txinfer.loops.library import library_files, read_library
from txinfer.loops.loopset import LoopSet
from txinfer.loops.recipe import Design, Recipe
from txinfer.loops.settings import Kind, SplitSettings


def parts_of(loops, kinds=tuple(Kind), **settings):
    return splits.split(loops, kinds, SplitSettings(**settings), None, 0)[0]


@given(st.lists(st.text("AC", min_size=6, max_size=9), min_size=2, max_size=30), st.integers(2, 6))
def test_alike_sequences_share_a_fold(sequences, count):
    folds = cluster_folds(sequences, count, 0.8, seed=0)
    first, second = alike(sequences, sequences, 0.8).nonzero()
    assert (folds[first] == folds[second]).all()


def test_identity_is_reached_at_the_threshold():
    assert alike(["A" * 15], ["A" * 12, "A" * 11], 0.8).toarray().tolist() == [[True, False]]


@pytest.mark.parametrize("settings", [{}, {"date": "2012-01-01"}], ids=["cluster", "date"])
def test_neither_a_sequence_nor_a_fragment_chosen_for_it_leaks(solved, settings):
    real = solved[1]
    kin = real.about.assign(set="can", cdr3="C" + "W" + real.about["cdr3"].str[2:], deposited="")
    chosen = real.about.assign(
        set="put", cdr3=real.about["cdr3"].str[::-1], like=real.about["cdr3"], deposited=""
    )
    loops = LoopSet(pd.concat([real.about, kin, chosen], ignore_index=True), np.tile(real.xyz, (3, 1, 1)))
    parts = parts_of(loops, **settings)
    for train, test in parts:
        assert set(train.about["set"]) == set(Kind)
        assert set(train.about.index % len(real)).isdisjoint(test.about.index)
        if settings:
            assert train.about["deposited"].max() <= settings["date"] < test.about["deposited"].min()
    assert settings or sum(len(part.test) for part in parts) == len(real)


def test_splits_that_cannot_be_made(solved):
    for settings, message in (
        ({"split": "sets"}, "learnt and tested"),
        ({"date": "2030-01-01"}, "the last is"),
    ):
        with pytest.raises(InputError, match=message):
            parts_of(solved[1], **settings)
    with pytest.raises(InputError, match="No loop is of 'can'"):
        parts_of(solved[1], [Kind.CANONICAL])


def test_the_test_part_steers_nothing_and_the_error_is_honest(solved):
    (part,) = parts_of(solved[1], date="2014-01-01")
    moved = part._replace(test=LoopSet(part.test.about, part.test.xyz * 2))
    design = Design(blocks=1, schedule="plateau", scaling="max_abs", batches=200, learning_rate=0.005)
    recipe = Recipe(designs=(design,), members=1, held_out_fits=2)
    found, other = (trials.try_recipe("m", recipe, [each], range(1), 2).residues for each in (part, moved))
    stated = [*trials.PREDICTED, "expected_error"]
    assert found[stated].equals(other[stated])
    assert 0.75 < scores.of_methods(scores.of_loops(found))["error_ratio"][0] < 1.25


def baseline_scores(parts):
    return scores.of_methods(scores.of_loops(trials.try_baselines(parts, range(1), 1))).set_index(
        ["subset", "method"]
    )


def test_the_baselines_on_the_published_split(data):
    loops = read_library(library_files([data / "loops/split_2017_len13"]), keep_broken=True)[0]
    for drop_shared, expected in ((False, [3.17, 1.52]), (True, [3.50, 2.03])):
        found = baseline_scores(parts_of(loops, [Kind.CANONICAL], split="sets", drop_shared=drop_shared))
        assert found.loc["loops", "loops"].tolist() == [69] * 3
        np.testing.assert_allclose(found.loc["loops", "x_mse"][:2], expected, atol=0.06)


def test_the_date_split_finds_the_later_sequences(data):
    parts = parts_of(read_library([data / "loops/cdr3_observations.csv"])[0], date="2017-04-30")
    assert set(parts[0].test.sequences) == set(pd.read_csv(data / "loops/late_test_sequences.csv")["cdr3"])
    assert baseline_scores(parts).loc[("sequences", "mean shape"), "rmsd"] == pytest.approx(2.16, abs=0.01)
