import gemmi
import numpy as np
import pandas as pd
import pytest

from txinfer import loops
from txinfer.core.errors import InputError
from txinfer.loops.library import library_files, read_library
from txinfer.loops.loopset import LoopSet
from txinfer.loops.prediction.files import write_structure
from txinfer.loops.settings import ModelFormat
from txinfer.loops.simulate import simulate
from txinfer.loops.structures import copies
from txinfer.loops.structures.domains import _CONSENSUS


def receptor(folder, loop, locus="TRB", tail="GPGTRLTVL", kind=ModelFormat.PDB, change=lambda xyz: xyz):
    """A V domain whose framework is a ring, so that its two Cys meet, with this loop on it."""
    framework, cdr3 = _CONSENSUS[locus][0][:-1], loop.sequences[0]
    turn = 2 * np.pi * (np.arange(len(framework)) - len(framework)) / (len(framework) - 1)
    ring = (
        3.8 * (len(framework) - 1) / (2 * np.pi) * np.column_stack([0 * turn, np.sin(turn), np.cos(turn) - 1])
    )
    own = change(loop.xyz[0, : len(cdr3)].copy())
    xyz = np.vstack([ring, own, own[-1] + np.outer(np.arange(1, len(tail) + 1), [3.8, 0, 0])])
    folder.mkdir(exist_ok=True)
    write_structure(folder, sequence := framework + cdr3 + tail, xyz + 7, np.zeros(len(xyz)), kind)
    return (folder / f"{sequence}.{kind}").rename(folder / f"{len(list(folder.iterdir()))}.{kind}")


@pytest.fixture(scope="module")
def loop():
    return simulate(2, 1)


def test_each_chain_gives_its_loop_or_a_reason(loop, tmp_path):
    def torn(xyz):
        xyz[5] += 9
        return xyz

    folder = tmp_path / "in"
    receptor(folder, loop)
    receptor(folder, loop, "TRA", "GKGTRVTVEP", ModelFormat.CIF)
    receptor(folder, loop, change=torn)
    receptor(folder, loop, tail="AAAAAA")
    receptor(folder, loop, "IGL")
    found = loops.extract(folder, tmp_path / "out")
    assert found[["cdr3", "locus"]].values.tolist() == [
        [loop.sequences[0], "TRB"],
        [loop.sequences[0], "TRD"],
    ]
    np.testing.assert_allclose(
        read_library(library_files([tmp_path / "out"]))[0].xyz[1], loop.xyz[0], atol=3e-3
    )
    reasons = pd.read_table(tmp_path / "out/left_out.tsv")["reason"]
    assert reasons.str[:10].tolist() == ["chain brea", "no J motif", "no T-cell "]


def test_a_fragment_is_found_by_shape_and_remembers_its_cdr3(loop, tmp_path):
    receptor(tmp_path / "in", loop)
    receptor(tmp_path / "in", loop, "IGH")
    length = loop.lengths[0]
    write_structure(tmp_path / "in", "A" * length, loop.xyz[0], np.zeros(length), ModelFormat.PDB)
    write_structure(
        tmp_path / "in", "G" * length, loop.xyz[0] * [1, -1, 1], np.zeros(length), ModelFormat.PDB
    )
    found = loops.extract(tmp_path / "in", fragments=True, fragment_rmsd=0.5)
    assert found["set"].tolist() == ["cdr", "can", "put"]
    assert found["like"].tolist() == ["", *loop.sequences * 2]


def test_copies_merge_to_a_real_one_or_as_published_to_their_mean(loop):
    about = pd.concat([loop.about] * 4, ignore_index=True).assign(set="can", like_rmsd=[0.5, 0.5, 0.52, 0.9])
    shifts = np.array([0.0, 1, 5, 30])
    several = LoopSet(about, loop.xyz + shifts[:, None, None] * [1, 0, 0])
    for published, shift in ((False, 1), (True, 2)):
        merged = copies.merge(several, 0.05, published)
        assert merged.about["copies"].tolist() == [3]
        np.testing.assert_allclose(merged.xyz, loop.xyz + np.array([shift, 0, 0]))
    np.testing.assert_allclose(copies.spread(several)[["sd_x", "sd"]], shifts.std(ddof=1), atol=1e-3)


@pytest.mark.parametrize("content", [b"", b"cdr3\nCASSF\n", b"data_x\nloop_\n_a.b\n'open", b"\x1f\x8b\x08"])
def test_a_file_that_is_no_structure_is_named(content, tmp_path):
    (tmp_path / "bad.pdb").write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.pdb"):
        loops.extract(tmp_path, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_real_structures(data, tmp_path):
    folder = data / "loops/structures"
    found = loops.extract(folder, tmp_path)
    observed = pd.read_csv(data / "loops/cdr3_observations.csv", dtype=str).rename(
        columns={"pdb_id": "structure"}
    )
    observed = observed[observed["structure"].isin(path.name[:4] for path in folder.iterdir())]
    keys = ["structure", "chain", "cdr3", "locus"]
    assert sorted(found[keys].values.tolist()) == sorted(observed[keys].values.tolist())
    observed.to_csv(tmp_path / "observed.csv", index=False)
    ours, theirs = (read_library([tmp_path / name])[0] for name in ("loops.tsv", "observed.csv"))
    np.testing.assert_allclose(ours.xyz, theirs.xyz, atol=0.02)
    reasons = pd.read_table(tmp_path / "left_out.tsv").set_index("file")["reason"]
    assert reasons["3gjf.pdb.gz"] == "no T-cell receptor"
    assert reasons["8d5p.cif.gz"].startswith("chain break")
    pdb, cif = (loops.extract(folder / f"4nhu.{kind}.gz") for kind in ("pdb", "cif"))
    assert pdb.equals(cif)
    with pytest.raises(InputError, match="no T-cell receptor"):
        loops.extract(folder / "3gjf.pdb.gz")


def test_zero_occupancy_and_a_squeezed_trans_step_break_a_loop(data, tmp_path):
    structure = gemmi.read_structure(str(data / "loops/structures/1ao7.pdb.gz"))
    structure[0]["D"]["93"][0].get_ca().occ = 0
    first, second = (structure[0]["E"][number][0].get_ca() for number in ("95", "96"))
    first.pos += (second.pos - first.pos) * 0.12
    structure.write_pdb(str(tmp_path / "changed.pdb"))
    loops.extract([tmp_path / "changed.pdb", data / "loops/structures/6zkw.pdb.gz"], tmp_path / "out")
    reasons = pd.read_table(tmp_path / "out/left_out.tsv")["reason"].tolist()
    assert reasons[0] == "zero occupancy at 93"
    assert reasons[1].startswith("impossible step")
