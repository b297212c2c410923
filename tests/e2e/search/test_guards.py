"""A guard that acts after the hook has seen the call is still a guard."""

import json
import re

import pytest
from support import ROOT, TOOLS, classes, nyx, run_targets, write_project

SAMPLES = ROOT / "tests/e2e/targets/guards"


def entries():
    for file in sorted(SAMPLES.glob("[Hh]ooks.*")):
        for name in re.findall(r"\b(?:safe|open)_\w+", file.read_text()):
            yield f"{file.name}:{'Hooks.' if file.suffix == '.java' else ''}{name}"


@pytest.mark.parametrize("sandbox", ["namespaces", "landlock"])
def test_ssrf_needs_a_request_that_the_client_really_tried(tmp_path, sandbox):
    targets = [
        {"name": entry, "entry": entry, "classes": ["ssrf"]}
        | ({"runtime": str(TOOLS / "venv/bin/python")} if ".py:" in entry else {})
        for entry in entries()
    ]
    files = {file.name: file.read_text() for file in SAMPLES.glob("[Hh]ooks.*")}
    write_project(tmp_path, files, targets)
    report = json.loads(nyx("run", "--format", "json", "--sandbox", sandbox, cwd=tmp_path).stdout)
    found = {target["name"]: target for target in report["targets"]}
    assert report["gaps"] == []
    assert {name: (classes(t), bool(t["sinks"])) for name, t in found.items()} == {
        name: (["ssrf"] if "open_" in name else [], True) for name in entries()
    }


def test_a_check_for_slashes_does_not_guard_a_folder(tmp_path):
    source = """
        import re
        def slashless(user):
            return "/" in user or open(f"homes/{user}/profile.json")
        def wordlike(user):
            return re.fullmatch(r"\\w+", user) and open(f"homes/{user}/profile.json")
        def dotless(user):
            return "/" in user or open(f"homes/{user.replace('.', '')}/profile.json")
    """
    names = ["slashless", "wordlike", "dotless"]
    write_project(tmp_path, {"a.py": source}, [{"name": n, "entry": f"a.py:{n}"} for n in names])
    found = run_targets(tmp_path)
    assert [classes(found[name]) for name in names] == [["path-traversal"], [], []]
    assert nyx("run", "slashless", "--bundles", "out", cwd=tmp_path).returncode == 1
    (bundle,) = (tmp_path / "out").iterdir()
    assert nyx("repro", bundle, cwd=tmp_path).returncode == 1
    write_project(tmp_path, {"a.py": source.replace('"/" in user or', '"." in user or')})
    assert nyx("repro", bundle, cwd=tmp_path).returncode == 0


def test_a_climb_that_stays_in_a_static_root_is_no_traversal(tmp_path):
    app = """
        const express = require('express');
        const fs = require('fs');
        const app = express();
        app.use('/assets', express.static('public'));
        app.get('/assets/:album/covers/:name', (req, res) => res.json({}));
        app.get('/assets/docs/:name', (req, res) => res.json({}));
        app.get('/mail/:name', (req, res) => res.end(fs.readFileSync('mail/' + req.params.name)));
        module.exports = app;
    """
    modules = TOOLS / "node_modules"
    target = {"name": "a", "app": "a.js", "classes": ["path-traversal"], "mounts": [str(modules)]}
    write_project(tmp_path, {"a.js": app, "public/docs/a.txt": "a"}, [target])
    (tmp_path / "node_modules").symlink_to(modules)
    result = run_targets(tmp_path)["a"]
    assert [finding["line"] for finding in result["findings"]] == [7]
    assert "fs.createReadStream" in str(result["sinks"])
