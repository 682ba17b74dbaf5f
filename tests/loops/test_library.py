import numpy as np
import pandas as pd
import pytest

from txinfer.core.errors import InputError
from txinfer.loops.library import library_files, read_library


def test_the_three_layouts_give_the_same_loops(solved, tmp_path):
    ours = read_library([solved[0]])[0]
    ours = ours[ours.lengths == 13]
    axes = [
        pd.DataFrame(ours.xyz[:, :13, axis], index=pd.Index(ours.sequences, name="seq")) for axis in range(3)
    ]
    wide = pd.concat([each.add_prefix(name) for name, each in zip("xyz", axes, strict=True)], axis=1)
    wide.to_csv(tmp_path / "put.13.csv", sep=";", decimal=",")
    for name, each in zip("xyz", axes, strict=True):
        each[::-1].to_csv(tmp_path / f"can_coord_{name}.csv.gz")
    read, left_out = read_library(library_files([tmp_path]))
    assert left_out.empty
    assert read.about["set"].tolist() == ["can"] * len(ours) + ["put"] * len(ours)
    np.testing.assert_allclose(read.xyz, np.tile(ours.xyz[:, :13], (2, 1, 1)), atol=1e-9)
    with pytest.raises(InputError, match="holds one axis"):
        read_library([tmp_path / "can_coord_x.csv.gz"])


def test_unusable_loops_get_their_reasons(solved, tmp_path):
    table = pd.read_table(solved[0], keep_default_na=False)[:4]
    table.loc[0, "cdr3"] = "X" + table["cdr3"][0][1:]
    table.loc[1, "ca_xyz"] = "-9 " + table["ca_xyz"][1].split(maxsplit=1)[1]
    table.loc[2, ["cdr3", "ca_xyz"]] = "CAF", "0 0 0 2 0 3 4 0 0"
    table.to_csv(tmp_path / "loops.csv", index=False)
    loops, left_out = read_library([tmp_path / "loops.csv"])
    assert len(loops) == 1
    assert left_out["row"].tolist() == [2, 3, 4]
    assert left_out["reason"].str.split().str[0].tolist() == ["unknown", "impossible", "length"]
    assert len(read_library([tmp_path / "loops.csv"], keep_broken=True)[0]) == 2


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("ca_xyz", "1 2 3", "three numbers a residue"),
        ("deposited", "4/5/17", "no date"),
        ("set", "x", "no set"),
    ],
)
def test_a_faulty_cell_is_named(solved, tmp_path, column, cell, message):
    table = pd.read_table(solved[0], keep_default_na=False)
    table.loc[5, column] = cell
    table.to_csv(tmp_path / "loops.csv", index=False)
    with pytest.raises(InputError, match=f"row 7, column '{column}'.*{message}"):
        read_library([tmp_path / "loops.csv"])
