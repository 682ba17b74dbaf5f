"""The images, as far from this checkout as one machine can put them."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from txinfer import __version__
from txinfer.pseudotime.demo import prepare

REPOSITORY = Path(__file__).parents[2]
COMPILED = "[cache] data saved"

pytestmark = pytest.mark.images


@pytest.fixture
def isolated(tmp_path):
    """Flags under which inputs are copied, and a container has no network and sees only its task."""
    engine = os.environ["TXINFER_TEST_PROFILE"]
    walls = (
        "--network none --read-only --tmpfs /tmp"
        if engine in ("docker", "podman")
        else "--containall --net --network none"
    )
    (tmp_path / "isolated.config").write_text(
        f"process {{ stageInMode = 'copy'; scratch = true; containerOptions = '{walls}' }}\n"
        "env.NUMBA_DEBUG_CACHE = '1'\n"
    )
    return "-c", tmp_path / "isolated.config"


def test_the_test_profile_needs_no_shared_files_and_compiles_nothing(
    nextflow, isolated, same_results, tmp_path
):
    nextflow(*isolated, profile="test")
    tasks = [path.parent for path in tmp_path.glob("work/*/*/.command.run")]
    for task in tasks:
        launch = re.search(r"nxf_launch\(\) \{\n(.*)", (task / ".command.run").read_text())[1]
        mounted = {each.partition(":")[0] for each in re.findall(r" -[Bv] (\S+)", launch)}
        assert mounted == {str(task), str(REPOSITORY / "bin"), '"$NXF_TASK_WORKDIR"'}
    printed = "".join((task / ".command.out").read_text() for task in tasks)
    assert "[cache] data loaded" in printed
    assert COMPILED not in printed
    nextflow(profile="test", outdir="plain", in_images=False)
    same_results(tmp_path / "out", tmp_path / "plain")


def test_stan_is_built_already(nextflow, isolated, tmp_path):
    truth = prepare(tmp_path / "input", seed=0)["qpcr"]
    truth.expression.iloc[:40, :4].to_csv(tmp_path / "few.csv")
    (tmp_path / "sheet.csv").write_text("sample,expression,up,down\na,few.csv,UP1;UP3,DOWN2;DOWN4\n")
    nextflow(*isolated, "--pseudotime", "sheet.csv", "--engine", "stan", "--max_r_hat", 1.2, "--draws", 200)
    assert pd.read_table(tmp_path / "out/pseudotime/summary.tsv")["engine"].tolist() == ["stan"]
    found = pd.read_table(tmp_path / "out/pseudotime/a/cells.tsv")["pseudotime"]
    assert found.corr(pd.Series(truth.cell_times[:40]), method="spearman") > 0.7


def test_an_image_of_other_code_is_refused(nextflow, simulated, project):
    with (project / "src/txinfer/splicing/analysis.py").open("a") as source:
        source.write("# an upgrade\n")
    message = nextflow("--splicing", simulated / "samples.tsv", project=project, fails=True)
    assert "This image holds other code" in message


@pytest.mark.parametrize(
    ("image", "script"),
    [
        ("junctions", "splicing-simulate -o in && splicing-junctions in/S0001.bam -o a.bed"),
        ("pseudotime", "pseudotime-simulate -o in && pseudotime-fit in/qpcr.tsv --markers in/markers.tsv"),
        (
            "platforms",
            "platforms-simulate -o in && platforms-fit --array in/array.tsv --labels in/labels.tsv",
        ),
        ("keras", "loops-simulate -o in && python3 -m txinfer loops predict in/repertoire.tsv"),
    ],
)
def test_any_user_with_no_home(image, script):
    """Apptainer keeps the caller's id, so this uses the engine that built the images."""
    run = shlex.split(os.environ.get("TXINFER_TEST_RUN", f"{shutil.which('podman') or 'docker'} run"))
    walls = "--rm --user 54321:54321 --read-only --tmpfs /tmp --workdir /tmp --network none"
    inside = "bash", "-c", f"export NUMBA_DEBUG_CACHE=1; {script}"
    command = [*run, *walls.split(), f"localhost/txinfer-{image}:{__version__}", *inside]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "[cache] data loaded" in done.stdout
    assert COMPILED not in done.stdout
    assert "Matplotlib" not in done.stderr
