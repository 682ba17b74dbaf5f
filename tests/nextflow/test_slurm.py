"""The pipeline on a real Slurm of one node, which listens on loopback only."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.slurm

SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=short Nodes=ALL MaxTime=60 State=UP
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def wait_for(find, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.fixture
def slurm(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
    if not all(map(shutil.which, ["munged", "slurmctld", "slurmd"])):
        pytest.skip("Slurm is not installed (Debian: slurm-wlm, munge)")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # a socket's path must be short
        facts = {"host": socket.gethostname().partition(".")[0], "user": getpass.getuser(), "folder": folder}
        (folder / "slurm.conf").write_text(SETTINGS.format(ports=[free_port(), free_port()], **facts))
        monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        folder.chmod(0o755)

        def serve(*command):
            stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)

        subprocess.run(["mungekey", "--create", f"--keyfile={folder}/munge.key"], check=True)
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        serve("munged", "--foreground", *(f"--{flag}={folder}/munge.{name}" for flag, name in files.items()))
        wait_for((folder / "munge.socket").exists, 10)
        serve("slurmctld", "-D")
        serve("slurmd", "-D")
        wait_for(lambda: "idle" in output_of("sinfo"), 60)
        yield


def test_a_killed_task_is_retried_and_a_killed_run_resumes(slurm, start, nextflow, same_results, tmp_path):
    flags = {"profile": "test,slurm"}
    run = start("--queue", "short", **flags)
    victim = wait_for(lambda: output_of("pgrep", "--full", "python3 .*/splicing-group ").split())
    os.kill(int(victim[0]), signal.SIGKILL)
    wait_for(lambda: "SPLICING_FIT" in output_of("squeue", "--format", "%j"))
    run.kill()
    assert "Execution is retried" in run.communicate()[0]
    assert not (tmp_path / "out/splicing/run.json").exists()
    attempts = pd.read_table(tmp_path / "out/pipeline_info/trace.tsv").query("name.str.contains('GROUP')")
    assert attempts[["exit", "attempt", "time"]].to_numpy().tolist() == [[137, 1, "1h"], [0, 2, "1h"]]

    resumed = nextflow("-resume", "--queue", "short", **flags)
    assert "SPLICING_MERGE" in resumed
    assert resumed.keys().isdisjoint(["SPLICING_JUNCTIONS", "SPLICING_GROUP"])
    assert (tmp_path / ".nextflow.log").read_text().count("[SLURM] submitted") == sum(
        map(len, resumed.values())
    )
    nextflow(profile="test", outdir="plain", in_images=False)
    same_results(tmp_path / "out", tmp_path / "plain")
