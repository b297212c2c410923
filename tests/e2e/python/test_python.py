"""The Python shim finds each kind of sink, and changes nothing about the code that it watches.

Each public function and method in targets/python is a target. A comment `# CLASS SINK` marks the
line of its one finding (`from NAME` if the line is outside the function); one without has none.
`# reaches SINK` marks a sink that must be listed, whatever the verdict on it.
"""

import ast
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import classes, run_targets, write_project

SAMPLES = Path(__file__).parent.parent / "targets" / "python"
MARK = re.compile(r"# ([a-z]+-[a-z]+|reaches) (\S+)(?: from (\w+))?$")


def functions(node, prefix=""):
    for child in node.body:
        if getattr(child, "name", "_").startswith("_"):
            continue
        if isinstance(child, ast.ClassDef):
            yield from functions(child, f"{prefix}{child.name}.")
        else:
            yield prefix + child.name, range(child.lineno, child.end_lineno + 1)


def expectations():
    for file in sorted(SAMPLES.glob("*.py")):
        source = file.read_text()
        marks = [(number, MARK.search(line)) for number, line in enumerate(source.split("\n"), 1)]
        for name, lines in functions(ast.parse(source)):
            findings = [
                (mark[1], mark[2], file.name, number)
                for number, mark in marks
                if mark and (number in lines or mark[3] == name)
            ]
            yield f"{file.name}:{name}", findings


EXPECTED = dict(expectations())
REACHING = [entry for entry, marks in EXPECTED.items() if marks and marks[0][0] == "reaches"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = shutil.copytree(SAMPLES, tmp_path_factory.mktemp("python") / "project")
    targets = [{"name": entry, "entry": entry} for entry in EXPECTED]
    for target in targets:
        # Trying only the class in question keeps this quick. Safe samples face every class.
        if wanted := [mark[0] for mark in EXPECTED[target["name"]] if mark[0] != "reaches"]:
            target["classes"] = wanted
    write_project(project, {}, targets)
    return run_targets(project, timeout=600)


@pytest.mark.parametrize("entry", REACHING)
def test_sink_is_listed(results, entry):
    listed = [("reaches", s["sink"], s["file"], s["line"]) for s in results[entry]["sinks"]]
    assert listed == EXPECTED[entry]


@pytest.mark.parametrize("entry", [entry for entry in EXPECTED if entry not in REACHING])
def test_sample(results, entry):
    target = results[entry]
    found = [(f["class"], f["sink"], f["file"], f["line"]) for f in target["findings"]]
    assert found == EXPECTED[entry]
    assert target["status"] == ("confirmed" if found else "not_confirmed"), target


def test_a_version_managers_wrapper_is_asked_for_its_interpreter(tmp_path, monkeypatch):
    files = {
        "manager/python3": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n',
        "project/app.py": "import yaml\ndef f(text): eval(text)\n",
    }
    write_project(tmp_path, files)
    (tmp_path / "manager/python3").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "manager"), prepend=os.pathsep)
    assert classes(run_targets(tmp_path / "project", "app.py:f")["app.py:f"]) == ["code-injection"]
