"""A run says which sink calls it tested, and each that never ran is a gap."""

import json

import pytest
from support import nyx, run_report, write_project

APP = """
    import hashlib, os, shlex

    def greet(name):
        eval(repr(name))
        eval(repr(name[:1]))
        eval("1")
        if hashlib.sha256(name.encode()).digest() == bytes(32):
            rare(name)

    def rare(name):
        eval("'<b>' + " + repr(name))

    def unused(name):
        os.system("echo " + shlex.quote(name))
"""
LATER = """
    def other(name):
        eval(repr(name))
        if hashlib.sha256(name.encode()).digest() == bytes(32):
            exec(repr(name))
"""


def write(folder, source, *names):
    targets = [{"entry": f"app.py:{name}", "classes": ["code-injection"]} for name in names]
    return write_project(folder, {"app.py": source}, targets)


def gaps(report):
    return [(gap["kind"], gap["line"], gap["new"]) for gap in report["gaps"]]


def test_a_call_that_never_ran_is_a_gap(tmp_path):
    write(tmp_path, APP, "greet")
    outputs = ["--format", "text", "--format", "json", "-o", "r.json"]
    done = nyx("run", *outputs, "--format", "html", "-o", "r.html", cwd=tmp_path)
    report = json.loads((tmp_path / "r.json").read_text())
    assert (done.returncode, gaps(report)) == (3, [("sink", 11, True)])
    assert [(call["line"], call["ran"], call["reached"]) for call in report["sink_calls"]] == [
        (4, True, True),
        (5, True, False),
        (11, False, False),
    ]
    last = done.stdout.splitlines()[-1]
    assert last == "2 of 3 sink calls ran; inputs reached 1; 0 findings, 1 gap"
    page = (tmp_path / "r.html").read_text()
    assert "&lt;b&gt;" in page and "'<b>'" not in page


def test_a_baseline_accepts_the_gaps_that_it_has_wherever_they_move(tmp_path):
    write(tmp_path, APP, "greet")
    nyx("run", "--format", "json", "-o", "base.json", cwd=tmp_path)
    write(tmp_path, "\n    # moved" + APP, "greet")
    status, report = run_report(tmp_path, "--baseline", "base.json")
    assert (status, gaps(report)) == (0, [("sink", 12, False)])
    write(tmp_path, APP + LATER, "greet", "other")
    status, report = run_report(tmp_path, "--baseline", "base.json")
    assert (status, gaps(report)) == (3, [("sink", 11, False), ("sink", 19, True)])


def test_a_call_that_another_shard_ran_is_no_gap(tmp_path):
    write(tmp_path, APP, "greet", "rare")
    for part in "12":
        done = nyx("run", "--shard", f"{part}/2", "--format", "json", cwd=tmp_path)
        assert done.returncode == 0
        (tmp_path / f"{part}.json").write_text(done.stdout)
    merged = nyx("merge", "1.json", "2.json", "--format", "json", cwd=tmp_path)
    report = json.loads(merged.stdout)
    assert (merged.returncode, report["gaps"]) == (0, [])
    assert (report["coverage"]["sinks"], report["coverage"]["ran"]) == (3, 3)


def test_a_call_that_only_an_expression_ran_is_no_gap(tmp_path):
    call = {"name": "call", "language": "python", "module": "app", "call": "lib.rare(input)"}
    targets = [
        {**each, "classes": ["code-injection"]} for each in ({"entry": "app.py:greet"}, call)
    ]
    status, report = run_report(write_project(tmp_path, {"app.py": APP}, targets))
    assert (status, report["gaps"]) == (0, [])


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "a.js",
            "exports.own = (mode) => { if (mode.length < 9999) throw Error('no');\n"
            "return require('fs').readFileSync(__filename); };",
        ),
        (
            "a.py",
            "def own(mode):\n    assert len(mode) > 9999\n    return open(__file__).read()\n",
        ),
    ],
    ids=["node", "python"],
)
def test_a_validator_before_a_fixed_call_passes(tmp_path, name, source):
    status, report = run_report(write_project(tmp_path, {name: source}))
    assert (status, report["gaps"], len(report["targets"])) == (0, [], 1)


@pytest.mark.parametrize(
    ("words", "state", "kinds"), [([], "skipped", ["sink"]), (["app.py:shut"], "inconclusive", [])]
)
def test_a_function_that_refuses_everything(tmp_path, words, state, kinds):
    source = """
        import hashlib

        def shut(name):
            if hashlib.sha256(name.encode()).digest() != bytes(32):
                raise ValueError("no")
            eval("1 + " + name)
    """
    status, report = run_report(write_project(tmp_path, {"app.py": source}), *words)
    assert [target["status"] for target in report["targets"]] == [state]
    assert (status, [gap["kind"] for gap in report["gaps"]]) == (3, kinds)
