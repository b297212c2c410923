"""What the Node shim says of a project's code, and what is searched of a package."""

import json
from pathlib import Path

from support import nyx, write_project

CALLS = """
    const { promisify } = require('util');
    const path = require('node:path');
    const fs = require('fs/promises');
    const run = promisify(require('child_process').exec);
    const { query } = require('./db');
    const SETTINGS = path.join(__dirname, 'settings.json');
    const never = () => Date.now() < 0;
    exports.main = (text) => {
      if (!never()) return /a/.exec(text);
      run('echo ' + text);
      fs.readFile(text);
      query(text);
      fs.readFile(SETTINGS);
      fs.access(text);
      new Function(text);
      run('echo', { cwd: text });
      shadowed({ readFile() {} }, text);
    };
    function shadowed(fs, text) { fs.readFile(text); }
    function unused(text) { eval(text); }
"""
DATABASE = """
    exports.query = (name, db) => db.query(`SELECT * FROM t WHERE name = '${name}'`);
"""
SETTER = "(o, at, v) => { const [a, b] = at.split('.'); (o[a] ??= {})[b] = v; };"
PACKAGE = {
    "package.json": '{"name": "pkg", "bin": "bin/serve"}',
    "index.js": """
        exports.shell = require('child_process');
        exports.site = { open(root) {
          this.root = root;
          require('http').createServer((req, res) =>
            require('fs').readFile(this.root + req.url, (e, body) => res.end(body))).listen(80);
        } };
    """,
    "put.js": f"module.exports = {SETTER}",
    "other/put.mjs": f"export default {SETTER}",
    "test/helper.js": "exports.run = (text) => eval('1 + ' + text);",
    "bin/serve": "#!/usr/bin/env node\nrequire('http').createServer((q, r) => r.end()).listen(80);",
}


def test_only_calls_that_would_give_a_record_are_gaps(tmp_path: Path) -> None:
    target = {"entry": "a.js:main", "classes": ["code-injection"]}
    write_project(tmp_path, {"a.js": CALLS.lstrip("\n"), "db.js": DATABASE.lstrip("\n")}, [target])
    gaps = json.loads(nyx("run", "--format", "json", cwd=tmp_path).stdout)["gaps"]
    assert sorted((gap["file"], gap["line"]) for gap in gaps) == [
        ("a.js", 10),
        ("a.js", 11),
        ("db.js", 1),
    ]


def test_a_packages_deep_files_and_servers_are_searched_once(tmp_path: Path) -> None:
    files = {f"node_modules/pkg/{name}": text for name, text in PACKAGE.items()}
    target = {"name": "pkg", "language": "node", "module": "pkg"}
    classes = {"classes": ["path-traversal", "prototype-pollution"]}
    write_project(tmp_path, files, [target | classes])
    report = json.loads(nyx("run", "--format", "json", cwd=tmp_path, timeout=300).stdout)
    assert {t["name"]: {f["class"] for f in t["findings"]} for t in report["targets"]} == {
        "pkg:node_modules/pkg/bin/serve:app": set(),
        "pkg:node_modules/pkg/index.js:site.open": {"path-traversal"},
        "pkg/put.js:default(path)": {"prototype-pollution"},
    }
