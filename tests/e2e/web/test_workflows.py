"""Routes behind an id that another request gives, and behind a value of another input."""

import json

import pytest
from support import TOOLS, nyx, run_report, write_project

FILES = {
    "site_app.py": """
        import uuid
        from flask import Flask, abort, redirect, request
        import checks

        app = Flask(__name__)
        things = {}
        PAGE = uuid.uuid4().hex

        def make(kind, parent=None, title=""):
            key = uuid.uuid4().hex
            things[key] = (kind, parent, title)
            return key

        def find(key, kind, parent=None):
            return things[key][2] if things.get(key, ())[:2] == (kind, parent) else abort(404)

        def run(text):
            eval("'%s'" % text)
            return {}

        @app.post("/boards")
        def add_board():
            return {"board": {"uid": make("board", title=request.json["title"])}}, 201

        @app.get("/boards/<board>")
        def show_board(board):
            return run(find(board, "board"))

        @app.post("/boards/<board>/lists")
        def add_list(board):
            find(board, "board")
            return redirect(f"/boards/{board}/lists/{make('list', board)}/cards")

        @app.post("/boards/<board>/lists/<column>/cards")
        def add_card(board, column):
            find(column, "list", board)
            return {"id": make("card")}

        @app.delete("/cards")
        def drop_card():
            find(request.args["card_id"], "card")
            del things[request.args["card_id"]]
            return run(request.args["why"])

        @app.get("/")
        def index():
            return f'<a href="/page?lang=en&amp;key={PAGE}">a page</a>'

        @app.get("/page")
        def page():
            if hash(request.args["key"]) != hash(PAGE):
                abort(404)
            return run(request.args["q"])

        @app.get("/tools")
        def tools():
            return run(request.args["q"]) if checks.is_expert(request.args["level"]) else {}
    """,
    "checks.py": """
        def is_expert(level):
            return level.startswith("rank-") and level.endswith("/expert")
    """,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    runtime = str(TOOLS / "venv" / "bin" / "python")
    target = {"app": "site_app.py:app", "runtime": runtime, "classes": ["code-injection"]}
    return write_project(tmp_path_factory.mktemp("workflows"), FILES, [target])


@pytest.fixture(scope="module")
def report(project):
    return run_report(project, "--bundles", project / "bundles")[1]


@pytest.fixture(scope="module")
def findings(report):
    return {finding["route"]: finding for finding in report["targets"][0]["findings"]}


def test_every_route_is_entered(report, findings):
    assert [gap for gap in report["gaps"] if gap["kind"] == "route"] == []
    assert {route: finding["parameter"] for route, finding in findings.items()} == {
        "POST /boards": "title",
        "DELETE /cards": "why",
        "GET /page": "q",
        "GET /tools": "q",
    }


def test_a_stored_value_is_followed_through_the_id_that_it_gets(findings):
    assert findings["POST /boards"]["used_by"] == "GET /boards/<board>"


def test_a_bundle_repeats_the_steps_before_its_request(project, findings):
    finding = findings["DELETE /cards"]
    assert finding["preceded_by"] == [
        "POST /boards",
        "POST /boards/<board>/lists",
        "POST /boards/<board>/lists/<column>/cards",
    ]
    done = nyx("repro", f"bundles/{finding['id']}.json", "--format", "json", cwd=project)
    assert done.returncode == 1, done.stderr
    assert json.loads(done.stdout)["targets"][0]["findings"][0]["id"] == finding["id"]
