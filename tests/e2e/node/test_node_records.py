"""The Node worker's records and messages, read directly. Only a harmless word is given."""

import contextlib
import shutil
import subprocess

import pytest
from shim_worker import WORD, started
from support import ROOT

SHIM = ROOT / "lang-shims" / "node"
TARGETS = ROOT / "tests" / "e2e" / "targets" / "node" / "records"


@contextlib.contextmanager
def worker(folder, function, file=TARGETS / "calls.js", **settings):
    with started("node", folder) as node:
        yield node.try_load(file.parent, file, function, **settings)


def message(done):
    return {key: value for key, value in done.items() if key not in ("counters", "written")}


def calls(records):
    return [
        [record["sink_callee"], *(arg["value"] for arg in record["args"])] for record in records
    ]


LOOKED = ["fs.existsSync", WORD]
CAT = ["child_process.spawn", "cat"]
CHILD = str(TARGETS / "child.js")

RECORDS = {
    "exec": [["child_process.exec", f"echo {WORD}"]],
    "shellOption": [["child_process.spawnSync", f"echo {WORD}"]],
    "writtenInput": [CAT, CAT],
    "promisified": [["child_process.exec", f"echo {WORD}"]],
    "readsStdin": [["child_process.execFile", "cat"], LOOKED],
    "pathForms": [["fs.openSync", str(TARGETS / "calls.js")], ["fs.realpathSync.native", [46]]],
    "stream": [["fs.createWriteStream", WORD]],
    "tree": [
        ["fs.promises.mkdir", f"{WORD}.d/inner"],
        ["fs.cp", f"{WORD}.d", f"{WORD}.e"],
        ["fs.rmSync", f"{WORD}.e"],
    ],
    "directEval": [["eval", "debugger; local"], ["eval", "debugger; local"], ["eval", f"{WORD} +"]],
    "constructors": [
        ["eval", "1"],
        ["Function", "(function anonymous(\n) {\nreturn 1\n})"],
        ["AsyncFunction", "(async function anonymous(\n) {\n1\n})"],
    ],
    "onlyCompiled": [],
    "scripts": [["vm.Script.runInNewContext", "1"], ["vm.runInThisContext", "2"]],
    "modules": [
        ["require", WORD],
        ["require", f"{TARGETS}/{WORD}"],
        ["require", f"{TARGETS}/node_modules/pkg/../../{WORD}"],
        ["import", f"{TARGETS}/{WORD}.mjs"],
    ],
    "timer": [LOOKED],
    "threadPool": [LOOKED],
    "pooledSocket": [LOOKED],
    "thread": [["worker_threads.Worker", CHILD], LOOKED],
    "byHand": [["mine", "a\0\ud800", [0, 255], 2**63 - 1, -7]],
    "polluting": [["prototype write", "Object.prototype", WORD, "value"]],
}


@pytest.mark.parametrize("function", RECORDS)
def test_each_call_gives_one_record_every_time(tmp_path, function):
    with worker(tmp_path, function) as node:
        for _ in range(2):
            done = node.run()
            records = done["written"]
            assert message(done) == {"type": "done", "records": len(RECORDS[function])}
            assert calls(records) == RECORDS[function]
            assert all(record["stack"] and record["payload_id"] == "one" for record in records)


def test_every_kind_of_import_is_hooked(tmp_path):
    with worker(tmp_path, "imports", TARGETS / "named.mjs") as node:
        assert calls(node.run()["written"]) == [LOOKED] * 4 + [["fs.promises.stat", "."]]


@pytest.mark.parametrize(
    ("function", "fields"),
    [
        ("shellOption", {"kind": "shell"}),
        ("syncInput", {"kind": "argv", "stdin": {"kind": "String", "value": WORD}}),
        ("writtenInput", {"stdin": {"kind": "String", "value": WORD}}),
        ("directEval", {"failed": True}),
        ("child", {"sink_callee": "fs.existsSync", "child": True, "payload_id": "one"}),
        ("interval", {"sink_callee": "fs.existsSync"}),
    ],
)
def test_fields_of_the_last_record(tmp_path, function, fields):
    with worker(tmp_path, function) as node:
        assert node.run()["written"][-1].items() >= fields.items()


@pytest.mark.parametrize(
    ("function", "fields"),
    [
        ("throwsLater", {"error": "RangeError: later"}),
        ("rejects", {"error": "TypeError: unhandled"}),
        ("emitsError", {"error": "Error: event"}),
        ("callsBack", {"error": "Error: passed on"}),
        ("exits", {"error": "ProcessExit: process.exit(2) was called"}),
        ("refused", {"refused": True}),
        ("distantTimer", {"unsettled": True}),
    ],
)
def test_the_worker_outlives_a_failure(tmp_path, function, fields):
    with worker(tmp_path, function) as node:
        for _ in range(2):
            assert message(node.run()) == {"type": "done", "records": 0, **fields}


def test_a_child_that_does_not_end_is_left_running(tmp_path):
    with worker(tmp_path, "daemon", timeout_ms=3000) as node:
        for _ in range(2):
            assert message(node.run()) == {"type": "done", "records": 1, "unsettled": True}


def test_input_that_ends_in_a_stand_in_is_not_a_pass(tmp_path):
    with worker(tmp_path, "injected") as node:
        assert node.loaded["params"] == ["word"]
        assert "stand-in for query()" in node.run()["error"]
        assert "stand-in for query()" in node.run("unmarked")["error"]


def test_parameters_come_from_the_source(tmp_path):
    with worker(tmp_path, "signature", args={"fixed": 3}) as node:
        names = ["first", "host", "port", "request.query", "request.body", "rest"]
        assert node.loaded["params"] == names


def test_a_missing_function_is_a_usage_error(tmp_path):
    with worker(tmp_path, "absent") as node:
        assert node.loaded["usage"] is True
        assert "absent" in node.loaded["error"]


@pytest.mark.parametrize("name", ["bad.js", "bad.mjs"])
@pytest.mark.parametrize(("line", "kind"), [("null.key;", "TypeError"), ("let = = 1;", "Syntax")])
def test_a_load_error_has_its_place(tmp_path, name, line, kind):
    (tmp_path / name).write_text(f"\n{line}\n")
    with worker(tmp_path, "main", tmp_path / name) as node:
        assert node.loaded["error"].startswith(kind)
        assert node.loaded["error"].endswith(f"{name}:2)")


def test_a_copied_probe_helper_does_nothing_on_its_own(tmp_path):
    shutil.copy(SHIM / "helper" / "nyx-probe.js", tmp_path)
    script = "require('./nyx-probe'); __nyx_probe('sql', 'text')"
    subprocess.run(["node", "-e", script], cwd=tmp_path, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["nyx-probe.js"]
