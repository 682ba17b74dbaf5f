import shutil

import pandas as pd
import pytest

from txinfer import pseudotime
from txinfer.pseudotime.demo import prepare

ODD = "$(touch pwned) 'é'/<b>*"


@pytest.fixture
def inputs(tmp_path):
    prepare(tmp_path / "my cells", seed=1)
    shutil.copy(tmp_path / "my cells/qpcr.tsv", tmp_path / "my cells/it's.tsv")
    return tmp_path / "my cells"


def test_data_sets_take_their_own_markers_or_the_parameters(nextflow, same_tables, inputs, tmp_path):
    rows = [
        {"sample": ODD, "expression": "it's.tsv", "Up": "UP1;UP3", "down": "DOWN2", "time": "UP1=0.4:0.2"},
        {"sample": "001", "expression": "it's.tsv"},
        {"sample": "NA", "expression": "rna_seq.tsv", "markers": "markers.tsv"},
    ]

    def run(rows):
        pd.DataFrame(rows).to_csv(inputs / "sheet.csv", index=False)
        options = "--up", "UP1,UP5", "--switch", "DOWN4", "--transient", "TRANSIENT7", "--write_h5ad", "false"
        return nextflow("-resume", "--pseudotime", inputs / "sheet.csv", "--engine", "laplace", *options)

    assert len(run(rows)["PSEUDOTIME_FIT"]) == 3
    out = tmp_path / "out/pseudotime"
    summary = pd.read_table(out / "summary.tsv", dtype=str, keep_default_na=False).set_index("sample")
    assert summary["markers"].to_dict() == {ODD: "3", "001": "4", "NA": "7"}
    options = {"up": "UP1,UP3", "down": "DOWN2", "time": "UP1=0.4:0.2", "engine": "laplace"}
    pseudotime.fit(inputs / "qpcr.tsv", tmp_path / "command", **options)
    same_tables(out / summary.loc[ODD, "folder"], tmp_path / "command")
    assert "<b>*" not in (out / "report.html").read_text()

    (out / "001/notes.txt").write_text("mine")
    assert "PSEUDOTIME_FIT" not in run(rows[:2])
    assert not (out / "NA/cells.tsv").exists()
    assert (out / "001/notes.txt").exists()
    assert (out / "001/plots/expression.svg").exists()


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("sample,expression\na,qpcr.tsv\n", "row 2: for 'a'. No marker is named"),
        pytest.param(
            "sample,expression,up,transients\na,qpcr.tsv,UP1,TRANSIENT7\n",
            "Name it 'transient'",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "sample,expression,markers\na,qpcr.tsv,absent.tsv\n",
            "there is no file absent.tsv",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_bad_sheet_stops_before_any_fit(nextflow, inputs, sheet, message):
    (inputs / "sheet.csv").write_text(sheet)
    assert message in nextflow("--pseudotime", inputs / "sheet.csv", fails=True)
