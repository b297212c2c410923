"""Python targets load as they do for their authors, and a failure says where it happened."""

import json
import subprocess
import sys
import venv

import pytest
from support import ROOT, classes, run_targets, write_project

FLAW = "\ndef run(text):\n    eval(text)\n"
SHADOW = "raise SystemExit('a module of the project stood in for another')"

FILES = {
    "shop/__init__.py": "READY = True",
    "shop/names.py": "",
    "shop/plain/deep.py": "from .. import names, READY\nimport shop.names" + FLAW,
    "spaced/names.py": "",
    "spaced/part.py": "from . import names" + FLAW,
    "bare/names.py": "",
    "bare/shlex.py": SHADOW,
    "bare/part.py": "import bare.names\nimport shlex" + FLAW,
    "src/laid/__init__.py": "from laid.core import run",
    "src/laid/core.py": "import laid" + FLAW,
    "tools/sibling.py": "",
    "tools/my-script.py": "import sibling\nif __name__ == '__main__':\n    raise SystemExit" + FLAW,
    "tools/stat.py": FLAW,
    "own/worker.py": "MINE = True",
    "own/hooks.py": "MINE = True",
    "own/ast.py": SHADOW,
    "own/app.py": """
        import hooks, worker
        assert hooks.MINE and worker.MINE
        def run(text):
            eval(compile(compile(text, "", "eval", 1024), "", "eval"))
    """,
    "site/sitecustomize.py": "import builtins\nbuiltins.CUSTOM = True",
    "parent.py": """
        import subprocess, sys
        def run(text):
            assert CUSTOM
            subprocess.run([sys.executable, "child.py", text])
    """,
    "child.py": "import sys\nassert CUSTOM\neval(sys.argv[1])",
    "fixed.py": """
        def run(text, key):
            if key == [len("ab")]:
                key.clear()
                eval(text)
        def quote(text):
            return f"'{text}'"
    """,
    "harness.py": """
        import os, nyx_probe
        class Harness:
            def run(self):
                __nyx_probe("eval", os.environ.get("NYX_PAYLOAD", ""))
        Harness().run()
    """,
    "offline.py": """
        import socket
        def run(text):
            try:
                socket.create_connection(("127.0.0.1", 9))
            except OSError:
                pass
    """,
    "handed.py": "def run(store, text):\n    store.search(text)",
    "faulty.py": "import os\nos.environ['MISSING']",
    "garbled.py": "def run(:",
}
CONFIRMED = {
    "folder-in-package": {"entry": "shop/plain/deep.py:run"},
    "namespace-relative": {"entry": "spaced/part.py:run"},
    "namespace-absolute": {"entry": "bare/part.py:run"},
    "src-layout": {"entry": "src/laid/core.py:run"},
    "re-exported": {"entry": "src/laid/__init__.py:run"},
    "script": {"entry": "tools/my-script.py:run"},
    "library-name": {"entry": "tools/stat.py:run"},
    "no-shadowing": {"entry": "own/app.py:run"},
    "own-sitecustomize": {"entry": "parent.py:run", "env": {"PYTHONPATH": "site"}},
    "fixed-arguments": {"entry": "fixed.py:run", "args": {"key": [2]}},
    "dotted-module": {"language": "python", "module": "laid.core", "call": "lib.run(input)"},
    "file-module": {"language": "python", "module": "./tools/stat.py", "call": "lib.run(input)"},
    "harness": {"language": "python", "harness": [sys.executable, "harness.py"]},
}
OTHERS = {
    "call-alone": {"language": "python", "module": "shlex", "call": "lib.quote(input)"},
    "returns": {"entry": "fixed.py:quote", "returns": "shell"},
    "offline": {"entry": "offline.py:run"},
    "handed": {"entry": "handed.py:run"},
    "faulty": {"entry": "faulty.py:run"},
    "garbled": {"entry": "garbled.py:run"},
    "misspelt": {"entry": "fixed.py:qoute"},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    targets = [{"name": name, **keys} for name, keys in OTHERS.items()]
    for name, keys in CONFIRMED.items():
        targets.append({"name": name, "classes": ["code-injection"], **keys})
    return run_targets(write_project(tmp_path_factory.mktemp("loading"), FILES, targets))


@pytest.mark.parametrize("name", CONFIRMED)
def test_loads(results, name):
    assert classes(results[name]) == ["code-injection"], results[name]


def test_the_call_expression_is_no_sink(results):
    assert results["call-alone"]["status"] == "not_confirmed"
    assert results["call-alone"]["sinks"] == []


def test_returned_value_is_a_sink(results):
    assert classes(results["returns"]) == ["command-injection"]


def test_input_handed_to_a_made_up_object_is_not_clean(results):
    assert results["handed"]["status"] == "inconclusive"
    assert any("search()" in sentence for sentence in results["handed"]["limitations"])


@pytest.mark.parametrize("sandbox", ["namespaces", "landlock"])
def test_project_that_is_itself_a_package(tmp_path, sandbox):
    files = {"__init__.py": "", "names.py": "", "app.py": "from . import names" + FLAW}
    project = write_project(tmp_path / "shop", files)
    (target,) = run_targets(project, "--sandbox", sandbox, "app.py:run").values()
    assert classes(target) == ["code-injection"], target


def test_environment_behind_links(tmp_path):
    venv.create(tmp_path / "environments" / "shop", symlinks=True)
    (tmp_path / "current").symlink_to("environments")
    project = write_project(tmp_path / "shop", {"app.py": FLAW})
    (project / ".venv").symlink_to("../current/shop")
    (target,) = run_targets(project, "app.py:run").values()
    assert classes(target) == ["code-injection"], target


def test_caught_connection_error_is_not_clean(results):
    assert results["offline"]["status"] == "inconclusive"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("faulty", "KeyError: 'MISSING' (faulty.py:2)"),
        ("garbled", "SyntaxError: invalid syntax (garbled.py:1)"),
        ("misspelt", "did you mean quote?"),
    ],
)
def test_load_failure_gives_its_cause(results, name, cause):
    assert results[name]["reason"] == "load_failed"
    assert cause in json.dumps(results[name])


def run_helper(tmp_path, **env):
    script = r"""
import nyx_probe
nyx_probe.probe("sql", "a\0b\udc80", bytes(range(256)), -2**63, 2**63 - 1, 2**63)
"""
    env |= {"PYTHONPATH": str(ROOT / "lang-shims" / "python")}
    subprocess.run([sys.executable, "-Bc", script], cwd=tmp_path, env=env, check=True)


def test_probe_helper_is_exact(tmp_path):
    run_helper(tmp_path, NYX_PROBE_PATH="probes", NYX_PAYLOAD_ID="first")
    record = json.loads((tmp_path / "probes").read_text())
    assert (record["sink_callee"], record["payload_id"]) == ("sql", "first")
    assert [(arg["kind"], arg["value"]) for arg in record["args"]] == [
        ("String", "a\0b\udc80"),
        ("Bytes", list(range(256))),
        ("Int", -(2**63)),
        ("Int", 2**63 - 1),
        ("String", str(2**63)),
    ]


def test_probe_helper_is_idle_outside_a_run(tmp_path):
    run_helper(tmp_path)
    assert list(tmp_path.iterdir()) == []
