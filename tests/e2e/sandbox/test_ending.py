"""However a run ends, it leaves nothing behind, and it never disturbs another."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from repository import commit, start
from support import PROGRAM, classes, write_project

# With an argument it detaches a child that is deaf to signals, and waits.
HARNESS = """
    if [ "$1" ]; then
        setsid sh -c 'trap "" INT TERM HUP; sleep 600; : "$0"' "$1" &
        sleep 600
    fi
    printf '{"sink_callee":"os.system","args":[{"kind":"String","value":"echo %s"}]}\\n' \\
        "$NYX_PAYLOAD" >>"$NYX_PROBE_PATH"
"""
PAYLOAD = {"id": "semicolon", "attack": "x; echo {marker}", "control": "x{marker}"}


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def read(pid, name):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    return ""


def descendants(pid):
    threads = []
    with contextlib.suppress(OSError):
        threads = os.listdir(f"/proc/{pid}/task")
    found = [child for each in threads for child in read(pid, f"task/{each}/children").split()]
    return found + [deeper for child in found for deeper in descendants(child)]


def is_running(pid):
    return "VmSize" in read(pid, "status")


class Runs:
    """Runs of one project that share a temporary folder. "waits" never ends."""

    def __init__(self, folder, mode):
        self.mode, self.started = mode, []
        self.project, self.tmp = folder / "project", folder / "tmp"
        self.tmp.mkdir()
        corpus = json.dumps({"class": "command-injection", "payloads": [PAYLOAD]})
        targets = [
            {"name": "quick", "harness": ["sh", "harness.sh"]},
            {"name": "waits", "harness": ["sh", "harness.sh", "deaf-child"]},
            {"name": "last", "harness": ["sh", "harness.sh"]},
        ]
        write_project(self.project, {"harness.sh": HARNESS, "corpus.json": corpus}, targets)

    def start(self, *options):
        usual = ["--corpus=corpus.json", "--format=json", "--jobs=1", "--timeout=600000"]
        run = subprocess.Popen(
            [PROGRAM, "run", *usual, "--sandbox", self.mode, *options],
            cwd=self.project,
            env={**os.environ, "TMPDIR": str(self.tmp)},
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # as without nohup
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self.started.append(run)
        return run

    def start_and_hold(self, *options):
        """A run that is in the middle of "waits", and all its processes."""
        run = self.start(*options)
        wait_until(lambda: any("trap" in read(pid, "cmdline") for pid in descendants(run.pid)))
        return run, descendants(run.pid)


@pytest.fixture(params=["namespaces", "landlock"])
def runs(request, tmp_path):
    made = Runs(tmp_path, request.param)
    yield made
    for run in made.started:
        run.kill()
        run.communicate()


def targets_of(text):
    return {target["name"]: target for target in json.loads(text)["targets"]}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_everything_and_keeps_what_was_found(runs, number):
    run, processes = runs.start_and_hold("--output=report.json", "--bundles=bundles")
    os.killpg(run.pid, number)  # as a terminal does
    assert run.wait(30) == 128 + number
    assert not any(map(is_running, processes))
    assert list(runs.tmp.iterdir()) == []

    found = targets_of((runs.project / "report.json").read_text())
    assert classes(found["quick"]) == ["command-injection"]
    assert (found["waits"]["reason"], found["last"]["reason"]) == ("cancelled", "cancelled")
    assert len(list((runs.project / "bundles").iterdir())) == 1


def test_a_killed_run_leaves_only_a_folder_and_the_next_removes_it(runs):
    run, processes = runs.start_and_hold()
    assert {read(pid, "cgroup") for pid in processes} - {""} == {read("self", "cgroup")}
    assert str(runs.tmp) not in read("self", "mountinfo")
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    wait_until(lambda: not any(map(is_running, processes)))
    assert len(list(runs.tmp.iterdir())) == 1

    assert runs.start("quick").wait(60) == 1
    assert list(runs.tmp.iterdir()) == []


def test_runs_do_not_disturb_each_other(runs):
    first, processes = runs.start_and_hold("waits")
    folders = list(runs.tmp.iterdir())
    killed, _ = runs.start_and_hold("waits")
    killed.kill()
    killed.wait()

    together = [runs.start("quick", "last") for _ in range(3)]
    reports = [run.communicate(timeout=60)[0] for run in together]
    assert reports[0] == reports[1] == reports[2]
    assert classes(targets_of(reports[0])["last"]) == ["command-injection"]
    assert first.poll() is None and all(map(is_running, processes))
    assert list(runs.tmp.iterdir()) == folders and (folders[0] / "lang-shims").is_dir()


@pytest.mark.parametrize("since", [[], ["--since=main"]], ids=["blame", "merge-base"])
def test_a_signal_ends_a_long_read_of_the_history(tmp_path, since):
    code = 'import os\ndef ping(host):\n    os.system("echo " + host)\n'
    repo = start(tmp_path / "repo", {"app.py": code})
    middle = commit(repo)
    commit(repo)
    # A walk through the history waits for good at this commit, since nobody opens its other end.
    stored = repo / ".git" / "objects" / middle[:2] / middle[2:]
    stored.unlink()
    os.mkfifo(stored)

    def waits_for_the_commit(pid):
        waits = {read(each, "wchan") for each in [pid, *descendants(pid)]}
        return waits & {"wait_for_partner", "fifo_open"}

    command = [PROGRAM, "run", "--format=json", *since, "app.py:ping"]
    with subprocess.Popen(command, cwd=repo, stdout=subprocess.PIPE) as run:
        try:
            wait_until(lambda: waits_for_the_commit(run.pid))
            processes = descendants(run.pid)
            run.send_signal(signal.SIGINT)
            report = run.communicate(timeout=10)[0]
        finally:
            run.kill()
    assert run.returncode == 128 + signal.SIGINT
    assert not any(map(is_running, processes))
    if not since:
        [finding] = json.loads(report)["targets"][0]["findings"]
        assert finding["line"] == 3 and "blame" not in finding
