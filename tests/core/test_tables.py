import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer.core import sources
from txinfer.core.errors import InputError
from txinfer.core.tables import first_row, read_result, read_table, write_matrix, write_table

ROWS = [["sample", "group", "reads"], ["NA", "a b", "7"], ["001", "é", "100000"], ["1-Mar", "", "0"]]
CLEAN = "\n".join(",".join(row) for row in ROWS) + "\n"


def read(path):
    return read_table(path, first_row(lambda cells: "sample" in cells), "a table")


def cells(table):
    return [table.row(index) for index in range(len(table))]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        "Samples of May, second try\n\n" + CLEAN,
        "\n".join(",".join(f'"{cell}"' for cell in row) for row in ROWS),
    ],
)
def test_text_as_people_save_it(tmp_path, text):
    (tmp_path / "t.txt").write_bytes(text.encode())
    assert cells(read(tmp_path / "t.txt")) == ROWS


def test_gzip_workbook_and_parquet(tmp_path):
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0]).astype({"reads": int})
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    frame.set_index("sample").to_parquet(tmp_path / "t.parquet")
    for name in ("t.csv.gz", "t.xlsx", "t.parquet"):
        assert cells(read(tmp_path / name)) == ROWS, name


cell = st.text(st.characters(categories=["L", "N", "P", "S"], include_characters=" "), min_size=1).filter(
    lambda text: text == text.strip()
)


@given(rows=st.lists(st.lists(cell, min_size=2, max_size=2), max_size=5), separator=st.sampled_from(",;\t"))
def test_any_cells_survive(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["sample", "x"], *rows])
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(text.getvalue().encode())
    assert cells(read(path)) == [["sample", "x"], *rows]


def test_numbers_as_r_and_spreadsheets_write_them(tmp_path):
    (tmp_path / "t.tsv").write_text("sample\tn\na\t1e+05\nb\t30.0\nc\t7,00\nd\t12\n")
    assert read(tmp_path / "t.tsv").below_header().whole_numbers(1, "n").tolist() == [100000, 30, 7, 12]


@pytest.mark.parametrize("value", ["1.000", "1,234", "2.5", "-1", "", "many", "1.55e+01"])
def test_a_doubtful_number_is_refused_with_its_line(tmp_path, value):
    (tmp_path / "t.tsv").write_text(f"title\nsample\tn\na\t1\n\nb\t{value}\n")
    with pytest.raises(InputError, match=r"t\.tsv, row 5, column 'n'"):
        read(tmp_path / "t.tsv").below_header().whole_numbers(1, "n")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", CLEAN.encode("utf-16"), "not UTF-8"),
        ("t.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut short"),
        ("t.csv", b"name,group\na,b\n", "no table was recognised"),
        ("t.xlsx", CLEAN.encode(), "cannot be read"),
        ("t.parquet", CLEAN.encode(), "cannot be read"),
    ],
)
def test_unreadable_files_name_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


def test_results_keep_names_as_text_and_missing_numbers_missing(tmp_path):
    frame = pd.DataFrame({"sample": ["NA", "001", 'a"b'], "value": [float("nan"), 1.5, 2.0]})
    write_table(frame, tmp_path / "t.tsv")
    pd.testing.assert_frame_equal(read_result(tmp_path / "t.tsv", {"sample": "string"}), frame)


def test_a_matrix_keeps_its_names_and_numbers(tmp_path):
    names = pd.Index(["NA", "001", 'a "b"', "tab\there", "two\nlines", "é"], name="gene")
    frame = pd.DataFrame({"s 1": np.linspace(0, 1 / 3, 6), "s\t2": np.nan}, names)
    write_matrix(frame, tmp_path / "matrix.tsv")
    found = read_result(tmp_path / "matrix.tsv", {"gene": "string", "s\t2": "double"})
    pd.testing.assert_frame_equal(found.set_index("gene"), frame)


def test_a_table_past_the_limit_is_refused_by_its_inflated_size(tmp_path, monkeypatch):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"a,b\n" * 1000))
    monkeypatch.setattr(sources, "MOST_BYTES_READ_WHOLE", 4000)
    assert len(read_table(tmp_path / "t.csv.gz", first_row(any), "a table")) == 1000
    monkeypatch.setattr(sources, "MOST_BYTES_READ_WHOLE", 3999)
    with pytest.raises(InputError, match="the limit"):
        read_table(tmp_path / "t.csv.gz", first_row(any), "a table")
