"""Run nyx-dyn on the flawed and the fixed release of Python packages with published advisories.

Usage: run.py PROGRAM [ADVISORY]...

pip unpacks the wheels into build/pypi-advisories. Their code runs only inside the sandbox. The exit
status is 1 unless each flawed release is confirmed, in the advisory's class, and each fixed one is
clean.
"""

from __future__ import annotations

import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from advisories import Json, compare

HERE = Path(__file__).resolve().parent
WORK = HERE.parent.parent / "build" / "pypi-advisories"
# The first input also imports the package.
TIMEOUT_MS = 30_000


def fetch(advisory: Json, version: str) -> Path:
    """A project that holds the release and what it needs. Only wheels, so no setup.py runs."""
    project = WORK / f"{advisory['package']}-{version}"
    if not project.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        pip += ["--root-user-action", "ignore", "--no-warn-conflicts"]
        pip += ["--only-binary", ":all:", "--no-compile", "--no-deps", "--target", str(project)]
        pins = [f"{advisory['package']}=={version}", *advisory.get("needs", [])]
        subprocess.run([*pip, *advisory.get("pip", []), *pins], stdout=sys.stderr, check=True)
    return project


def prepare(advisory: Json, version: str) -> tuple[Path, Json]:
    project = fetch(advisory, version)
    shutil.copy(HERE / "targets" / "uses.py", project)
    target: Json = {"name": project.name, "entry": f"uses.py:{advisory['use']}"}
    target |= {"classes": [advisory["class"]], "timeout_ms": TIMEOUT_MS}
    return project, target | advisory.get("target", {})


if __name__ == "__main__":
    sys.exit(compare(HERE / "targets" / "advisories.json", prepare, __doc__))
