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
    "files.js": """
        module.exports = (options) => (req, res) =>
          require('fs').createReadStream('www' + req.url).on('error', () => res.end()).pipe(res);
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
        "pkg/files.js:default": set(),
        "pkg/files.js:default()": {"path-traversal"},
        "pkg/put.js:default(path)": {"prototype-pollution"},
    }


def test_a_trees_fields_are_learnt_as_the_code_asks_for_them(tmp_path: Path) -> None:
    source = """
        const show = (n) => (n.type === 'group' ? `(${show(n.inner)})` : n.text);
        const value = (n) => (n.type === 'group' ? eval(show(n)) : 0);
        exports.total = (tree) => value(tree);
    """
    write_project(tmp_path, {"a.js": source}, [{"entry": "a.js:total"}])
    assert "code-injection" in nyx("run", cwd=tmp_path).stdout


def test_another_parameter_can_name_a_file_that_exists(tmp_path: Path) -> None:
    source = """
        const { existsSync } = require('fs');
        exports.compare = (a, b) => {
          if (!existsSync(a) || !existsSync(b)) throw new Error('no such file');
          return require('child_process').execSync(`cmp ${a} ${b}`);
        };
    """
    target = {"entry": "a.js:compare", "classes": ["command-injection"]}
    write_project(tmp_path, {"a.js": source}, [target])
    assert "command-injection" in nyx("run", cwd=tmp_path).stdout
