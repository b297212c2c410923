"""The Slurm example, on a one-node cluster that lives in a temporary folder."""

import getpass
import os
import shutil
import socket
import subprocess
import time

import pytest
from support import PROGRAM, ROOT

CONFIGURATION = """
ClusterName=sample
SlurmctldHost={host}(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.fixture
def cluster(tmp_path):
    """The environment in which Slurm's commands find it."""
    folder = tmp_path / "cluster"
    (folder / "state").mkdir(parents=True)
    (folder / "spool").mkdir()
    (folder / "key").write_bytes(os.urandom(64))
    (folder / "key").chmod(0o600)
    names = {"host": socket.gethostname().split(".")[0], "user": getpass.getuser()}
    text = CONFIGURATION.format(folder=folder, ports=[free_port(), free_port()], **names)
    (folder / "slurm.conf").write_text(text)
    path = f"{os.environ['PATH']}:/usr/sbin"
    env = {**os.environ, "SLURM_CONF": str(folder / "slurm.conf"), "PATH": path}
    munge = ["munged", "--foreground", "--force", "--socket", folder / "munge.socket"]
    for name in ("key", "pid", "seed"):
        munge += [f"--{name}-file", folder / name]

    def idle():
        state = ["sinfo", "--noheader", "--format=%t"]
        return subprocess.run(state, env=env, capture_output=True).stdout.strip() == b"idle"

    daemons = [subprocess.Popen(munge, env=env, cwd=folder)]
    try:
        wait_for((folder / "munge.socket").exists)
        for name in ("slurmctld", "slurmd"):
            daemons.append(subprocess.Popen([name, "-D"], env=env, cwd=folder))
        wait_for(idle)
        yield env
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()


def test_the_tasks_of_an_array_share_one_campaign(cluster, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    shutil.copy(ROOT / "bench" / "targets" / "fuzz" / "guarded.py", project)
    script = ROOT / "examples" / "slurm" / "fuzz.sbatch"

    def submit(tasks):
        env = {**cluster, "NYX_DYN": str(PROGRAM), "FUZZ_SECONDS": "8"}
        command = ["sbatch", "--wait", f"--array={tasks}", script, "guarded.py:nested"]
        return subprocess.run(command, cwd=project, env=env, timeout=200).returncode

    assert submit("1-2") == 1
    assert all("code-injection" in log.read_text() for log in project.glob("nyx-dyn-*.log"))
    campaign = project / "campaign"
    assert len(list(campaign.glob("findings/*.json"))) == 1
    assert {queue.parent.name for queue in campaign.glob("*/queue")} == {"main", "worker1"}

    # AFL++ notes how far it has read a peer's queue.
    assert submit("1") == 1
    assert int.from_bytes((campaign / "main" / ".synced" / "worker1").read_bytes(), "little") > 1
