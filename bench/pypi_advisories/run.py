"""Run nyx-dyn on the flawed and the fixed release of Python packages with published advisories.

Usage: run.py PROGRAM [ADVISORY]...

pip unpacks the wheels into build/pypi-advisories. Their code runs only inside the sandbox. The exit
status is 1 unless each flawed release is confirmed, in the advisory's class, and each fixed one is
clean.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
WORK = HERE.parent.parent / "build" / "pypi-advisories"
EXPECTED = {"flawed": "confirmed", "fixed": "not_confirmed"}
# The first input also imports the package.
TIMEOUT_MS = 30_000


def fetch(advisory: dict[str, Any], version: str) -> Path:
    """A project that holds the release and what it needs. Only wheels, so no setup.py runs."""
    project = WORK / f"{advisory['package']}-{version}"
    if not project.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        pip += ["--root-user-action", "ignore", "--no-warn-conflicts"]
        pip += ["--only-binary", ":all:", "--no-compile", "--no-deps", "--target", str(project)]
        pins = [f"{advisory['package']}=={version}", *advisory.get("needs", [])]
        subprocess.run([*pip, *advisory.get("pip", []), *pins], stdout=sys.stderr, check=True)
    return project


def examine(program: Path, advisory: dict[str, Any], version: str) -> dict[str, Any]:
    """The release's entry in the JSON report."""
    project = fetch(advisory, version)
    shutil.copy(HERE / "targets" / "uses.py", project)
    target: dict[str, Any] = {"name": project.name, "entry": f"uses.py:{advisory['use']}"}
    target |= {"classes": [advisory["class"]], **advisory.get("target", {})}
    (project / "nyx-dyn.json").write_text(json.dumps({"targets": [target]}))
    command = [str(program), "run", "--format", "json", "--timeout", str(TIMEOUT_MS)]
    done = subprocess.run(command, cwd=project, stdout=subprocess.PIPE, check=False)
    if not done.stdout:
        sys.exit(done.returncode)
    result: dict[str, Any] = json.loads(done.stdout)["targets"][0]
    return result


def main() -> int:
    advisories = json.loads((HERE / "targets" / "advisories.json").read_text())
    names = [advisory["advisory"] for advisory in advisories]
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(names):
        sys.exit(__doc__)
    program = Path(sys.argv[1]).resolve()
    row = "{:<15} {:<19} {:<19} {:<7} {:<14} {}".format
    print(row("advisory", "class", "release", "label", "status", "the sink received"))
    wrong = 0
    for advisory in advisories:
        if advisory["advisory"] not in (sys.argv[2:] or names):
            continue
        for label, status in EXPECTED.items():
            result = examine(program, advisory, advisory[label])
            findings = result["findings"]
            detail = repr(findings[0]["argument"][-70:]) if findings else result["reason"] or ""
            cells = (advisory["advisory"], advisory["class"], result["name"], label)
            print(row(*cells, result["status"], detail), flush=True)
            wrong += result["status"] != status
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
