"""Run nyx-dyn on the flawed and the fixed release of Java libraries with published advisories.

Usage: run.py PROGRAM [ADVISORY]...

Maven fetches the jars into build/java-advisories. Their code runs only inside the sandbox. The exit
status is 1 unless each flawed release is confirmed and each fixed one is clean.
"""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from advisories import Json, compare

HERE = Path(__file__).resolve().parent
WORK = HERE.parent.parent / "build" / "java-advisories"


def fetch(artifact: str, version: str) -> str:
    """The name of the release's jar in WORK."""
    jar = f"{artifact.split(':')[1]}-{version}.jar"
    if not (WORK / jar).exists():
        copy = ["dependency:copy", f"-Dartifact={artifact}:{version}", f"-DoutputDirectory={WORK}"]
        subprocess.run(["mvn", "-B", "-q", *copy], cwd=WORK, stdout=sys.stderr, check=True)
    return jar


def prepare(advisory: Json, version: str) -> tuple[Path, Json]:
    WORK.mkdir(parents=True, exist_ok=True)
    jar = fetch(advisory["artifact"], version)
    target = {"name": jar.removesuffix(".jar"), "language": "java", "classpath": jar}
    return WORK, target | {key: advisory[key] for key in ("module", "call")}


if __name__ == "__main__":
    sys.exit(compare(HERE / "targets" / "advisories.json", prepare, __doc__))
