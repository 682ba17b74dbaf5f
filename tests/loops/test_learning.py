from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer import loops
from txinfer.core.errors import InputError
from txinfer.loops.alphabet import KIDERA_FACTORS, tokenize
from txinfer.loops.evaluation.baselines import mean_shape
from txinfer.loops.geometry.frame import rmsd
from txinfer.loops.learning.batches import Batches, cluster_weights
from txinfer.loops.learning.features import Windows
from txinfer.loops.learning.fitting import Schedule, fit_member, pretrain
from txinfer.loops.learning.targets import Target
from txinfer.loops.loopset import LoopSet
from txinfer.loops.recipe import Design, read_recipe, read_recipes

SMALL = {"channels": 16, "dense_layers": (32,), "batch_size": 32, "batches": 200, "learning_rate": 0.02}
SMALL |= {"window": 6, "dropout": 0.05, "masking": 0}
CHOICES = {
    "dense": {"encoding": "two_hot", "target": "steps", "optimizer": "nadam", "schedule": "plateau"},
    "convolutional": {"encoding": "kidera", "scaling": "min_max", "scale_by": "column", "loss": "mse"},
    "bidirectional_gru": {"padding": "omega", "sample_weights": "fading", "schedule": "constant"},
    "convolutional_gru": {"position": "relative_and_length", "scaling": "max_abs", "distance_weight": 0.1},
}


@pytest.mark.parametrize("network", CHOICES)
def test_the_studys_parts_combine_and_fit_their_loops(network, solved):
    train, rng = solved[1], np.random.default_rng(0)
    design = Design(**SMALL | CHOICES[network], network=network)
    member, losses = fit_member(design, pretrain(design, train[:0], rng), train, rng)
    assert len(losses) == 8
    assert member.mean_rmsd(train) < rmsd(mean_shape(train, train, 0, 1), train.xyz, train.lengths).mean()


def test_windows_pad_wrap_and_encode():
    tokens = tokenize(["CADEF"], 7).astype(np.int32)

    def first_window(**choices):
        return np.asarray(Windows(Design(window=2, **{"encoding": "one_hot"} | choices))(tokens))[0, 0]

    assert first_window().sum(axis=1).tolist() == [0, 0, 1, 1, 1]
    assert first_window(padding="omega").argmax(axis=1).tolist() == [3, 4, 1, 0, 2]
    assert np.flatnonzero(first_window(encoding="two_hot")[3]).tolist() == [0, 21 + 1]
    np.testing.assert_allclose(first_window(encoding="kidera")[2], KIDERA_FACTORS[1], atol=1e-6)
    np.testing.assert_allclose(np.corrcoef(KIDERA_FACTORS.T), np.eye(10), atol=0.1)


@given(
    st.sampled_from(["coordinates", "steps"]),
    st.sampled_from(["none", "min_max", "max_abs"]),
    st.sampled_from(["overall", "column"]),
)
def test_targets_return_to_the_coordinates_and_scale_on_training_alone(solved, target, scaling, scale_by):
    train = solved[1][solved[1].lengths < 15]
    fitted = Target.of(train, Design(target=target, scaling=scaling, scale_by=scale_by))
    np.testing.assert_allclose(
        fitted.decode(fitted.encode(solved[1]), solved[1].lengths), solved[1].xyz, atol=1e-9
    )
    if scaling != "none":
        assert np.abs(fitted.encode(train)[train.tokens > 0]).max() == pytest.approx(1)


def test_rare_shapes_weigh_more_and_the_weights_fade(solved):
    some = solved[1][solved[1].lengths == 13][:20]
    some = LoopSet(some.about, some.xyz + 50 * (np.arange(20) < 4)[:, None, None])
    np.testing.assert_allclose(cluster_weights(some, 2), [1] * 4 + [np.log(4) / np.log(16)] * 16)
    design = Design(sample_weights="fading", shape_clusters=2)
    weights = (
        Batches(some, design, Target.of(some, design), np.random.default_rng(0))
        .draw(np.array([0, 1.0]))
        .weights
    )
    assert weights.min(axis=1).tolist() == [0.5, 1]


def test_sets_get_their_shares_of_a_batch(solved):
    mixed = LoopSet(solved[1].about.assign(set=["cdr"] * 20 + ["can"] * 30 + ["put"] * 150), solved[1].xyz)
    design = Design(canonical_share=0.1, putative_share=0.3)
    kinds = (
        Batches(mixed, design, Target.of(mixed, design), np.random.default_rng(0)).draw(np.zeros(200)).kinds
    )
    np.testing.assert_allclose(np.bincount(kinds.ravel()) / kinds.size, [0.6, 0.1, 0.3], atol=0.02)


def test_the_rate_falls_after_the_patience():
    schedule, rates = Schedule(Design(schedule="plateau", learning_rate=0.1, plateau_patience=2)), []
    for error in (3, 2, 2.5, 1, 1, 1, 1):
        schedule.observe(error)
        rates.append(schedule.rates(np.zeros(1), 10)[0])
    assert rates == pytest.approx([0.1] * 5 + [0.03] * 2)


def test_settings_files(tmp_path):
    study = read_recipes(Path(__file__).parents[2] / "examples/loops_study.toml", published=False)
    assert len(set(study.values())) == len(study)
    assert study["txinfer"].designs == read_recipe(None, published=False).designs
    (file := tmp_path / "settings.toml").write_text('Encoding = "Kidera"')
    assert {design.encoding for design in read_recipe(file, published=False).designs} == {"kidera"}
    for text, message in {
        "windwo = 4": "'window'",
        'network = "gru"': "window must be 1",
        "dropout = 2": "dropout is 2",
        "network: gru": "not TOML",
        "[a]\n[b]": "several settings",
    }.items():
        file.write_text(text)
        with pytest.raises(InputError, match=message):
            read_recipe(file, published=False)


def test_a_model_is_the_same_on_any_number_of_threads(solved, tmp_path):
    table = pd.read_table(solved[0]).assign(set=["cdr"] * 100 + ["put"] * 100)
    table.to_csv(tmp_path / "loops.tsv", sep="\t", index=False)
    (settings := tmp_path / "small.toml").write_text(
        "members = 2\nheld_out_fits = 1\nblocks = 1\nbatches = 25\npretraining_batches = 25\nvariants = [{}]"
    )
    for threads in (2, 1):
        loops.train(tmp_path / "loops.tsv", tmp_path / str(threads), settings=settings, threads=threads)
    for name in ("model.json", "member_1.npz", "member_2.npz", "losses.tsv"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()
    table[:10].to_csv(tmp_path / "few.tsv", sep="\t", index=False)
    with pytest.raises(InputError, match="10 sequences"):
        loops.train(tmp_path / "few.tsv", tmp_path / "few")
