"""One suite that every language passes.

cases.json names the cases. targets/<language>/ has a manifest with a target for each, and the line
that a finding must point at ends in a comment "sink". A case with "needs" is for the languages
whose sink table has that kind. "besides" is a further flaw of the case, which only some sandboxes
show. The landlock sandbox gets the cases that it could affect.

A safe case must show that it ran. Either the input "reaches" a sink, or a harmless input
"runs_sink_of" the flawed case named there, or "traces" that text.
"""

import functools
import json
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest
from support import JAVAC, PROGRAM, ROOT, classes, nyx, run_targets, write_project

HERE = Path(__file__).parent
CASES = json.loads((HERE / "cases.json").read_text())
LANGUAGES = sorted(path.parent.name for path in ROOT.glob("lang-shims/*/language.json"))
SAFE_TWINS = {
    "command-injection": "shell-escaped",
    "argument-injection": "option-guarded",
    "sql-injection": "sql-escaped",
    "path-traversal": "path-basename",
    "code-injection": "code-escaped",
}
IN_LANDLOCK = "shell-bare option-git path-if-exists path-basename deferred ssrf hangs".split()
FROM_SOURCE = ["shell-bare", "method", "by-hand", "sql-string", "load-error"]


def applies(case, language):
    table = json.loads((ROOT / "lang-shims" / language / "sinks.json").read_text())
    return "needs" not in case or any(sink["kind"] == case["needs"] for sink in table.values())


def names(language, sandbox):
    chosen = CASES if sandbox == "namespaces" else IN_LANDLOCK
    return [name for name in chosen if applies(CASES[name], language)]


def with_classes(source, project):
    """A copy in which javac has run once, and not in the worker of each target."""
    shutil.copytree(source, project, dirs_exist_ok=True)
    targets = json.loads((project / "nyx-dyn.json").read_text())["targets"]
    files, jars = set(), {str(PROGRAM.parent / "lang-shims" / "java" / "nyx.jar")}
    for target in (each for each in targets if each["name"] not in FROM_SOURCE):
        files.add(target["entry"].partition(":")[0])
        needed = [target["classpath"]] if "classpath" in target else []
        jars.update(needed)
        target.update(entry=target["entry"].replace(".java", ""), classpath=["classes", *needed])
    subprocess.run(
        [*JAVAC, "-cp", ":".join(jars), "-d", "classes", *files], cwd=project, check=True
    )
    return write_project(project, {}, targets)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    @functools.cache
    def prepare(language):
        folder = HERE / "targets" / language
        compiled = language == "java"
        return with_classes(folder, tmp_path_factory.mktemp(language)) if compiled else folder

    return prepare


@pytest.fixture(scope="module")
def results(project):
    @functools.cache
    def run(language, sandbox):
        chosen = names(language, sandbox)
        return run_targets(project(language), "--sandbox", sandbox, *chosen, timeout=600)

    return run


@pytest.mark.parametrize(
    ("language", "sandbox", "name"),
    [
        (language, sandbox, name)
        for language in LANGUAGES
        for sandbox in ("namespaces", "landlock")
        for name in names(language, sandbox)
    ],
)
def test_case(results, language, name, sandbox):
    case, target = CASES[name], results(language, sandbox)[name]
    assert target["reason"] == case.get("reason")
    found = classes(target)
    if case.get("besides") in found:
        found.remove(case["besides"])
    assert found == case.get("finds", [])
    if "reason" not in case:
        assert target["status"] == ("confirmed" if target["findings"] else "not_confirmed")
    if "reaches" in case:
        assert bool(target["sinks"]) == case["reaches"]
    for finding in target["findings"]:
        lines = (HERE / "targets" / language / finding["file"]).read_text().splitlines()
        line = lines[finding["line"] - 1]
        assert line.endswith(" sink") or finding["class"] == case.get("besides")


def test_each_safe_case_says_how_it_is_known_to_run():
    for name, case in CASES.items():
        if case.get("finds") == []:
            assert case.get("reaches") or case.get("runs_sink_of") or case.get("traces"), name


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_safe_case_that_keeps_the_input_from_its_sink_still_runs(project, results, language):
    wanted = {}
    for name in names(language, "namespaces"):
        if twin := CASES[name].get("runs_sink_of"):
            wanted[name] = results(language, "namespaces")[twin]["findings"][0]["sink"] + "("
        elif "traces" in CASES[name]:
            wanted[name] = CASES[name]["traces"]
    trace = nyx("run", "--trace", *wanted, cwd=project(language)).stderr.splitlines()
    for name, text in wanted.items():
        assert any(line.startswith(f"{name} [harmless]") and text in line for line in trace), name


def test_the_class_table_is_current_and_each_cell_has_its_cases():
    table = runpy.run_path(str(ROOT / "tools" / "class_table.py"))
    assert (ROOT / "docs" / "classes.md").read_text() == table["page"]() + "\n"
    for language, kinds in table["sink_kinds"]().items():
        run = names(language, "namespaces")
        for name in (name for name, needed in table["KINDS"].items() if needed & kinds):
            assert any(name in CASES[case].get("finds", []) for case in run), (language, name)
            assert SAFE_TWINS.get(name, f"{name}-safe") in run, (language, name)
