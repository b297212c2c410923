"""The runner's side of `app` targets, whatever the framework."""

import json

import pytest
from support import TOOLS, nyx, run_targets, write_project

SITE = """
    import hashlib, os, signal, time
    from flask import Flask, abort, request, session

    app = Flask(__name__)
    app.secret_key = "test"
    notes = []

    def run(text):
        eval("'%s'" % text)
        return {}

    def digest(text):
        return hashlib.sha256(text.encode()).digest()

    @app.post("/login")
    def login():
        if request.form["password"] != os.environ["PASSWORD"]:
            abort(403)
        session["user"] = "ada"
        return {"auth": {"token": "t0"}}

    @app.get("/members")
    def members():
        if "user" not in session or request.headers.get("Authorization") != "Bearer t0":
            abort(401)
        return run(request.args["q"])

    @app.get("/keyed")
    def keyed():
        if digest(request.headers.get("X-Key", "")) != digest(os.environ["KEY"]):
            abort(403)
        return run(request.args["q"])

    @app.post("/nested")
    def nested():
        return run(request.json["order"]["lines"][0]["name"])

    @app.get("/branch")
    def branch():
        return run(request.args["expression"]) if request.args.get("mode") == "expert" else {}

    @app.get("/fallback")
    def fallback():
        return {} if request.args.get("saved") else run(request.args["typed"])

    @app.get("/names")
    def names():
        for name in request.args:
            if request.args[name] == "chosen":
                run(name)
        return {}

    @app.get("/seeded")
    def seeded():
        code = request.args["code"]
        return run(code) if code.startswith("AB-") and request.args["n"] == "7" else abort(400)

    @app.post("/upload")
    def upload():
        return run(request.files["photo"].filename)

    @app.post("/notes")
    def add_note():
        notes[:] = [request.form["text"]]
        return {}

    @app.get("/notes")
    def read_notes():
        return run(notes[0]) if notes else {}

    @app.get("/hangs")
    def hangs():
        time.sleep(60)

    @app.get("/crashes")
    def crashes():
        os.kill(os.getpid(), signal.SIGKILL)

    @app.get("/broken")
    def broken():
        raise RuntimeError("no database")
"""

LOGIN = {"path": "/login", "form": {"password": "open"}, "token": "auth.token"}
TARGETS = {
    "open": {"exclude": ["/hangs", "GET /crashes"], "seeds": {"code": ["AB-1"], "n": "7"}},
    "member": {"include": ["/members", "/key*"], "login": LOGIN, "headers": {"X-Key": "k"}},
    "stranger": {"include": ["/members"]},
    "wrong-password": {"login": {"path": "/login", "form": {"password": "shut"}}},
    "troubled": {"include": ["/hangs", "/crashes", "/upload"], "timeout_ms": 1000},
    "only-trouble": {"include": ["/crashes", "/login"]},
    "nothing": {"include": ["/gone"]},
    "broken": {"app": "broken.py:app"},
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    common = {
        "app": "site_app.py:app",
        "runtime": str(TOOLS / "venv" / "bin" / "python"),
        "classes": ["code-injection"],
        "env": {"PASSWORD": "open", "KEY": "k"},
    }
    targets = [{"name": name, **common, **keys} for name, keys in TARGETS.items()]
    files = {"site_app.py": SITE, "broken.py": "raise RuntimeError('no settings')"}
    return write_project(tmp_path_factory.mktemp("routes"), files, targets)


@pytest.fixture(scope="module")
def found(project):
    return run_targets(project, "--bundles", project.parent / "bundles", timeout=300)


def flaws(target):
    return sorted((f["route"], f["parameter_in"], f["parameter"]) for f in target["findings"])


def routes(target):
    return {route["route"]: route for route in target["routes"]}


def test_inputs_are_learnt_from_what_handlers_read(found):
    assert flaws(found["open"]) == [
        ("GET /branch", "query", "expression"),
        ("GET /fallback", "query", "typed"),
        ("GET /names", "query", "(name)"),
        ("GET /seeded", "query", "code"),
        ("POST /nested", "json", "order.lines.0.name"),
        ("POST /notes", "form", "text"),
        ("POST /upload", "file", "photo"),
    ]


def test_a_stored_value_names_the_route_that_uses_it(found):
    assert [f["used_by"] for f in found["open"]["findings"] if f["used_by"]] == ["GET /notes"]


def test_routes_that_only_refuse_are_listed_with_the_reason(found):
    listed = routes(found["open"])
    assert "GET /hangs" not in listed and all(route["requests"] for route in listed.values())
    refusing = {name for name, route in listed.items() if not route["exercised"]}
    assert refusing == {"GET /members", "GET /keyed", "GET /broken", "POST /login"}
    assert "401" in listed["GET /members"]["detail"]
    assert "500: RuntimeError: no database" in listed["GET /broken"]["detail"]


def test_a_login_and_headers_open_routes(found):
    assert flaws(found["member"]) == [("GET /keyed", "query", "q"), ("GET /members", "query", "q")]


def test_a_route_in_trouble_costs_only_itself(found):
    assert flaws(found["troubled"]) == [("POST /upload", "file", "photo")]
    listed = routes(found["troubled"])
    assert (listed["GET /hangs"]["reason"], listed["GET /crashes"]["reason"]) == (
        "timeout",
        "crashed",
    )


@pytest.mark.parametrize(
    ("name", "reason", "cause"),
    [
        ("stranger", "all_inputs_rejected", "401"),
        ("wrong-password", "login_failed", "403"),
        ("only-trouble", "crashed", "GET /crashes"),
        ("nothing", "no_routes", "include"),
        ("broken", "load_failed", "no settings"),
    ],
)
def test_never_clean_by_accident(found, name, reason, cause):
    assert (found[name]["status"], found[name]["reason"]) == ("inconclusive", reason)
    assert cause in found[name]["detail"]


def test_a_web_finding_replays_from_its_bundle(project, found):
    finding = found["member"]["findings"][0]
    assert finding["request"].startswith("GET /members?q=") and "t0" not in finding["request"]
    bundle = next((project.parent / "bundles").glob(finding["id"] + "*"))
    done = nyx("repro", bundle, "--format", "json", cwd=project)
    assert done.returncode == 1, done.stderr
    assert json.loads(done.stdout)["targets"][0]["findings"][0]["route"] == finding["route"]
