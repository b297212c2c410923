"""Finding a PHP project's targets, and calling them with nothing written by hand."""

import shutil

import pytest
from shim_worker import started
from support import ROOT, classes, run_targets, write_project

PROJECT = ROOT / "tests" / "e2e" / "targets" / "php" / "unaided"
COMMAND = "command-injection"
METHODS = "layout feed copies job source ticket submit legacy cancel move"
FLAWED = {
    **{f"src/Printer.php:Printer.{name}": COMMAND for name in METHODS.split()},
    "src/Mail/Search.php:Search.fetch": "sql-injection",
    "lib/notes.php:note_text": "path-traversal",
}
SAFE = "src/Printer.php:Printer.quoted"


def discover(folder, project=PROJECT, **fields):
    """The targets by name, and what else it says. It runs none of the project's code."""
    names = sorted(str(path.relative_to(project)) for path in project.rglob("*.php"))
    tests = [name for name in names if name.startswith("tests/")]
    files = [name for name in names if not name.startswith(("tests/", "vendor/"))]
    with started("php", folder) as worker:
        answer = worker.ask(
            type="discover", project=str(project), files=files, tests=tests, **fields
        )
    targets = {t.get("entry") or t.get("app") or t["name"]: t for t in answer["targets"]}
    return targets, answer["notes"] + answer["missed"]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return discover(tmp_path_factory.mktemp("worker"))


def test_only_public_code_that_may_reach_a_sink_is_offered(found):
    targets, missed = found
    assert set(targets) == {*FLAWED, SAFE, "public", "bin/office"}
    assert targets[SAFE]["about"] == {"why": "reaches shell_exec"}
    assert targets["bin/office"]["command"] == ["php", "bin/office", "{input}"]
    assert targets["public"]["exclude"] == ["/parts/*"]
    assert [each["file"] for each in missed] == ["lib/broken.php"]


def test_seeds_come_from_comments_and_tests(found):
    targets, _ = found
    assert targets["src/Printer.php:Printer.cancel"]["seeds"] == ["JOB-1234/a"]
    assert targets["src/Printer.php:Printer.move"]["seeds"] == ["floor2:east"]


def test_what_is_found_can_be_called_unaided(found, tmp_path):
    project = shutil.copytree(PROJECT, tmp_path / "project")
    targets = [
        {"entry": entry, "seeds": found[0][entry].get("seeds", []), "classes": [kind]}
        for entry, kind in {**FLAWED, SAFE: COMMAND}.items()
    ]
    results = run_targets(write_project(project, {}, targets))
    assert {name: classes(each) for name, each in results.items()} == {
        **{entry: [kind] for entry, kind in FLAWED.items()},
        SAFE: [],
    }
    assert results[SAFE]["sinks"]


def test_a_place_gets_its_function_its_callers_and_its_application(tmp_path):
    places = [["src/Tool.php", 8], ["public/index.php", 4], ["bin/office", 3], ["absent.php", 1]]
    targets, _ = discover(tmp_path, places=places)
    about = {name: target["about"] for name, target in targets.items()}
    assert {name for name in about if about[name].get("private")} == {
        "src/Tool.php:Tool.run",
        "public/index.php:greeting",
    }
    assert (about["public"]["places"], about["bin/office"]["places"]) == ([1], [2])
    assert [about[name]["places"] for name in about if "Printer" in name] == [[0]] * 3


LOOSE = {
    "search.php": "<?php require 'inc/input.php'; echo asked();",
    "inc/input.php": "<?php function asked() { return $_GET['q']; }",
    "cron.php": "<?php unlink('old.log');",
    "tests/run.php": "<?php echo $_GET['case'];",
    "wrap.php": r"<?php function packed($name) { return (new Acme\Zip())->add($name); }",
    "vendor/acme/zip/Zip.php": "<?php namespace Acme; class Zip { function add($x) { `zip $x`; } }",
}


def test_pages_without_a_document_root_and_packages(tmp_path):
    project = write_project(tmp_path / "loose", LOOSE)
    targets, notes = discover(tmp_path, project, modules=["acme/zip", "acme/absent"])
    assert set(targets) == {".", "wrap.php:packed", "vendor/acme/zip/Zip.php:Zip.add"}
    assert sorted(targets["."]["exclude"]) == ["/cron.php", "/inc/*", "/tests/*", "/wrap.php"]
    assert notes == ["acme/absent is not a package in vendor/."]
