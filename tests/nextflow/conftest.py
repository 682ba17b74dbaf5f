import os
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pandas as pd
import pytest

from txinfer.core.provenance import checksum

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def launcher():
    if shutil.which("nextflow"):
        return "nextflow"
    if shutil.which("java") and (shutil.which("mvn") or (REPOSITORY / ".tools/nextflow").is_dir()):
        return REPOSITORY / "tests/nextflow/launch"
    pytest.skip("Nextflow: there is no nextflow on the PATH, nor Java and Maven to fetch it")


@pytest.fixture
def star():
    if not shutil.which("STAR"):
        pytest.skip("STAR is not on the PATH")


@pytest.fixture
def project(tmp_path):
    """A copy of the pipeline, whose code a test may change."""
    for name in ("bin", "conf", "modules", "workflows", "src"):
        shutil.copytree(REPOSITORY / name, tmp_path / "project" / name)
    for name in ("main.nf", "nextflow.config", "nextflow_schema.json"):
        shutil.copy(REPOSITORY / name, tmp_path / "project")
    (tmp_path / "project/containers").symlink_to(REPOSITORY / "containers")
    return tmp_path / "project"


@pytest.fixture
def start(launcher, tmp_path):
    """Start the pipeline in `tmp_path`. TXINFER_TEST_PROFILE and TXINFER_TEST_FLAGS put it into images."""

    def started(*args, profile="", outdir="out", project=REPOSITORY, in_images=True, **environment):
        profiles = ",".join(filter(None, [profile, in_images and os.environ.get("TXINFER_TEST_PROFILE")]))
        flags = shlex.split(os.environ.get("TXINFER_TEST_FLAGS", "")) if in_images else []
        command = [launcher, "run", project, "-ansi-log", "false", "--outdir", outdir]
        command += [] if "--max_memory" in args else ["--max_memory", "4 GB"]
        command += [*(["-profile", profiles] if profiles else []), *flags, *args]
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        return subprocess.Popen(
            list(map(str, command)),
            cwd=tmp_path,
            env={**os.environ, "NXF_OFFLINE": "true", "PATH": path, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return started


@pytest.fixture
def nextflow(start, tmp_path):
    """Run the pipeline into `tmp_path/out`, and return the tasks that were not cached.

    A run that `fails` returns its message instead, and must have started no work and retried nothing.
    """

    def run(*args, fails=False, outdir="out", **options):
        trace = tmp_path / outdir / "pipeline_info/trace.tsv"
        trace.unlink(missing_ok=True)
        process = start(*args, outdir=outdir, **options)
        printed = process.communicate()[0]
        assert bool(process.returncode) == bool(fails), printed
        ran = defaultdict(list)
        for name in pd.read_table(trace).query("status != 'CACHED'")["name"] if trace.exists() else []:
            stage, _, tag = name.partition(" ")
            ran[stage.rpartition(":")[2]].append(tag.strip("()"))
        if fails:
            assert set(ran) <= {"SPLICING_CHECK", "TROPHIC_CHECK", "TROPHIC_MODEL", "PSEUDOTIME_CHECK"}
            assert all(len(tasks) == 1 for tasks in ran.values())
            return printed
        return ran

    return run


@pytest.fixture
def same_results():
    def compare(one, other):
        def results(folder):
            files = (path for path in folder.rglob("*.*") if path.suffix in (".tsv", ".csv", ".bed", ".pdb"))
            named = {str(path.relative_to(folder)): path for path in files}
            return {name: checksum(path) for name, path in named.items() if "pipeline_info" not in name}

        assert len(results(one)) >= 3
        assert results(one) == results(other)

    return compare


@pytest.fixture
def same_tables():
    def compare(pipeline, command):
        tables = sorted(path.name for path in command.glob("*.?sv"))
        assert len(tables) >= 3
        assert tables == sorted(path.name for path in pipeline.glob("*.?sv"))
        for name in tables:
            assert (pipeline / name).read_bytes() == (command / name).read_bytes(), name
        assert "<svg" in (pipeline / "report.html").read_text()

    return compare
