import json
import shutil
from pathlib import Path

import gemmi
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from txinfer import loops
from txinfer.core.errors import InputError
from txinfer.loops.learning.store import DEFAULT_MODEL
from txinfer.loops.simulate import simulate_sequences

STORED = Path(__file__).parent / "format_1"
XYZ = ["x", "y", "z"]


def assert_physical(coordinates):
    for _, own in coordinates.groupby("cdr3"):
        xyz = own[XYZ].to_numpy()
        apart = squareform(pdist(xyz))
        assert np.abs(np.diagonal(apart, 1) - 3.8).max() < 0.02
        assert apart[np.triu_indices(len(xyz), 2)].min() > 4
        assert np.abs([*xyz[0], *xyz[-1, 1:], xyz[:, 1].mean()]).max() < 1e-3


def test_a_shape_depends_on_neither_company_nor_threads(txinfer, tmp_path):
    sequences = [
        *simulate_sequences(np.random.default_rng(0), 300, (10, 19)),
        "C" + "P" * 17 + "F",
        "CWWWWWWWWW",
    ]
    together = loops.predict(sequences, threads=2).coordinates
    assert_physical(together)
    (tmp_path / "one.txt").write_text(sequences[200])
    txinfer("loops", "predict", tmp_path / "one.txt", "-o", tmp_path / "out", "--threads", 1)
    alone = pd.read_table(tmp_path / "out/coordinates.tsv")
    assert list(alone) == ["cdr3", "position", "residue", *XYZ, "expected_error"]
    assert alone.values.tolist() == together[together["cdr3"] == sequences[200]].values.tolist()
    errors = alone["expected_error"]
    assert errors[0] == 0 < errors[1] < errors[len(errors) // 2] / 2


@pytest.mark.parametrize("kind", ["pdb", "cif"])
def test_models_hold_the_table_and_a_rerun_leaves_none_stale(kind, tmp_path):
    frame = pd.DataFrame(
        {"junction_aa": ["CASSLGQGYEQYF", "CAVMDSNYQLIW", "CASS*F"], "duplicate_count": [1, 9, 99]}
    )
    loops.predict(frame, tmp_path)
    found = loops.predict(frame, tmp_path, model_format=kind, max_models=1)
    assert [path.name for path in (tmp_path / "models").iterdir()] == [f"CAVMDSNYQLIW.{kind}"]
    (chain,) = gemmi.read_structure(str(tmp_path / found.shapes["model"][1]))[0]
    own = found.coordinates[found.coordinates["cdr3"] == "CAVMDSNYQLIW"]
    assert gemmi.one_letter_code([residue.name for residue in chain]) == "CAVMDSNYQLIW"
    atoms = [[*residue[0].pos.tolist(), residue[0].b_iso] for residue in chain]
    np.testing.assert_allclose(atoms, own[[*XYZ, "expected_error"]], atol=0.006)


def test_no_usable_row_is_an_error_that_names_the_cause(tmp_path):
    with pytest.raises(InputError, match=r"missing flanks \(2\).*--add-flanks"):
        loops.predict(["ASSLGQGYEQY", "AVMDSNYQLI"], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_sheets_names_stay_text(tmp_path):
    (tmp_path / "a.txt").write_text("CASSLGQGYEQYF\n")
    (tmp_path / "b.fa").write_text(">x\nCASSLGQGYEQYF\n")
    (tmp_path / "sheet.csv").write_text("sample,repertoire\n<script>x</script>,a.txt\n001,b.fa\n")
    found = loops.predict(tmp_path / "sheet.csv", tmp_path / "out")
    assert found.rows["sample"].tolist() == ["001", "<script>x</script>"]
    assert found.shapes["rows"].tolist() == [2]
    assert "<script>x" not in (tmp_path / "out/report.html").read_text()


def test_the_real_repertoires(data):
    entries = {"10x": 4004, "airr_bulk": 1000, "airr_like": 3000, "airr_mouse": 5, "vdjdb": 2 * 2533}
    fewest_shapes = {"10x": 3000, "airr_mouse": 2}  # their other contigs have no productive CDR3
    for name, count in entries.items():
        (file,) = (data / "loops/repertoires").glob(f"{name}*")
        found = loops.predict(file)
        assert len(found.rows) == count
        assert (found.rows["status"] == "ok").sum() >= fewest_shapes.get(name, 0.8 * count)
        assert set(found.rows["cdr3"]) - {""} == set(found.coordinates["cdr3"])
        assert found.rows["flanks_added"].any() == (name == "airr_bulk")
        assert_physical(found.coordinates[found.coordinates["cdr3"].isin(found.shapes["cdr3"][::20])])


def test_the_default_model_is_small_and_holds_no_sequence():
    assert sum(path.stat().st_size for path in DEFAULT_MODEL.iterdir()) < 5e6
    assert "CAS" not in (text := (DEFAULT_MODEL / "model.json").read_text())
    assert json.loads(text)["lengths"] == [10, 19]


def test_a_stored_model_of_format_1_predicts_as_it_did(tmp_path):
    expected = pd.read_table(STORED / "coordinates.tsv")
    found = loops.predict(expected["cdr3"].unique(), model=STORED).coordinates
    np.testing.assert_allclose(found[[*XYZ, "expected_error"]], expected[[*XYZ, "expected_error"]], atol=0.02)
    copy = shutil.copytree(STORED, tmp_path / "model")
    shutil.copy(copy / "member_2.npz", copy / "member_1.npz")
    with pytest.raises(InputError, match="damaged"):
        loops.predict(expected["cdr3"], model=copy)
