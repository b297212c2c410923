"""No option writes over an input or a file of the project's."""

import json

import pytest
from support import nyx, write_project

FORMATS = ["text", "json", "sarif", "junit", "markdown", "html"]
PAYLOAD = {"id": "p", "attack": "x; echo {marker}", "control": "{marker}"}
FILES = {
    "a.py": "import os\ndef ping(host):\n    os.system('echo ' + host)\n",
    "__init__.py": "",
    ".env": "",
    "package.json": '{"name": "shop"}',
    "requirements.txt": "flask\n",
    "index.html": "<!DOCTYPE html><title>shop</title>",
    "corpus/0123456789abcdef.json": json.dumps(
        {"class": "command-injection", "payloads": [PAYLOAD]}
    ),
    "scan.sarif": json.dumps({"version": "2.1.0", "runs": []}),
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_reports(project):
    options = [word for name in FORMATS for word in ("--format", name, "--output", f"out.{name}")]
    return nyx("run", *options, "--bundles", "bundles", cwd=project)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    top = write_project(tmp_path_factory.mktemp("overwrite"), FILES, [{"entry": "a.py:ping"}])
    (top / "link.json").symlink_to("nyx-dyn.json")
    (top / "hard.txt").hardlink_to(top / "a.py")
    assert write_reports(top).returncode == 1
    return top


@pytest.mark.parametrize(
    "command",
    [
        *(f"run -o {name}" for name in FILES if name != "scan.sarif"),
        "run --format json -o nyx-dyn.json",
        "run -o link.json",
        "run -o hard.txt",
        "run --baseline out.json --format json -o corpus/../out.json",
        "run --bundles corpus",
        "fuzz -o a.py",
        "fuzz --save-corpus bundles",
        "fuzz --save-corpus both --bundles ./both",
        "fuzz --out corpus",
        "verify scan.sarif --format sarif -o scan.sarif",
        "merge out.json --format json -o out.json",
        "repro BUNDLE -o BUNDLE",
    ],
)
def test_it_is_refused_before_anything_runs(project, command):
    [bundle] = (project / "bundles").iterdir()
    before = contents(project)
    done = nyx(*command.replace("BUNDLE", str(bundle)).split(), cwd=project)
    assert (done.returncode, done.stdout) == (2, "")
    assert "another" in done.stderr or "folder" in done.stderr or "refresh" in done.stderr
    assert contents(project) == before


def test_earlier_reports_and_placeholders_are_replaced(project):
    before = contents(project)
    for name in FORMATS:
        (project / f"out.{name}").write_bytes(before[project / f"out.{name}"] + b"\n")
    (project / "out.sarif").write_text("pending\n")
    assert write_reports(project).returncode == 1
    assert write_reports(project).returncode == 1
    assert contents(project) == before


def test_a_report_has_the_manifest_s_name_only_in_another_folder(project, tmp_path):
    report = project / "out.json"
    assert nyx("merge", report, "-o", "nyx-dyn.json", cwd=tmp_path).returncode == 2
    assert nyx("merge", report, "-o", tmp_path / "nyx-dyn.json", cwd=project).returncode == 1
