"""The manifest: every key works, and a fault is named with its line."""

import pytest
from support import ROOT, classes, nyx, run_targets, write_project

APP = """
    import os

    def greet(name, title="x"):
        os.system(f"echo {title} {name}")

    def by_env(name):
        os.system(os.environ["NYX_TEST_COMMAND"] + name)
"""


def test_schema_1_still_runs():
    found = run_targets(ROOT / "tests" / "formats" / "manifest-1")
    assert {name: classes(target) for name, target in found.items()} == {
        "entry": ["command-injection"],
        "module": ["sql-injection"],
        "harness": ["command-injection"],
    }


def test_json_as_people_type_it(tmp_path):
    write_project(tmp_path, {"sub dir/app.py": APP})
    text = '\ufeff// targets\r\n{"targets": [ /* one */\r\n{"entry": "app.py:greet",},\r\n],}\r\n'
    (tmp_path / "sub dir" / "mine.json").write_bytes(text.encode())
    found = run_targets(tmp_path, "--config", "sub dir/mine.json")["app.py:greet"]
    assert [(f["file"], f["parameter"]) for f in found["findings"]] == [
        ("app.py", "name"),
        ("app.py", "title"),
    ]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ('{"entyr": "app.py:greet"}', 'unknown key "entyr"; did you mean "entry"?'),
        ('{"entry": "gone.py:greet"}', "cannot find gone.py"),
        ('{"entry": "app.py"}', "FILE:FUNCTION"),
        ('{"entry": "nyx-dyn.json:f"}', "cannot tell the language"),
        ('{"name": "a"}', "exactly one of"),
        ('{"entry": "app.py:greet", "harness": ["sh"]}', "exactly one of"),
        ('{"entry": "app.py:greet", "entry": "app.py:greet"}', "given twice"),
        ('{"entry": "app.py:greet", "seeds": "x"}', '"seeds" must be a list'),
        ('{"entry": "app.py:greet", "seeds": [1]}', "must be a string"),
        ('{"entry": "app.py:greet", "classes": ["sql"]}', 'did you mean "sql-injection"'),
        ('{"entry": "app.py:greet", "classes": []}', '"classes" is empty'),
        ('{"entry": "app.py:greet", "returns": "sql/oracle"}', "sql/postgres"),
        ('{"entry": "app.py:greet", "timeout_ms": 0.5}', "whole number"),
        ('{"entry": "app.py:greet", "language": "pyton"}', 'did you mean "python"'),
        ('{"entry": "app.py:greet", "runtime": "./gone"}', "cannot find ./gone"),
        ('{"entry": "app.py:greet", "call": "f()"}', 'goes with "module"'),
        ('{"name": "a", "module": "./app.py"}', '"call" is missing'),
        ('{"name": "a", "module": "lodash", "call": "1"}', '"language" is missing'),
        ('{"name": "a", "harness": ["python3", "gone.py"]}', "cannot find gone.py"),
        ('{"entry": "app.py:greet"}, {"entry": "app.py:greet"}', "two targets are named"),
        ('{"entry": "app.py:greet" "name": "a"}', "comma"),
        ("{'entry': 'app.py:greet'}", "double quotes"),
        ('{"entry": "dir\\app.py:greet"}', "backslash"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, target, cause):
    write_project(tmp_path, {"app.py": APP, "nyx-dyn.json": f'{{"targets":\n[\n{target}\n]}}'})
    done = nyx("run", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "nyx-dyn.json:3: " in done.stderr and cause in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('{"targets": []}', '"targets" is empty'),
        ("{}", '"targets" is missing'),
        ("[]", "one object"),
        ('{"targets": [', "ends before"),
        ('{"schema": 2, "new": 1}', "newer nyx-dyn"),
        ('{"targets": [{"name": "a", "harness": ["no-such-program"]}]}', "no-such-program"),
    ],
)
def test_a_manifest_that_runs_nothing_is_an_error(tmp_path, text, cause):
    done = nyx("run", cwd=write_project(tmp_path, {"nyx-dyn.json": text}))
    assert done.returncode == 2 and cause in done.stderr


def test_keys_narrow_and_set_up_a_target(tmp_path, monkeypatch):
    monkeypatch.setenv("NYX_TEST_COMMAND", "echo ")
    targets = [
        {"name": "params", "entry": "app.py:greet", "params": ["title"]},
        {"name": "typo", "entry": "app.py:greet", "params": ["titel"]},
        {"name": "classes", "entry": "app.py:greet", "classes": ["sql-injection"]},
        {"name": "passed", "entry": "app.py:by_env", "pass_env": ["NYX_TEST_COMMAND"]},
        {"name": "kept-out", "entry": "app.py:by_env"},
        {"name": "build", "entry": "app.py:greet", "build": "echo no compiler; exit 4"},
    ]
    found = run_targets(write_project(tmp_path, {"app.py": APP}, targets))
    assert [finding["parameter"] for finding in found["params"]["findings"]] == ["title"]
    assert found["typo"]["reason"] == "unknown_parameter" and '"title"' in found["typo"]["detail"]
    assert found["classes"]["status"] == "not_confirmed"
    assert found["passed"]["status"] == "confirmed"
    assert found["kept-out"]["reason"] == "all_inputs_rejected"
    assert found["build"]["reason"] == "build_failed" and "no compiler" in found["build"]["detail"]
    assert list(run_targets(tmp_path, "classes")) == ["classes"]
    assert 'did you mean "params"' in nyx("run", "parms", cwd=tmp_path).stderr
