"""A finding stays the same one through edits that change nothing, and across releases."""

import json
import shutil

import pytest
from repository import findings
from support import ROOT, nyx, write_project

STORED = ROOT / "tests" / "formats" / "report-1-comprehension"
LINE = '    return [os.system("echo \\"#\\" " + each) for each in [host]]  # Reviewed.\n'
PING = "import os\ndef ping(host):\n" + LINE
# As the first release made them on Python 3.11, for "app.py:ping" and for "./app.py:ping".
FIRST_IDS = ["5c76c1913f029ccd", "0eba0ba6aa504b73"]


def run(folder, *args):
    done = nyx("run", "--format", "json", *args, cwd=folder)
    return done.returncode, findings(json.loads(done.stdout))


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project", {"app.py": PING})


def test_a_stored_baseline_survives_a_comment_a_dot_and_a_rename_but_not_a_copy(project):
    baseline = ["--baseline", STORED / "report.json"]
    write_project(project, {"app.py": PING.replace("# Reviewed.", "# nosec")})
    assert run(project, *baseline, "./app.py:ping")[0] == 0
    shutil.copy(project / "app.py", project / "net.py")
    assert run(project, *baseline, "net.py:ping")[0] == 1
    (project / "app.py").unlink()
    assert run(project, *baseline)[0] == 0
    write_project(project, {"net.py": PING.replace("+ each", "+ each + host")})
    assert run(project, *baseline)[0] == 1


def test_a_baseline_from_a_python_whose_comprehensions_differ(project):
    report = json.loads((STORED / "report.json").read_text())
    [finding] = findings(report)
    finding.update(id="0" * 16, function=finding["callers"].pop()["function"])
    (project / "inlined.json").write_text(json.dumps(report))
    assert run(project, "--baseline", "inlined.json", "app.py:ping")[0] == 0


def test_an_id_ignores_comments_and_dots(project):
    [first] = run(project, "app.py:ping")[1]
    write_project(project, {"app.py": PING.replace("  # Reviewed.", "")})
    assert [finding["id"] for finding in run(project, "./app.py:ping")[1]] == [first["id"]]


@pytest.mark.parametrize("stored", FIRST_IDS)
def test_a_suppression_from_the_first_release_holds(project, stored):
    manifest = {
        "targets": [{"entry": "app.py:ping", "classes": ["command-injection"]}],
        "suppressions": [{"id": stored, "reason": "Internal."}],
    }
    (project / "nyx-dyn.json").write_text(json.dumps(manifest))
    status, found = run(project)
    assert (status, len(found)) == (0, 1)


@pytest.mark.parametrize("command", [["run", "app.py:ping", "--baseline"], ["verify"], ["merge"]])
def test_an_endless_file_is_refused(project, command):
    done = nyx(*command, "/dev/zero", cwd=project)
    assert done.returncode == 2
    assert "/dev/zero is a pipe or a device, and did not end" in done.stderr
