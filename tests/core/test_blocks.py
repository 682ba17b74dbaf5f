import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer.core import sources
from txinfer.core.blocks import LargeTable
from txinfer.core.errors import InputError
from txinfer.core.tables import first_row


def read(path):
    """Ids, their lines, and the amounts in column b."""
    table = LargeTable(path, first_row(lambda cells: "b" in cells), "a table")
    blocks = list(table.blocks([0, table.first.index("b")]))
    return (
        [name for block in blocks for name in block.columns[0].to_pylist()],
        [line for block in blocks for line in block.lines],
        np.concatenate([block.amounts(range(1, 2), ["b"])[0] for block in blocks]).tolist(),
    )


@given(
    values=st.lists(st.floats(0, 1e9), min_size=1, max_size=30),
    separator=st.sampled_from(",;\t "),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    block_bytes=st.integers(1, 200),
    corner=st.booleans(),
)
def test_any_cut_into_blocks_gives_the_same_rows(
    tmp_path_factory, values, separator, newline, block_bytes, corner
):
    rows = [
        ["A title"],
        ["id", "a", "b"][not corner :],
        *([f"{n:03}", "x", repr(v)] for n, v in enumerate(values)),
    ]
    path = tmp_path_factory.mktemp("blocks") / "table.gz"
    path.write_bytes(gzip.compress(("\ufeff" + newline.join(map(separator.join, rows))).encode()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "_BLOCK_BYTES", block_bytes)
        names, lines, found = read(path)
    step = 2 if newline == "\n\n" else 1
    assert names == [row[0] for row in rows[2:]]
    assert lines == [1 + step * (2 + n) for n in range(len(values))]
    assert found == values


def test_a_workbook(tmp_path):
    pd.DataFrame({"id": ["NA"], "a": 1, "b": 2.5}).to_excel(tmp_path / "t.xlsx", index=False)
    assert read(tmp_path / "t.xlsx") == (["NA"], [2], [2.5])


def test_decimal_commas_and_missing_numbers(tmp_path):
    (tmp_path / "t.csv").write_text("id;b\nx;1,250\ny;0,5\nz;NA\nw;-nan\nv;\n")
    np.testing.assert_equal(read(tmp_path / "t.csv")[2], [1.25, 0.5, np.nan, np.nan, np.nan])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("y\t1\t1,250", "'1,250' is not a number"),
        ("y\t1\t-2", "'-2' is not a number"),
        ("y\t1\tinf", "'inf' is not a number"),
        ("y\t1", "2 cells, but 3"),
        ("y\t1\t2\t3", "4 cells, but 3"),
    ],
)
def test_faults_name_their_row(tmp_path, row, message):
    (tmp_path / "t.tsv").write_text(f"id\ta\tb\nx\t1\t2\n# a note\n{row}")
    with pytest.raises(InputError, match=f"row 4.*{message}"):
        read(tmp_path / "t.tsv")
