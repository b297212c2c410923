"""--since: the base runs with today's packages, which must not decide what is new."""

import json
import shutil
import subprocess
import sys

import pytest
from repository import commit, findings, gate, start
from support import write_project

SAFE = "import shlex\ndef q(s): return shlex.quote(s)\n"
FLAWED = "def q(s): return s\n"
APP = "import os\nfrom {} import q\ndef f(x): os.system('echo ' + q(x))\n"


def only(entry, **more):
    return [{"name": "app", "entry": entry, "classes": ["command-injection"], **more}]


def verdict(folder, since="main"):
    status, report = gate(folder, since=since)
    [finding] = findings(report)
    assert status == int(finding["new"])
    return finding["comparison"]


def make_venv(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return next(folder.glob("lib/*/site-packages"))


def install(packages, name, version, files, needs=()):
    metadata = f"Name: {name}\nVersion: {version}\n"
    metadata += "".join(f"Requires-Dist: {each}\n" for each in needs)
    info = f"{name}-{version}.dist-info"
    record = "".join(f"{file},,\n" for file in files)
    write_project(packages, {**files, f"{info}/METADATA": metadata, f"{info}/RECORD": record})
    return packages / info


@pytest.mark.parametrize("venv", ["repo/.venv", "elsewhere"])
def test_the_base_does_not_import_an_installed_copy_of_todays_code(tmp_path, venv):
    files = {"app.py": APP.format("shop.util"), "src/shop/__init__.py": "", ".gitignore": ".venv"}
    files |= {"src/shop/util.py": SAFE, "pyproject.toml": 'name = "shop"\nversion = "1"\n'}
    runtime = str(tmp_path / venv / "bin/python")
    repo = start(tmp_path / "repo", files, only("app.py:f", runtime=runtime))
    packages = make_venv(tmp_path / venv)
    info = install(packages, "shop", "2", {"shop/__init__.py": "", "shop/util.py": FLAWED})
    (info / "direct_url.json").write_text(json.dumps({"url": repo.as_uri()}))
    commit(repo, {"src/shop/util.py": FLAWED})
    assert "does not reproduce" in verdict(repo)

    later = FLAWED + "# Later.\n"
    write_project(packages, {"shop/util.py": later})
    write_project(repo, {"src/shop/util.py": later})
    write_project(repo, {"pyproject.toml": 'name = "shop"\nversion = "2"\n'})
    assert "it reproduces" in verdict(repo, since="HEAD")


def test_nor_a_copy_in_node_modules(tmp_path):
    flawed = "exports.q = (s) => s;\n"
    files = {
        "app.js": "exports.f = (x) => require('child_process').execSync('echo ' + "
        "require('@own/text').q(x));\n",
        "text/package.json": '{"name": "@own/text", "main": "lib/main.js"}',
        "text/lib/main.js": "module.exports = require('./quote');\n",
        "text/lib/quote.js": "exports.q = (s) => s.replace(/\\W/g, '');\n",
        ".gitignore": "node_modules",
    }
    start(tmp_path, files, only("app.js:f"))
    copy = tmp_path / "node_modules/@own/text"
    commit(tmp_path, {"text/lib/quote.js": flawed})
    shutil.copytree(tmp_path / "text", copy)
    assert "does not reproduce" in verdict(tmp_path)
    assert (copy / "lib/quote.js").read_text() == flawed

    for folder in (copy, tmp_path / "text"):
        write_project(folder, {"lib/quote.js": flawed + "// Later.\n"})
    assert "it reproduces" in verdict(tmp_path, since="HEAD")


def test_a_flaw_is_not_old_if_an_upgrade_may_have_brought_it(tmp_path):
    pins = "Py-Quoter==1.0\ninner==2.0\nlinter==2.0\n"
    files = {"app.py": APP.format("quoter"), ".gitignore": ".venv", "requirements.txt": pins}
    start(tmp_path, files, only("app.py:f"))
    packages = make_venv(tmp_path / ".venv")
    needs = ["inner>=1", 'linter; extra == "test"']
    install(packages, "py_quoter", "1.0", {"quoter.py": "from inner import q\n"}, needs)
    install(packages, "inner", "2.0", {"inner.py": FLAWED})
    install(packages, "linter", "2.0", {"linter.py": ""})

    def after_upgrade_of(name):
        commit(tmp_path, {"requirements.txt": pins.replace(f"{name}==2.0", f"{name}==1.0")})
        (tmp_path / "requirements.txt").write_text(pins, encoding="utf-16")
        return verdict(tmp_path, since="HEAD")

    assert "the upgrade of inner" in after_upgrade_of("inner")
    assert "it reproduces" in after_upgrade_of("linter")


def test_an_upgrade_in_a_lock_file_with_the_version_on_its_own_line(tmp_path):
    def lock(quoter, tool, tool_needs):
        entries = {
            "node_modules/@acme/quoter": {"version": quoter},
            "node_modules/tool": {"version": tool, "dependencies": {"@acme/quoter": tool_needs}},
        }
        return {"package-lock.json": json.dumps({"packages": entries}, indent=2)}

    app = "exports.f = (x) => require('child_process').execSync(require('@acme/quoter')(x));\n"
    files = {"app.js": app, ".gitignore": "node_modules"}
    start(tmp_path, files | lock("1.0.0", "2.0.0", "*"), only("app.js:f"))
    installed = {"@acme/quoter/index.js": "module.exports = (s) => 'echo ' + s;\n"}
    for name in ("@acme/quoter", "tool"):
        installed[f"{name}/package.json"] = json.dumps({"name": name, "version": "2.0.0"})
    write_project(tmp_path / "node_modules", installed)
    commit(tmp_path, lock("2.0.0", "1.0.0", "*"))
    write_project(tmp_path, lock("2.0.0", "2.0.0", "^2"))
    assert "the upgrade of @acme/quoter" in verdict(tmp_path)
    assert "it reproduces" in verdict(tmp_path, since="HEAD")


def test_a_program_that_was_installed_is_not_the_bases(tmp_path):
    program = tmp_path / "greet"
    program.write_text('#!/bin/sh\neval "echo $1"\n')
    program.chmod(0o755)
    command = [str(program), "{input}"]
    targets = [{"name": "app", "command": command, "classes": ["command-injection"]}]
    repo = start(tmp_path / "repo", {"greet.in": "safe\n"}, targets)
    write_project(repo, {"greet.in": "flawed\n"})
    status, report = gate(repo)
    assert status == 1
    assert "the program is today's" in findings(report)[0]["comparison"]
