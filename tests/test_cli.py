import re
import subprocess
import sys

import pytest
import typer.main

import txinfer as package
from txinfer.cli import app

ANALYSES = ["splicing", "trophic", "pseudotime", "platforms", "loops"]


def commands(analysis):
    return typer.main.get_command(app).commands[analysis].commands


@pytest.mark.parametrize("analysis", ANALYSES)
def test_every_command_has_a_python_function(analysis):
    for name in commands(analysis):
        assert callable(getattr(getattr(package, analysis), {"study": "run_study"}.get(name, name)))


@pytest.mark.parametrize("flag", ["--samples", "--reference", "--covariates", "--preset", "--seed"])
def test_an_option_is_of_one_kind_everywhere(flag):
    options = [
        option
        for analysis in ANALYSES
        for command in commands(analysis).values()
        for option in command.params
        if flag in option.opts
    ]
    assert len(options) > 1
    assert len({option.multiple for option in options}) == 1


def test_help_imports_no_numeric_library():
    code = "import sys, txinfer.cli; print(*{'numpy', 'pandas', 'numba', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_demo_recovers_its_truth(demo):
    folder, printed = demo
    exact, true = map(int, re.search(r"(\d+) of (\d+) transcripts", printed).groups())
    assert exact >= 0.8 * true
    assert str(folder / "splicing/report.html") in printed
    assert "trophic: 8 of 8 planted modes" in printed
    assert float(re.search(r"pseudotime: Spearman ([\d.]+)", printed)[1]) > 0.8
    assert int(re.search(r"platforms: (\d+) of 30", printed)[1]) >= 27
    error, expected, of_mean_shape = map(float, re.findall(r"\d\.\d\d", printed.partition("loops:")[2])[:3])
    assert 0.7 * expected < error < min(1.3 * expected, 0.7 * of_mean_shape)
    assert "<svg" in (folder / "splicing/report.html").read_text()


def test_a_missing_file_is_bad_input(txinfer, tmp_path):
    done = txinfer("splicing", "run", tmp_path / "absent.csv", "-o", tmp_path / "out", code=2)
    assert "absent.csv: No such file" in done.stderr
    assert list(tmp_path.iterdir()) == []
