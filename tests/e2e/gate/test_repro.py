"""repro says "fixed" only if the flawed line ran and held, or is gone."""

import json
import shutil
import sys

import pytest
from support import nyx, write_project

CALL = 'os.system("echo " + host)'
TOOL = f"""
    import os, shlex

    def send(host):
        {CALL}

    def ping(host):
        if not os.path.exists("local.conf"):
            return "not set up"
        send(host)
"""
SITE = f"""
    import os, shlex
    from flask import Flask, abort, request

    app = Flask(__name__)

    @app.get("/health")
    def health():
        return "ok"

    @app.get("/closed")
    def closed():
        abort(401)
        eval(request.args["q"])

    @app.get("/ping")
    def ping():
        open("local.conf").close()
        host = request.args.get("host", "")
        {CALL}
        return "done"
"""
TARGETS = [
    {"name": "tool", "entry": "tool.py:ping", "classes": ["command-injection"]},
    {"name": "web", "app": "web.py:app", "runtime": sys.executable},
]


@pytest.fixture(scope="module")
def flawed(tmp_path_factory):
    top = tmp_path_factory.mktemp("flawed")
    files = {"tool.py": TOOL, "web.py": SITE, "local.conf": "x"}
    write_project(top / "project", files, TARGETS)
    assert nyx("run", "--bundles", top / "bundles", cwd=top / "project").returncode == 1
    for bundle in list((top / "bundles").iterdir()):
        bundle.rename(top / json.loads(bundle.read_text())["target"]["name"])
    return top


@pytest.mark.parametrize(
    "name, old, new, set_up, status, said",
    [
        ("tool", "", "", False, 3, "the call at tool.py:4 is still there"),
        ("tool", CALL, 'os.system(f"echo {host}")', False, 3, "is still there"),
        ("tool", CALL, "print(host)", True, 0, ""),
        ("tool", "    send(host)", "    print(host)", True, 0, ""),
        ("tool", "    send(host)", '    if host in ("alpha", "beta"): send(host)', True, 0, ""),
        ("web", "", "", False, 3, "GET /ping"),
        ("web", CALL, "print(host)", False, 3, "GET /ping"),
        ("web", CALL, "print(host)", True, 0, ""),
        ("web", CALL, f"host.isalnum() or abort(400)\n    {CALL}", True, 0, ""),
    ],
    ids=[
        "idle",
        "rewritten",
        "removed",
        "uncalled",
        "listed",
        "500",
        "still-500",
        "route",
        "turned-away",
    ],
)
def test_repro(flawed, tmp_path, name, old, new, set_up, status, said):
    project = shutil.copytree(flawed / "project", tmp_path / "project")
    source = project / f"{name}.py"
    assert old in source.read_text()
    source.write_text(source.read_text().replace(old, new))
    if not set_up:
        (project / "local.conf").unlink()
    done = nyx("repro", flawed / name, cwd=project)
    assert done.returncode == status, done.stdout
    assert said in " ".join(done.stdout.split())
