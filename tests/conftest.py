"""Fixtures for all tests: the real data, and the command as users call it."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from txinfer import trophic
from txinfer.splicing.demo import simulate_inputs
from txinfer.trophic.demo import prepare

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real public data, which is not part of the repository."""
    folder = os.environ.get("TXINFER_TEST_DATA")
    if not folder:
        pytest.skip("real data: TXINFER_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """The demo's input: 16 BAMs, `samples.tsv` and `genes.gtf`."""
    folder = tmp_path_factory.mktemp("simulated")
    simulate_inputs(folder, seed=0)
    return folder


@pytest.fixture(scope="session")
def cruise(tmp_path_factory):
    """The trophic demo's input with its model, and the community that it was made from."""
    folder = tmp_path_factory.mktemp("cruise")
    return folder, prepare(folder, seed=0)


@pytest.fixture(scope="session")
def real_model(data, tmp_path_factory):
    """A model of the 106 usable labelled transcriptomes."""
    folder, labelled = tmp_path_factory.mktemp("real_model"), data / "trophic/labelled"
    labels = labelled / "testTranscriptomes_labels.csv"
    trophic.train(labelled / "testTranscriptomes.csv", folder, labels=labels, min_pfams=50)
    return folder


@pytest.fixture(scope="session", autouse=True)
def no_downloads(tmp_path_factory):
    """No test reaches the internet or the user's cache: the mirror is a loopback port that refuses."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv("TXINFER_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("TXINFER_REFERENCES", str(tmp_path_factory.mktemp("references")))
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="session")
def txinfer():
    """Run `txinfer ARGS` in a process of its own, and check its exit code."""

    def run(*args, code=0, **options):
        command = [sys.executable, "-m", "txinfer", *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def demo(txinfer, tmp_path_factory):
    """The folder that `txinfer demo` wrote, and what it printed."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, txinfer("demo", "-o", folder).stdout


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests stay in one process, for they share fixtures or Stan's build. Nextflow's take longest,
    so they start first and go by file."""
    items.sort(key=lambda item: item.path.parent.name != "nextflow")
    for item in items:
        parts = item.path.relative_to(Path(__file__).parent).parts
        folder = parts[0] if len(parts) > 1 else "whole"
        group = "-".join(parts) if folder == "nextflow" else folder
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI, where everything is installed, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("TXINFER_FORBID_SKIPS") and not item.get_closest_marker("may_skip"):
        report.outcome = "failed"
        report.longrepr = f"TXINFER_FORBID_SKIPS is set, and this test was skipped: {report.longrepr[-1]}"
    return report
