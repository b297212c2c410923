"""Gaps and trust are old only if the base, or the baseline, has them too."""

import json
import sys

import pytest
from repository import findings, git, start
from support import nyx, write_project

SITE = """
    from flask import Flask, abort, request

    app = Flask(__name__)

    @app.get("/health")
    def health():
        return "ok"

    @app.get("/admin")
    def admin():
        if not app.config.get("OPEN"):
            abort(401)
        return str(eval(request.args["q"]))
"""
SECOND = SITE[SITE.index('    @app.get("/admin")') :].replace("admin", "staff")
GUARDED = """
    import os

    def read(path):
        if os.path.isabs(path) or ".." in path:
            raise ValueError("outside")
        return open(path).read()
"""
RUNNER = "import os\ndef run(command):\n    os.system(command)\n"


@pytest.fixture(params=["--since", "--baseline"])
def earlier(request, tmp_path):
    """Commits a project, and gives a function that runs the gate on it after some edits."""

    def begin(files, targets=None):
        repo = start(tmp_path / "repo", files, targets)
        against = "main"
        if request.param == "--baseline":
            against = tmp_path / "baseline.json"
            nyx("run", "--format", "json", "-o", against, cwd=repo)

        def after(edits, targets=None, moved=()):
            git(repo, "reset", "--hard")
            git(repo, "clean", "--force")
            if moved:
                git(repo, "mv", *moved)
            write_project(repo, edits, targets)
            done = nyx("run", request.param, against, "--format", "json", cwd=repo)
            assert done.returncode != 2, done.stderr
            return done.returncode, json.loads(done.stdout)

        return after

    return begin


def site(file):
    return [{"app": f"{file}:app", "runtime": sys.executable, "classes": ["code-injection"]}]


def gaps(outcome, key):
    status, report = outcome
    return status, {gap[key]: gap["new"] for gap in report["gaps"] if gap[key]}


def test_an_untested_route_is_old_until_its_handler_changes(earlier):
    after = earlier({"web.py": SITE}, site("web.py"))
    beside = SITE.replace('"ok"', '"fine"').replace("abort(401)", "abort(401)  # Closed.")
    renamed = after({"main.py": beside}, site("main.py"), moved=["web.py", "main.py"])
    assert gaps(renamed, "route") == (0, {"GET /admin": False})

    outcome = after({"web.py": SITE.replace('["q"]', '["query"]', 1) + "\n" + SECOND})
    assert gaps(outcome, "route") == (3, {"GET /admin": True, "GET /staff": True})
    [admin] = [gap for gap in outcome[1]["gaps"] if gap["route"] == "GET /admin"]
    assert "the untested code has changed" in admin["comparison"]


def test_an_untested_sink_is_new_once_its_helper_changes(earlier):
    web = SITE.replace('request.args["q"]', 'quoted(request.args["q"])')
    web += "\n    def quoted(text):\n        return repr(text)\n"
    after = earlier({"web.py": web}, site("web.py"))
    outcome = after({"web.py": web.replace("repr(text)", "text")})
    assert gaps(outcome, "kind") == (3, {"route": False, "sink": True})


def test_a_file_that_is_not_searched_is_old_until_it_changes(earlier):
    odd = "import os\ndef run(x):\n    os.system(x) ?\n"
    after = earlier({"odd.py": odd, "app.py": "def size(x):\n    return eval(str(len(x)))\n"})
    assert gaps(after({"notes.py": "x = 1\n"}), "file") == (0, {"odd.py": False})
    assert gaps(after({}, moved=["odd.py", "strange.py"]), "file") == (0, {"strange.py": False})
    assert gaps(after({"odd.py": odd + "eval(y)\n", "copy.py": odd}), "file") == (
        3,
        {"odd.py": True, "copy.py": True},
    )


def test_trust_that_is_new_fails(earlier):
    after = earlier({"files.py": GUARDED, "shell.py": RUNNER})
    status, report = after({"tools.py": RUNNER + "# Moved.\n"}, moved=["shell.py", "tools.py"])
    assert (status, findings(report)) == (0, [])

    status, report = after({"files.py": "def read(path):\n    return open(path).read()\n"})
    [finding] = findings(report)
    assert (status, finding["file"], finding["new"]) == (1, "files.py", True)
    assert "trust in it is new" in finding["comparison"]


def test_a_trusted_function_that_becomes_a_handler_fails(earlier):
    after = earlier({"shell.py": RUNNER})
    server = "from jobs import Worker\nfrom shell import run\npool = Worker()\npool.register(run)\n"
    status, report = after({"server.py": server})
    assert (status, [finding["file"] for finding in findings(report)]) == (1, ["shell.py"])
