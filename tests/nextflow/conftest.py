import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pandas as pd
import pytest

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
def nextflow(launcher, tmp_path):
    """Run the pipeline into `tmp_path/out`, and return the tasks that were not cached.

    A run that `fails` returns its message instead, and must not have started any work.
    """

    def run(*args, project=REPOSITORY, fails=False, **environment):
        trace = tmp_path / "trace.tsv"
        trace.unlink(missing_ok=True)
        command = [launcher, "run", project, "-ansi-log", "false", "-with-trace", trace, "--outdir", "out"]
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        done = subprocess.run(
            [*map(str, command), "--max_memory", "4 GB", *map(str, args)],
            cwd=tmp_path,
            env={**os.environ, "NXF_OFFLINE": "true", "PATH": path, **environment},
            capture_output=True,
            text=True,
        )
        assert bool(done.returncode) == bool(fails), done.stdout + done.stderr
        ran = defaultdict(list)
        for name in (
            pd.read_csv(trace, sep="\t").query("status != 'CACHED'")["name"] if trace.exists() else []
        ):
            process, _, tag = name.partition(" ")
            ran[process.rpartition(":")[2]].append(tag.strip("()"))
        if fails:
            assert set(ran) <= {"SPLICING_CHECK", "TROPHIC_CHECK", "TROPHIC_MODEL", "PSEUDOTIME_CHECK"}
            return done.stdout + done.stderr
        return ran

    return run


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
