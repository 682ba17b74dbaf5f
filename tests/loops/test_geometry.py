import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from scipy.spatial.transform import Rotation

from txinfer.loops.geometry.chain import physical
from txinfer.loops.geometry.clusters import shape_clusters
from txinfer.loops.geometry.frame import in_frame, local_angles, rmsd
from txinfer.loops.simulate import simulate

seeds, lengths = st.integers(0, 2**31), st.integers(6, 32)


@given(seeds, lengths)
def test_the_frame_undoes_any_rigid_motion_and_keeps_handedness(seed, length):
    rng = np.random.default_rng(seed)
    xyz, size = rng.normal(0, 5, (1, length + 2, 3)), np.array([length])
    framed = in_frame(xyz, size)
    moved = Rotation.random(random_state=rng).apply(xyz[0])[None] + rng.normal(0, 50, 3)
    np.testing.assert_allclose(in_frame(moved, size), framed, atol=1e-8)
    own = framed[0, :length]
    np.testing.assert_allclose([*own[0], *own[-1, 1:], own[:, 1].mean()], 0, atol=1e-9)
    assert own[-1, 0] > 0
    assert own[:, 2].mean() > 0
    assert not framed[0, length:].any()
    np.testing.assert_allclose(local_angles(own[None]), local_angles(xyz[:, :length]), atol=1e-8)


@given(seeds, lengths, st.sampled_from([(0, 0, 0), (1, 0, 0), (2, 2, 0), (1, 1, 1), (3, 3, 3), (9, 9, 9)]))
def test_any_prediction_becomes_a_physical_chain(seed, length, spread):
    """Even one that is collapsed, straight, flat or torn apart."""
    rough = np.random.default_rng(seed).normal(0, spread, (length, 3)).cumsum(axis=0)
    apart = squareform(pdist(physical(rough[None], np.array([length]))[0]))
    np.testing.assert_allclose(np.diagonal(apart, 1), 3.8, atol=0.02)
    assert np.diagonal(apart, 2).min() > 5.15
    assert np.diagonal(apart, 2).max() < 7.35
    assert apart[np.triu_indices(length, 3)].min() > 4


def test_a_physical_chain_stays_and_a_shrunken_one_moves_little():
    loops = simulate(0, 50)
    assert rmsd(physical(loops.xyz, loops.lengths), loops.xyz, loops.lengths).max() < 0.03
    shrunken = loops.xyz * 0.9
    moved = rmsd(physical(shrunken, loops.lengths), shrunken, loops.lengths)
    assert (moved < rmsd(loops.xyz, shrunken, loops.lengths)).all()


def test_a_prediction_that_is_no_number_is_never_passed_on():
    with pytest.raises(FloatingPointError):
        physical(np.full((1, 10, 3), np.nan), np.array([10]))


def test_clusters_are_within_a_length_and_the_largest_comes_first():
    xyz = np.random.default_rng(0).normal(0, 0.1, (33, 10, 3))
    xyz[:10] += 5
    clusters = shape_clusters(xyz, np.array([10] * 30 + [9] * 3), 2, seed=0)
    assert clusters.tolist() == [1] * 10 + [0] * 23
