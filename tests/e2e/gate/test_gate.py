"""--since: which findings are new."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from repository import commit, findings, gate, git, start
from support import nyx, write_project

FLAWED = """
    import os

    def ping(host):
        os.system("echo ping " + host)
"""
CALLER = """
    import helper

    def show(name):
        helper.greet(name)
"""
SAFE_HELPER = """
    import os, shlex

    def greet(name):
        os.system("echo hello " + shlex.quote(name))
"""
FLAWED_HELPER = SAFE_HELPER.replace("shlex.quote(name)", "name")


def target(name, entry, **more):
    return {"name": name, "entry": entry, "classes": ["command-injection"], **more}


PING = [target("ping", "app.py:ping")]


def verdicts(folder, *args, **options):
    status, report = gate(folder, *args, **options)
    return status, [(finding["line"], finding["new"]) for finding in findings(report)]


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_the_life_of_a_pull_request(tmp_path):
    files = {"app.py": FLAWED, "views.py": CALLER, "helper.py": SAFE_HELPER}
    repo = start(tmp_path / "repo", files, [*PING, target("show", "views.py:show")])
    base = git(repo, "rev-parse", "main")

    head = commit(repo, {"app.py": '\n    """Tools."""\n' + FLAWED})
    before = snapshot(repo)
    status, report = gate(repo)
    assert snapshot(repo) == before
    assert (status, report["commit"], report["base"]) == (0, head, base)
    assert [each["status"] for each in report["targets"]] == ["confirmed", "skipped"]
    [old] = findings(report)
    assert (old["line"], old["new"], old["blame"]["commit"]) == (6, False, base)

    culprit = commit(repo, {"helper.py": FLAWED_HELPER}, message="Simplify")
    status, report = gate(repo, "--bundles", tmp_path / "bundles")
    [new] = [finding for finding in findings(report) if finding["new"]]
    assert (status, new["file"]) == (1, "helper.py")
    assert "does not reproduce on the base" in new["comparison"]
    assert (new["blame"]["commit"], new["blame"]["author"]) == (culprit, "Ada")

    bundle = tmp_path / "bundles" / f"{new['id']}.json"
    git(tmp_path, "clone", repo, "elsewhere")
    assert nyx("repro", bundle, cwd=tmp_path / "elsewhere").returncode == 1

    commit(repo, {"helper.py": SAFE_HELPER + "    # Quoted again.\n"})
    assert nyx("repro", bundle, cwd=repo).returncode == 0
    done = nyx("run", "--since", "main", cwd=repo)
    assert done.returncode == 0
    assert "1 finding (0 new, 1 old, 0 suppressed)" in done.stdout


@pytest.mark.parametrize(
    "edited, expected",
    [
        (
            FLAWED.replace("        os.", '        os.system("echo first " + host)\n        os.'),
            [(4, True), (5, False)],
        ),
        (FLAWED + '        os.system("echo ping " + host)\n', [(4, False), (5, True)]),
        (FLAWED.replace('"echo ping " + host', 'f"echo ping {host}"'), [(4, False)]),
        (FLAWED.replace("host", "address"), [(4, False)]),
        (
            FLAWED.replace("(host):", "(host):\n        send(host)\n\n    def send(host):"),
            [(7, False)],
        ),
        (
            FLAWED.replace("(host)", "(host, count)").replace("+ host", '+ host + " " + count'),
            [(4, True), (4, False)],
        ),
    ],
    ids=["second-sink", "copy", "rewritten", "renamed-parameter", "extracted", "new-parameter"],
)
def test_a_site_is_followed_through_an_edit(tmp_path, edited, expected):
    write_project(start(tmp_path, {"app.py": FLAWED}, PING), {"app.py": edited})
    assert verdicts(tmp_path) == (int(any(new for _, new in expected)), expected)


def test_a_flaw_that_another_payload_proves_on_the_base_is_old(tmp_path):
    start(tmp_path, {"app.py": FLAWED.replace('" + host', '\'" + host + "\'"')}, PING)
    write_project(tmp_path, {"app.py": FLAWED})
    assert verdicts(tmp_path) == (0, [(4, False)])


def test_the_base_is_where_the_branches_parted(tmp_path):
    start(tmp_path, {"app.py": FLAWED}, PING)
    git(tmp_path, "switch", "main")
    commit(tmp_path, {"app.py": "def ping(host): pass\n"})
    git(tmp_path, "switch", "topic")
    assert gate(tmp_path)[1]["targets"][0]["status"] == "skipped"


def test_a_renamed_folder_file_and_function(tmp_path):
    start(tmp_path, {"old/app.py": FLAWED, "old/nyx-dyn.json": json.dumps({"targets": PING})})
    git(tmp_path, "mv", "old", "new")
    (tmp_path / "new/app.py").rename(tmp_path / "new/net.py")
    write_project(tmp_path / "new", {}, [target("ping", "net.py:ping")])
    status, report = gate(tmp_path, "--config", "new/nyx-dyn.json")
    assert (status, report["targets"][0]["folder"]) == (0, "new")
    assert [finding["file"] for finding in findings(report)] == ["net.py"]

    commit(tmp_path)
    files = {"net.py": FLAWED.replace("def ping", "def probe")}
    write_project(tmp_path / "new", files, [target("ping", "net.py:probe")])
    assert verdicts(tmp_path / "new", since="HEAD") == (0, [(4, False)])


def test_what_the_base_cannot_replay_is_new_and_says_why(tmp_path):
    start(tmp_path, {"README.md": "Empty.\n"})
    commit(tmp_path, {"app.py": FLAWED}, PING)
    status, report = gate(tmp_path)
    assert status == 1
    assert "could not be replayed (load_failed" in findings(report)[0]["comparison"]
    assert gate(tmp_path)[1] == report


def test_the_base_is_built_from_its_own_source(tmp_path):
    built = [target("show", "views.py:show", build="cp helper.in helper.py")]
    start(
        tmp_path, {"views.py": CALLER, "helper.in": SAFE_HELPER, ".gitignore": "helper.py"}, built
    )
    commit(tmp_path, {"helper.in": FLAWED_HELPER, "helper.py": FLAWED_HELPER})
    assert verdicts(tmp_path) == (1, [(4, True)])
    write_project(tmp_path, {"helper.in": FLAWED_HELPER + "    # Later.\n"})
    assert verdicts(tmp_path, since="HEAD") == (0, [(4, False)])


@pytest.mark.parametrize("sandbox", ["auto", "landlock"])
def test_the_base_borrows_a_venv_but_not_the_code_it_points_back_at(tmp_path, sandbox):
    files = {"views.py": "\n    import installed\n" + CALLER, "src/helper.py": SAFE_HELPER}
    start(tmp_path, {**files, ".gitignore": ".venv\n"}, [target("show", "views.py:show")])
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv"], check=True)
    [packages] = tmp_path.glob(".venv/lib/*/site-packages")
    write_project(packages, {"installed/__init__.py": "", "editable.pth": f"{tmp_path}/src\n"})

    commit(tmp_path, {"src/helper.py": FLAWED_HELPER})
    [finding] = findings(gate(tmp_path, "--sandbox", sandbox)[1])
    assert "does not reproduce" in finding["comparison"]
    write_project(tmp_path, {"src/helper.py": FLAWED_HELPER + "    # Later.\n"})
    assert verdicts(tmp_path, "--sandbox", sandbox, since="HEAD") == (0, [(4, False)])


def test_the_base_borrows_node_modules_with_its_workspace_links(tmp_path):
    flawed = "exports.run = (x) => require('child_process').execSync(require('word') + x);\n"
    files = {
        "app.js": "exports.go = (x) => { require('@own/shell').run(x); };\n",
        "packages/sh/package.json": '{"name": "@own/shell"}',
        "packages/sh/index.js": "exports.run = (x) => require('word');\n",
    }
    start(tmp_path, files, [target("go", "app.js:go")])
    write_project(tmp_path / "node_modules", {"word/index.js": "module.exports = 'echo ';\n"})
    (tmp_path / "node_modules/@own").mkdir()
    (tmp_path / "node_modules/@own/shell").symlink_to("../../packages/sh")
    assert gate(tmp_path)[1]["targets"][0]["status"] == "skipped"

    write_project(tmp_path, {"packages/sh/index.js": flawed})
    assert "does not reproduce" in findings(gate(tmp_path)[1])[0]["comparison"]
    git(tmp_path, "commit", "-am", "Run it")
    write_project(tmp_path, {"packages/sh/index.js": "\n// Later.\n" + flawed})
    assert verdicts(tmp_path, since="HEAD") == (0, [(2, False)])


def test_a_linked_work_tree(tmp_path):
    git(start(tmp_path / "repo", {"app.py": FLAWED}, PING), "worktree", "add", "../linked")
    write_project(tmp_path / "linked", {"app.py": "\n    # Moved.\n" + FLAWED})
    assert verdicts(tmp_path / "linked") == (0, [(6, False)])


@pytest.mark.parametrize("kind", ["without a checksum", "split"])
def test_an_index_that_libgit2_cannot_read(tmp_path, kind):
    targets = [*PING, target("greet", "helper.py:greet")]
    start(tmp_path, {"app.py": FLAWED, "helper.py": SAFE_HELPER}, targets)
    index = tmp_path / ".git/index"
    if kind == "split":
        git(tmp_path, "update-index", "--split-index")
    else:
        index.write_bytes(index.read_bytes()[:-20] + bytes(20))
    before = index.read_bytes()
    write_project(tmp_path, {"helper.py": FLAWED_HELPER})
    status, report = gate(tmp_path)
    assert (status, [each["status"] for each in report["targets"]]) == (1, ["skipped", "confirmed"])
    assert index.read_bytes() == before


def test_a_submodule_is_replayed_at_the_commit_that_the_base_had(tmp_path):
    library = start(tmp_path / "library", {"helper.py": SAFE_HELPER})
    files = {"views.py": CALLER.replace("import helper", "from lib import helper")}
    repo = start(tmp_path / "repo", files, [target("show", "views.py:show")])
    git(repo, "submodule", "add", library, "lib")
    base = commit(repo)
    assert gate(repo, since=base)[1]["targets"][0]["status"] == "skipped"

    inner = commit(repo / "lib", {"helper.py": FLAWED_HELPER})
    commit(repo)
    [finding] = findings(gate(repo, since=base)[1])
    assert "does not reproduce" in finding["comparison"]
    assert finding["blame"]["commit"] == inner
    write_project(repo / "lib", {"helper.py": FLAWED_HELPER + "    # Later.\n"})
    assert verdicts(repo, since="HEAD") == (0, [(4, False)])


def test_a_shallow_clone_works_with_the_base_and_says_how_to_get_it(tmp_path):
    origin = start(tmp_path / "origin", {"app.py": FLAWED}, PING)
    commit(origin)
    git(origin, "branch", "--force", "main")
    commit(origin, {"app.py": "\n    # Moved.\n" + FLAWED})
    git(tmp_path, "clone", "--depth", "2", origin.as_uri(), "deep-enough")
    status, report = gate(tmp_path / "deep-enough", since="HEAD~1")
    assert status == 0
    assert "blame" not in findings(report)[0]

    commit(origin)
    for name, more in (("one-branch", []), ("all-branches", ["--no-single-branch"])):
        git(tmp_path, "clone", "--depth", "1", *more, origin.as_uri(), name)
        done = nyx("run", "--since", "origin/main", cwd=tmp_path / name)
        assert (done.returncode, done.stdout) == (2, "")
        assert "shallow" in done.stderr
        git(tmp_path / name, *done.stderr.split("run: git ")[1].splitlines()[0].split())
        assert verdicts(tmp_path / name, since="origin/main") == (0, [(6, False)])


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
def test_a_partial_clone_says_how_to_get_the_bases_files(tmp_path, lacking):
    origin = start(tmp_path / "origin", {"app.py": FLAWED}, PING)
    commit(origin, {"app.py": "\n    # Moved.\n" + FLAWED})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", f"--filter={lacking}", origin.as_uri(), "clone")
    done = nyx("run", "--since", "origin/main", cwd=tmp_path / "clone")
    assert (done.returncode, done.stdout) == (2, "")
    git(tmp_path / "clone", *done.stderr.split("run: git ")[1].splitlines()[0].split())
    assert verdicts(tmp_path / "clone", since="origin/main") == (0, [(6, False)])


def test_the_base_has_a_filtered_file_as_the_work_tree_does(tmp_path):
    start(tmp_path, {".gitattributes": "helper.py filter=store\n"})
    git(tmp_path, "config", "filter.store.clean", "git hash-object --stdin")
    write_project(tmp_path, {"helper.py": FLAWED_HELPER})
    os.utime(tmp_path / "helper.py", (1e9, 1e9))
    commit(tmp_path, {"views.py": CALLER}, [target("show", "views.py:show")])
    write_project(tmp_path, {"views.py": CALLER + "    # Later.\n"})
    assert verdicts(tmp_path, since="HEAD") == (0, [(4, False)])


def test_an_unknown_ref_or_no_repository_runs_nothing(tmp_path):
    start(tmp_path, {"app.py": FLAWED}, PING)
    done = nyx("run", "--since", "mian", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert '"mian"' in done.stderr
    assert "git fetch" in done.stderr
    assert nyx("run", "--since", "", cwd=tmp_path).returncode == 2

    shutil.rmtree(tmp_path / ".git")
    done = nyx("run", "--since", "main", cwd=tmp_path)
    assert done.returncode == 2
    assert "no Git repository" in done.stderr
