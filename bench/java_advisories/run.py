"""Run nyx-dyn on the flawed and the fixed release of Java libraries with published advisories.

Usage: run.py PROGRAM

Maven fetches the jars into build/java-advisories. Their code runs only inside the sandbox. The exit
status is 1 unless each flawed release is confirmed and each fixed one is clean.
"""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
WORK = HERE.parent.parent / "build" / "java-advisories"
EXPECTED = {"flawed": "confirmed", "fixed": "not_confirmed"}


def fetch(artifact: str, version: str) -> str:
    """The name of the release's jar in WORK."""
    jar = f"{artifact.split(':')[1]}-{version}.jar"
    if not (WORK / jar).exists():
        copy = ["dependency:copy", f"-Dartifact={artifact}:{version}", f"-DoutputDirectory={WORK}"]
        subprocess.run(["mvn", "-B", "-q", *copy], cwd=WORK, stdout=sys.stderr, check=True)
    return jar


def examine(program: Path, advisory: dict[str, str], version: str) -> dict[str, Any]:
    """The release's entry in the JSON report."""
    jar = fetch(advisory["artifact"], version)
    target = {"name": jar.removesuffix(".jar"), "language": "java", "classpath": jar}
    target |= {key: advisory[key] for key in ("module", "call")}
    (WORK / "nyx-dyn.json").write_text(json.dumps({"targets": [target]}))
    command = [str(program), "run", "--format", "json"]
    done = subprocess.run(command, cwd=WORK, stdout=subprocess.PIPE, check=False)
    if not done.stdout:
        sys.exit(done.returncode)
    result: dict[str, Any] = json.loads(done.stdout)["targets"][0]
    return result


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    program = Path(sys.argv[1]).resolve()
    WORK.mkdir(parents=True, exist_ok=True)
    row = "{:<17} {:<25} {:<7} {:<14} {}".format
    print(row("advisory", "release", "label", "status", "the shell received"))
    wrong = 0
    for advisory in json.loads((HERE / "targets" / "advisories.json").read_text()):
        for label, status in EXPECTED.items():
            result = examine(program, advisory, advisory[label])
            findings = result["findings"]
            detail = repr(findings[0]["argument"]) if findings else result["reason"] or ""
            print(row(advisory["advisory"], result["name"], label, result["status"], detail))
            wrong += result["status"] != status
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
