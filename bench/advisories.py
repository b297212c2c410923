"""What the benchmarks of published advisories share: each release is run, and held to its label."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# From an advisory and a version: the project that holds the release, and the target that calls it.
Prepare = Callable[[Json, str], tuple[Path, Json]]

EXPECTED = {"flawed": "confirmed", "fixed": "not_confirmed"}


def examine(program: Path, project: Path, target: Json) -> Json:
    """The target's entry in the JSON report."""
    (project / "nyx-dyn.json").write_text(json.dumps({"targets": [target]}))
    command = [str(program), "run", "--format", "json"]
    done = subprocess.run(command, cwd=project, stdout=subprocess.PIPE, check=False)
    if not done.stdout:
        sys.exit(done.returncode)
    result: Json = json.loads(done.stdout)["targets"][0]
    return result


def compare(listing: Path, prepare: Prepare, usage: str | None) -> int:
    """Print a row for each release that the command line asks for, and give the exit status."""
    advisories = {each["advisory"]: each for each in json.loads(listing.read_text())}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(advisories):
        sys.exit(usage)
    program = Path(sys.argv[1]).resolve()
    row = "{:<17} {:<25} {:<7} {:<14} {:<19} {}".format
    print(row("advisory", "release", "label", "status", "class", "the sink received"))
    wrong = 0
    for name in sys.argv[2:] or advisories:
        for label, status in EXPECTED.items():
            result = examine(program, *prepare(advisories[name], advisories[name][label]))
            seen = [(each["class"], repr(each["argument"][-70:])) for each in result["findings"]]
            detail = seen[0] if seen else ("", result["reason"] or "")
            print(row(name, result["name"], label, result["status"], *detail), flush=True)
            wrong += result["status"] != status
    return 1 if wrong else 0
