"""A command that is killed, or that cannot write, must leave nothing that passes for a result."""

import resource
import signal
import subprocess
import sys
import time

import pytest

from txinfer.loops import demo as loops
from txinfer.platforms import demo as platforms
from txinfer.pseudotime import demo as pseudotime

COMMANDS = {
    "splicing": "splicing run splicing/samples.tsv --gtf splicing/genes.gtf",
    "trophic": "trophic run trophic/samples.tsv --lca trophic/lca.tsv --pfam-hits trophic/pfam_hits.tsv "
    "--taxonomy trophic/taxonomy --model trophic/model",
    "pseudotime": "pseudotime fit pseudotime/qpcr.tsv --markers pseudotime/markers.tsv --engine laplace",
    "platforms": "platforms fit --array platforms/array.tsv --rnaseq platforms/rnaseq.tsv",
    "loops": "loops predict loops/repertoire.tsv",
}


@pytest.fixture(scope="module")
def inputs(simulated, cruise, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "splicing").symlink_to(simulated)
    (folder / "trophic").symlink_to(cruise[0])
    for name, demo in {"pseudotime": pseudotime, "platforms": platforms, "loops": loops}.items():
        demo.prepare(folder / name, seed=0)
    return folder


@pytest.mark.parametrize("analysis", COMMANDS)
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_command(inputs, analysis, how, tmp_path):
    command = [sys.executable, "-m", "txinfer", *COMMANDS[analysis].split(), "-o", tmp_path / "out"]
    with subprocess.Popen(command, cwd=inputs) as running:
        while running.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.002)
        running.send_signal(how)
    assert running.returncode == -how
    left = [path.name[:16] for path in tmp_path.iterdir()]
    assert left == ([".txinfer-partial"] if how == signal.SIGKILL else [])


@pytest.mark.parametrize("analysis", COMMANDS)
def test_a_write_that_fails_midway(txinfer, inputs, analysis, tmp_path):
    """A limit on the size of files stands for a full disk, which only root could set up."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = txinfer(*COMMANDS[analysis].split(), "-o", tmp_path / "out", cwd=inputs, preexec_fn=limit, code=1)
    assert "File too large" in done.stderr
    assert not any(tmp_path.iterdir())


def test_no_worker_outlives_a_terminated_command():
    """The worker shares the command's output, which so stays open while it lives."""
    code = (
        "import loky, signal, time; from txinfer.core.commands import _end_tidily\n"
        "pool = loky.get_reusable_executor(1); pool.submit(int).result(); pool.submit(time.sleep, 40)\n"
        "_end_tidily(signal.SIGTERM, None)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=30)
    assert done.returncode == -signal.SIGTERM
