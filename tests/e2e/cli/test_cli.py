"""The command line: what it prints, and its exit statuses."""

import json
import os
import pty
import shutil
import signal
import subprocess

import pytest
from support import PROGRAM, ROOT, classes, nyx, run_targets, write_project

APP = """
    import os, shlex, time

    def ping(host):
        os.system("echo ping " + host)

    def quoted(host):
        os.system("echo ping " + shlex.quote(host))

    def refuses(host):
        raise ValueError("no \\x1b[2J way")

    def painted(host):
        os.system("echo \\x1b[31m\\u202e " + host)

    def sleeps(host):
        os.system("echo asleep")
        time.sleep(60 if ";" in host else 0)
"""


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path, {"app.py": APP})


def test_a_finding_reads_like_a_diagnostic(project):
    done = nyx("run", "--corpus", "curated", "app.py:ping", cwd=project)
    assert done.returncode == 1
    lines = done.stdout.splitlines()
    assert lines[0].startswith("app.py:4: command-injection (CWE-78): the input adds")
    assert lines[1].endswith('os.system("echo ping " + host)')
    received = next(n for n, line in enumerate(lines) if line.startswith(" received: echo ping "))
    marked = "".join(c for c, mark in zip(lines[received], lines[received + 1]) if mark == "^")
    assert "echo nyx" in marked and "ping" not in marked
    assert "shlex.quote" in done.stdout and "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["app.py:quoted"], 0),
        (["app.py:refuses"], 3),
        (["app.py:refuses", "--allow-inconclusive"], 3),
        (["app.py:refuses", "app.py:quoted", "--allow-inconclusive"], 0),
        (["app.py:refuses", "app.py:ping", "--allow-inconclusive"], 1),
        (["app.py:missing"], 3),
    ],
)
def test_exit_status(project, arguments, status):
    assert nyx("run", *arguments, cwd=project).returncode == status


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Usage"),
        (["rnu"], 'did you mean "run"'),
        (["run", "ping"], "no nyx-dyn.json"),
        (["run", "gone.py:f"], "cannot find gone.py"),
        (["run", "app.py"], "app.py:FUNCTION"),
        (["run", "--corpsu", "curated", "app.py:ping"], 'did you mean "--corpus"'),
        (["run", "--corp", "curated", "app.py:ping"], 'did you mean "--corpus"'),
        (["run", "app.py:ping", "--seed"], "--seed needs a value"),
        (["run", "--jobs", "0", "app.py:ping"], "--jobs takes a whole number"),
        (["run", "--timeout=-5", "app.py:ping"], "--timeout takes a whole number"),
        (["run", "--format", "yaml", "app.py:ping"], 'unknown format "yaml"'),
        (["run", "--corpus", "curate", "app.py:ping"], '"curate" is neither'),
        (["run", "--config", "gone.json"], "cannot read gone.json"),
        (["run", "--output", "gone/report", "app.py:ping"], "cannot write gone/report"),
        (["corpus"], "corpus list"),
    ],
)
def test_bad_usage_names_the_cause(project, arguments, cause):
    done = nyx(*arguments, cwd=project)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize("arguments", ["--help", "run --help", "corpus --help", "doctor --help"])
def test_help(project, arguments):
    done = nyx(*arguments.split(), cwd=project)
    assert done.returncode == 0 and "Usage" in done.stdout


def test_version_and_doctor(project):
    assert nyx("--version", cwd=project).stdout.startswith("nyx-dyn 0.")
    working = [
        line.split()[1]
        for line in nyx("doctor", cwd=project).stdout.splitlines()
        if line.startswith("  ok")
    ]
    assert {"namespaces", "landlock", "python", "node"} <= set(working)


def test_a_missing_runtime_disables_only_its_language(project):
    write_project(project, {"app.js": "exports.f = (x) => x;"})
    (project / "bin").mkdir()
    for program in ("node", "bwrap"):
        (project / "bin" / program).symlink_to(shutil.which(program))
    env = {"PATH": str(project / "bin")}
    found = run_targets(project, "app.py:ping", "app.js:f", env=env)
    assert found["app.py:ping"]["reason"] == "runtime_missing"
    assert found["app.js:f"]["status"] == "not_confirmed"
    assert "apt install python3" in nyx("doctor", cwd=project, env=env).stdout


def test_a_targets_text_stays_text(project):
    done = nyx("run", "--trace", "app.py:painted", "app.py:refuses", cwd=project)
    assert "\\x1b[31m\\u202e" in done.stdout and "no \\x1b[2J way" in done.stdout
    assert 'app.py:13: os.system("echo \\x1b[31m' in done.stderr
    assert not set("\x1b\u202e") & set(done.stdout + done.stderr)


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(project, env, coloured):
    ours, theirs = pty.openpty()
    env = {"PATH": os.environ["PATH"], "TERM": "xterm", **env}
    subprocess.run([PROGRAM, "run", "app.py:ping"], cwd=project, stdout=theirs, env=env, timeout=60)
    os.close(theirs)
    shown = os.read(ours, 65536)
    os.close(ours)
    assert b"command-injection" in shown and (b"\x1b[1;31m" in shown) == coloured


@pytest.mark.parametrize("sandbox", ["namespaces", "landlock"])
def test_the_same_seed_gives_the_same_report(sandbox):
    def report(*options):
        common = ["--format", "json", "--sandbox", sandbox, "ping", "page"]
        return nyx("run", *common, *options, cwd=ROOT / "examples").stdout

    first = report("--seed", "5", "--jobs", "1")
    assert first == report("--seed", "5", "--jobs", "3")
    pairs = zip(json.loads(first)["targets"], json.loads(report("--seed", "6"))["targets"])
    for one, other in pairs:
        assert one["findings"][0]["input"] != other["findings"][0]["input"]
        assert one["findings"][0]["id"] == other["findings"][0]["id"]


def test_the_examples_give_what_the_readme_says():
    found = run_targets(ROOT, "--config", "examples/nyx-dyn.json")
    assert {name: classes(target) for name, target in found.items()} == {
        "ping": ["command-injection"],
        "ping-quoted": [],
        "find-user": ["sql-injection"],
        "page": ["path-traversal"],
        "page-by-name": [],
        "merge": ["prototype-pollution"],
    }


def test_a_copy_of_the_program_works_from_anywhere(project, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    command = [shutil.copy(PROGRAM, elsewhere), "run", f"{project}/app.py:ping", "-o", "report"]
    done = subprocess.run(command, cwd=elsewhere, capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, b"")
    assert (elsewhere / "report").read_text().startswith(f"{project}/app.py:4: ")


def test_a_report_that_cannot_be_written_is_not_lost(project):
    done = nyx("run", "app.py:ping", "--output", "/dev/full", cwd=project)
    assert done.returncode == 2 and "No space left" in done.stderr
    assert "command-injection" in done.stdout


def test_an_interrupted_run_reports_what_it_found(project):
    options = ["--trace", "--format=json", "--jobs=1", "--timeout=60000"]
    command = [PROGRAM, "run", *options, "app.py:ping", "app.py:sleeps"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=project, **pipes) as child:
        assert any("echo asleep" in line for line in child.stderr)
        child.send_signal(signal.SIGINT)
        first, second = json.loads(child.stdout.read())["targets"]
    assert child.returncode == 130
    assert (first["status"], second["reason"]) == ("confirmed", "cancelled")
