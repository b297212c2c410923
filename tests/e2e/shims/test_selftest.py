"""A shim proves itself on a runtime that it was not tested with, and in `doctor`."""

import json
import os
import venv

import pytest
from support import ROOT, classes, nyx, run_targets, write_project

FILES = {
    "app.py": """
        import sqlite3

        def find(name):
            sqlite3.connect(":memory:").execute(f"SELECT '{name}'")

        def greet(name):
            return name.upper()
    """,
}
TARGETS = [
    {"name": "find", "entry": "app.py:find"},
    {"name": "greet", "entry": "app.py:greet"},
    {"name": "script", "command": ["python3", "app.py", "{input}"], "classes": ["sql-injection"]},
    {"name": "harness", "harness": ["python3", "app.py"], "classes": ["sql-injection"]},
]
FUTURE = "sys.version = '3.99.0' + sys.version[sys.version.index(' '):]"
NO_AUDIT = "sys.addaudithook = lambda hook: None"
NO_TREES = "import ast; ast.Compare.__name__ = 'Comparison'"


def python_with(folder, *changes):
    """The environment for a Python that runs `changes` as it starts."""
    venv.create(folder / "runtime", symlinks=True)
    [packages] = folder.glob("runtime/lib/*/site-packages")
    (packages / "changes.pth").write_text("; ".join(["import sys", *changes]))
    return {**os.environ, "PATH": f"{folder}/runtime/bin:{os.environ['PATH']}"}


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project", FILES, TARGETS)


def report(command, project, env, *args):
    done = nyx(command, "--format", "json", *args, cwd=project, env=env)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize("sandbox", ["namespaces", "landlock"])
def test_a_dead_hook_is_a_gap_of_each_target(project, tmp_path, sandbox):
    env = python_with(tmp_path, FUTURE, NO_AUDIT)
    status, found = report("run", project, env, "--sandbox", sandbox, "greet", "harness")
    assert status == 3
    assert {(gap["kind"], gap["target"]) for gap in found["gaps"]} == {("unobserved", "greet")}
    reasons = "\n".join(gap["reason"] for gap in found["gaps"])
    assert "the hooks for processes do not work on this python (3.99.0)" in reasons
    assert "SQL" not in reasons and "hints" not in reasons


def test_a_future_version_whose_hooks_work_is_believed(project, tmp_path):
    env = python_with(tmp_path, FUTURE)
    status, found = report("run", project, env, "greet")
    assert (status, found["gaps"]) == (0, [])
    assert classes(run_targets(project, "find", env=env)["find"]) == ["sql-injection"]


def test_a_tested_version_is_tried_only_by_doctor(project, tmp_path):
    tested = json.loads((ROOT / "lang-shims/python/language.json").read_text())["tested"][0]
    env = python_with(tmp_path, FUTURE.replace("3.99", tested), NO_AUDIT)
    assert report("run", project, env, "greet")[1]["gaps"] == []
    done = nyx("doctor", "python", cwd=project, env=env)
    assert done.returncode == 3
    assert "bad  python" in done.stdout and "the hooks for processes" in done.stdout


def test_a_command_asks_its_runtime_for_the_version(project, tmp_path):
    python_with(tmp_path, NO_AUDIT)
    wrapper = tmp_path / "runtime/bin/next"
    wrapper.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && exec echo Python 3.99.1\nexec "${0%/*}/python3" "$@"\n'
    )
    wrapper.chmod(0o755)
    write_project(project, {}, [{**TARGETS[2], "runtime": str(wrapper)}])
    status, found = report("run", project, None)
    assert status == 3
    assert any("Python 3.99.1" in gap["reason"] for gap in found["gaps"])


def test_dead_instrumentation_is_a_gap_only_in_a_campaign(project, tmp_path):
    env = python_with(tmp_path, FUTURE, NO_TREES)
    assert report("run", project, env, "greet")[1]["gaps"] == []
    _, found = report("fuzz", project, env, "--time", 100, "--jobs", 1, "--stop-on-first", "find")
    assert any('the "equal" hints do not work' in gap["reason"] for gap in found["gaps"])


def test_doctor_refuses_an_unknown_language(project):
    done = nyx("doctor", "pyton", cwd=project)
    assert done.returncode == 2 and "python" in done.stderr
