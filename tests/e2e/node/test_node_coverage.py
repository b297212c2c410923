"""The Node worker in a campaign: counters, comparisons and held processes. Inputs are harmless."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from shim_worker import WORD
from support import ROOT, TOOLS
from test_node_records import calls, worker

FOLDER = ROOT / "tests" / "e2e" / "targets" / "node" / "coverage"
SOURCE = FOLDER / "counted.js"


def counted(folder: Path, function: str) -> AbstractContextManager[Any]:
    return worker(folder, function, SOURCE, fuzz=True)


def test_each_path_has_counters_of_its_own_that_repeat(tmp_path: Path) -> None:
    with counted(tmp_path, "branches") as node:
        first = node.run(b"a")
        assert first["regions"] == [["counted.js", len(first["counters"])]]
        inputs = [b"a", b"abcd", b"b", b"bb", b"z", b"b" * 256]
        answers = [node.run(text) for text in inputs * 2]
    assert not any("regions" in done or "compares" in done for done in answers)
    bodies = [done["counters"] for done in answers]
    assert bodies[:6] == bodies[6:]
    assert len(set(bodies)) == 6
    assert max(bodies[5]) == 255


def test_comparisons_are_learnt_without_running_the_targets_code(tmp_path: Path) -> None:
    with counted(tmp_path, "compares") as node:
        done = node.run(b'{"name": "go:x"}', param="text", learn=True)
    assert "error" not in done
    assert sorted(done["compares"]) == [
        ["equal", "go", "start"],
        ["equal", "go", "stop"],
        ["equal", "go:x", "admin"],
        ["equal", "go:x", "high"],
        ["equal", "go:x", "low"],
        ["equal", "go:x", "root"],
        ["key", "", "owner"],
        ["number", "4", "40"],
        ["part", "go:x", ".."],
        ["pattern", "go:x", "^v\\d+$"],
        ["split", "go:x", ":"],
        ["suffix", "go:x", ".log"],
    ]


def test_a_module_that_loads_late_adds_a_region(tmp_path: Path) -> None:
    with counted(tmp_path, "lazily") as node:
        done = node.run()
    assert [name for name, _ in done["regions"]] == ["counted.js", "late.mjs"]
    assert list(done["counters"][-3:]) == [1, 1, 0]


def test_processes_past_the_limit_are_recorded_and_not_started(tmp_path: Path) -> None:
    with counted(tmp_path, "processes") as node:
        done = node.run(param="text", starts=1)
    assert "error" not in done
    assert [record.get("held") for record in done["written"]] == [None, True, True, True, True]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "probes.jsonl"]


def test_counted_code_keeps_its_meaning_and_its_lines(tmp_path: Path) -> None:
    with counted(tmp_path, "awkward") as node:
        done = node.run(param="text", learn=True)
    assert "error" not in done
    assert calls(done["written"]) == [["fs.existsSync", WORD]]
    line = done["written"][0]["stack"][0][1]
    assert SOURCE.read_text().splitlines()[line - 1].strip() == "fs.existsSync(text)"


def test_packages_are_counted_and_still_work(tmp_path: Path) -> None:
    with counted(tmp_path, "libraries") as node:
        done = node.run(str(TOOLS).encode(), param="text", learn=True)
    assert "error" not in done
    assert any("node_modules/underscore/" in name for name, _ in done["regions"])


def test_a_call_that_only_settles_an_older_promise_is_waited_for(tmp_path: Path) -> None:
    with counted(tmp_path, "handsOver") as node:
        done = node.run()
    assert calls(done["written"]) == [["fs.existsSync", WORD]]
