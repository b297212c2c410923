"""--since: which targets run."""

import json

import pytest
from repository import commit, gate, git, start
from support import write_project

CALL = "\ndef run(x): pass\n"
FILES = {
    "plain.py": "import shlex  # not unused\n" + CALL,
    "lazy.py": "def run(x):\n    from pkg import (\n        first,\n    )\n",
    "pkg/__init__.py": "",
    "pkg/first.py": "from . import second\n",
    "pkg/second.py": "",
    "pkg/spare.py": "",
    "computed.py": "import importlib\n" + CALL,
    "reader.py": "def run(x): open\nNOTES = 'guide.md'\n",
    "starter.py": 'SCRIPT = """\npython3 tools/job.py\n"""\n' + CALL,
    "tools/job.py": "",
    "linked.py": "import alias\n" + CALL,
    "far/real.py": "",
    "unused.py": "",
    "web.js": "const a = require('./my-lib');\nexports.run = (x) => {};\n",
    "my-lib/index.js": "exports.later = () => import('../deep.mjs');\n",
    "my-lib/spare.js": "",
    "deep.mjs": "",
    "plugins.js": "exports.run = (x) => {};\nconst pick = (n) => require('./' + n);\n",
    "page.php": "<?php require __DIR__ . '/boot.php';\nfunction run($x) { MailQueue::class; }\n",
    "boot.php": "<?php\n",
    "misc.php": "<?php class MailQueue {}\n",
    "task.rb": "def run(x) = defined?(UserStore)\n",
    "user_store.rb": "",
    "values.csv": "1\n",
    "guide.md": "Text.\n",
    "README.md": "Text.\n",
    "requirements.txt": "",
    ".gitignore": "ignored*\n",
    "corpus/one.json": json.dumps(
        {
            "class": "sql-injection",
            "payloads": [{"id": "a", "attack": "'{marker}", "control": "{marker}"}],
        }
    ),
}
ENTRIES = ["plain.py", "lazy.py", "computed.py", "reader.py", "starter.py", "linked.py"]
ENTRIES += ["web.js", "plugins.js", "page.php", "task.rb"]
TARGETS = [{"name": file.split(".")[0], "entry": f"{file}:run"} for file in ENTRIES]
TARGETS += [{"name": "harness", "harness": ["true"]}]
ALL = {target["name"] for target in TARGETS}
IN_DOUBT = {"computed", "plugins", "harness"}


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "alias.py").symlink_to("far/real.py")
    return start(tmp_path, FILES, TARGETS)


def ran(folder, *args):
    report = gate(folder, "--corpus", "corpus", *args)[1]
    return {target["name"] for target in report["targets"] if target["status"] != "skipped"}


def touch(folder, *names):
    for name in names:
        with (folder / name).open("a") as file:
            file.write("\n")


@pytest.mark.parametrize(
    "changed, expected",
    [
        (["README.md", "ignored.py"], set()),
        (["unused.py", "pkg/spare.py", "my-lib/spare.js", "untracked.py"], IN_DOUBT),
        (["pkg/second.py", "deep.mjs", "misc.php"], IN_DOUBT | {"lazy", "web", "page"}),
        (["pkg/__init__.py", "boot.php", "plain.py"], IN_DOUBT | {"lazy", "page", "plain"}),
        (
            ["tools/job.py", "far/real.py", "user_store.rb"],
            IN_DOUBT | {"starter", "linked", "task"},
        ),
        (["guide.md"], IN_DOUBT | {"reader"}),
        (["pkg/README.md"], IN_DOUBT | {"reader"}),
        (["values.csv"], IN_DOUBT | {"reader"}),
        (["requirements.txt"], ALL),
        (["untracked.yaml"], ALL),
        (["corpus/one.json"], ALL),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_change_runs_what_it_may_affect(repo, changed, expected):
    touch(repo, *changed)
    assert ran(repo) == expected


@pytest.mark.parametrize(
    "source",
    [
        b"\xef\xbb\xbffrom unused import *\n",
        b"# Old Mac.\rimport unused\r",
        b"# coding: latin-1\nimport caf\xe9\n",
        b"# coding: utf-7\nimport +AHU-nused\n",
        b"import ignored_build\n",
    ],
    ids=["byte-order-mark", "carriage-returns", "latin-1", "utf-7", "generated"],
)
def test_an_import_is_not_lost_to_the_way_its_file_is_saved_or_made(repo, source):
    (repo / "plain.py").write_bytes(source + CALL.encode())
    commit(repo, {"caf\xe9.py": "", "ignored_build.py": ""})
    git(repo, "branch", "--force", "main")
    touch(repo, "caf\xe9.py" if b"caf" in source else "unused.py")
    assert ran(repo, "plain", "lazy") == {"plain"}


def test_staged_and_hidden_edits_count(repo):
    git(repo, "update-index", "--assume-unchanged", "starter.py")
    touch(repo, "plain.py", "starter.py")
    git(repo, "add", "plain.py")
    assert ran(repo, "plain", "starter", "lazy") == {"plain", "starter"}


def test_a_deleted_file_is_doubt(repo):
    (repo / "unused.py").unlink()
    assert ran(repo, "plain") == {"plain"}


def test_only_a_targets_own_entry_in_the_manifest_counts(repo):
    reordered = [dict(reversed(target.items())) for target in reversed(TARGETS[1:])]
    commit(repo, targets=[*reordered, {**TARGETS[0], "seeds": ["a"]}])
    assert ran(repo) == {"plain"}


def test_earlier_reports_are_no_change(repo):
    formats = [("json", "r.json"), ("sarif", "r.sarif"), ("junit", "r.xml"), ("html", "r.html")]
    ran(
        repo,
        "--output",
        "-",
        *(f"--{o}={v}" for f in formats for o, v in zip(("format", "output"), f)),
    )
    assert ran(repo) == set()


def test_a_manifest_in_a_subfolder_sees_its_folder_and_the_locks_above(tmp_path):
    start(tmp_path, {"other/helper.py": "", "other/data.yaml": "", "uv.lock": ""})
    files = {"app.py": "import helper\n" + CALL, "helper.py": ""}
    files["corpus/one.json"] = FILES["corpus/one.json"]
    write_project(tmp_path / "service", files, [{"name": "app", "entry": "app.py:run"}])
    commit(tmp_path)
    git(tmp_path, "branch", "--force", "main")
    touch(tmp_path, "other/helper.py", "other/data.yaml")
    assert ran(tmp_path / "service") == set()
    touch(tmp_path, "uv.lock")
    assert ran(tmp_path / "service") == {"app"}
