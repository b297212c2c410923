"""A run from one package of a workspace sees the packages that it uses, and no others."""

import os

import pytest
from support import classes, run_targets, write_project

API = """
    const { readFileSync } = require('fs');
    const canRead = (file) => { try { return readFileSync(file); } catch { return false; } };
    const { command } = require('@shop/util');
    const top = `${require('path').dirname(require.resolve('@shop/util'))}/../..`;
    for (const name of ['.env', 'libs/util/.env', 'apps/other/index.js', '../outside/index.js']) {
      if (canRead(`${top}/${name}`)) throw new Error(`${name} is shown`);
    }
    exports.list = (name) => require('child_process').execSync(command(name));
    exports.unused = () => require('outside');
"""
FILES = {
    "top/package.json": '{"workspaces": ["apps/*", "libs/*"]}',
    "top/.env": "KEY=1",
    "top/node_modules/hoisted/index.js": "module.exports = ' ';",
    "top/apps/api/index.js": API,
    "top/apps/other/index.js": "",
    "top/libs/util/.env": "KEY=2",
    "top/libs/util/index.js": "exports.command = (name) => require('words').list + name;",
    "top/libs/words/index.js": "exports.list = 'ls' + require('hoisted');",
    "outside/index.js": "",
}
# npm and Yarn link each package at the top, and pnpm beside the one that uses it.
LINKS = {
    "top/node_modules/@shop/util": "top/libs/util",
    "top/node_modules/other": "top/apps/other",
    "top/node_modules/outside": "outside",
    "top/libs/util/node_modules/words": "top/libs/words",
}


@pytest.mark.parametrize("sandbox", ["namespaces", "landlock"])
def test_linked_packages(sandbox, tmp_path):
    write_project(tmp_path, FILES)
    for link, folder in LINKS.items():
        (tmp_path / folder / "package.json").write_text("{}")
        (tmp_path / link).parent.mkdir(exist_ok=True)
        (tmp_path / link).symlink_to(os.path.relpath(tmp_path / folder, (tmp_path / link).parent))
    target = {"name": "list", "entry": "index.js:list", "classes": ["command-injection"]}
    project = write_project(tmp_path / "top/apps/api", {}, [target])
    result = run_targets(project, "--sandbox", sandbox)["list"]
    assert classes(result) == ["command-injection"], result
