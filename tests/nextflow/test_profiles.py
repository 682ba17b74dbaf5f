"""What the profiles and retries do that needs no engine and no cluster."""

import json
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from txinfer.platforms.demo import prepare

REPOSITORY = Path(__file__).parents[2]

pytestmark = pytest.mark.without_images


def named_images(paths, call):
    lines = (line for path in paths for line in path.read_text().splitlines() if f"{call}(" in line)
    return {name for line in lines for name in re.findall(r"'(\w+)'", line)}


def test_every_process_has_a_built_image_that_is_asked_for_in_time_and_an_nf_test():
    built = set(
        re.findall(r" AS (\w+)", (REPOSITORY / "containers/Dockerfile").read_text().split("# Images")[1])
    )
    processes = [path for path in REPOSITORY.glob("modules/*/*.nf") if path.parent.name != "core"]
    assert all("\n    container " in path.read_text() for path in processes)
    assert named_images(processes, "image") == built
    for folder in {path.parent for path in processes}:
        asked = named_images(REPOSITORY.glob(f"workflows/{folder.name}*.nf"), "requireImages")
        # The workflows that have logs for MultiQC ask for it.
        assert named_images(folder.glob("*.nf"), "image") - {"multiqc"} <= asked
    for script in [*processes, *REPOSITORY.glob("workflows/*.nf")]:
        assert (REPOSITORY / "tests/nf-test" / f"{script.relative_to(REPOSITORY)}.test").is_file()


def test_a_killed_task_is_retried_with_more_memory_up_to_the_cap(nextflow, tmp_path):
    prepare(tmp_path / "input", seed=0)
    (tmp_path / "kill.config").write_text(
        "params.of_this_site = 1\n"
        "process { withName: INDEX_PAGE { beforeScript = { task.attempt < 3 ? 'kill -9 $$' : 'true' } } }"
    )
    (tmp_path / "params.json").write_text(json.dumps({"array": "input/array.tsv"}))
    nextflow("-c", "kill.config", "-params-file", "params.json")
    attempts = pd.read_table(tmp_path / "out/pipeline_info/trace.tsv").query("name.str.contains('INDEX')")
    assert attempts[["status", "memory"]].to_numpy().tolist() == [
        ["FAILED", "2 GB"],
        ["FAILED", "4 GB"],
        ["COMPLETED", "4 GB"],
    ]


@pytest.mark.parametrize(
    ("profile", "flags", "message"),
    [
        ("apptainer", ["--images", "."], "run `containers/build --sif tables platforms`"),
        pytest.param(
            "", ["--max_memory", "8"], "--max_memory is '8'. Give it with its unit", marks=pytest.mark.slow
        ),
        pytest.param("", ["--queue", "short"], "--queue needs -profile slurm", marks=pytest.mark.slow),
        pytest.param(
            "",
            ["--registry", "localhost:5000"],
            "--registry needs one of the profiles",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_run_that_would_be_misplaced_stops_before_any_work(nextflow, profile, flags, message):
    assert message in nextflow("--array", __file__, *flags, profile=profile, fails=True)


def test_the_batch_profile_leaves_no_task_on_the_local_executor(launcher, tmp_path):
    command = [launcher, "config", "-flat", "-profile", "awsbatch", REPOSITORY]
    settings = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert re.findall(r"executor = '(\w+)'", settings) == ["awsbatch", "awsbatch"]
    assert "aws.batch.maxSpotAttempts = 5" in settings
