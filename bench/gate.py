"""Measure --since on a one-file change, against the full run of a repository of 200 targets.

Usage: gate.py PROGRAM
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

COUNT = 200
FLAWED_EVERY = 10
ROUNDS = 3
MOST_PERCENT = 10

SERVICE = """import sqlite3

from shared import schema
from . import filters_{number}


def find(name):
    db = sqlite3.connect(":memory:")
    db.execute(schema.USERS)
    return db.execute(*filters_{number}.by_name(name)).fetchall()
"""
SAFE = """def by_name(name):
    return "SELECT id FROM users WHERE name = ?", (name,)
"""
FLAWED = """def by_name(name):
    return "SELECT id FROM users WHERE name = '" + name + "'", ()
"""


def git(folder: Path, *args: str) -> None:
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    author = ["-c", "user.name=Bench", "-c", "user.email=bench@example.test"]
    subprocess.run(["git", *author, *args], cwd=folder, env=env, check=True, capture_output=True)


def write_repository(folder: Path) -> None:
    """Each target has a file and a helper of its own, and all share one module."""
    files = {
        "services/__init__.py": "",
        "shared/__init__.py": "",
        "shared/schema.py": 'USERS = "CREATE TABLE users (id, name)"\n',
    }
    targets = []
    for number in range(COUNT):
        files[f"services/service_{number}.py"] = SERVICE.format(number=number)
        files[f"services/filters_{number}.py"] = SAFE if number % FLAWED_EVERY else FLAWED
        targets.append({"entry": f"services/service_{number}.py:find"})
    files["nyx-dyn.json"] = json.dumps({"targets": targets})
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Start")


def timed(program: Path, folder: Path, status: int, skipped: int, *options: str) -> float:
    started = time.perf_counter()
    command = [str(program), "run", "--format", "json", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if done.returncode != status:
        sys.exit(f"{command} should exit {status}, not {done.returncode}: {done.stderr}")
    targets: list[dict[str, Any]] = json.loads(done.stdout)["targets"]
    if sum(target["status"] == "skipped" for target in targets) != skipped:
        sys.exit(f"{command} should skip {skipped} targets")
    return seconds


def main() -> int:
    program = Path(sys.argv[1]).resolve()
    changes = [
        ("a harmless edit", "filters_1.py", "# Edited.\n" + SAFE, 0),
        ("an old flaw, moved", "filters_0.py", "# Edited.\n" + FLAWED, 0),
        ("a new flaw", "filters_1.py", FLAWED, 1),
    ]
    percents: dict[str, list[float]] = {label: [] for label, *_ in changes}
    fulls = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_repository(folder)
        # Alternate them, so that all meet the same load.
        for _ in range(ROUNDS):
            fulls.append(timed(program, folder, 1, 0))
            for label, name, text, status in changes:
                (folder / "services" / name).write_text(text)
                gated = timed(program, folder, status, COUNT - 1, "--since", "HEAD")
                percents[label].append(100 * gated / fulls[-1])
                git(folder, "checkout", ".")

    full = statistics.median(fulls)
    print(f"--since, as % of the full run of {COUNT} targets ({full:.1f} s)")
    for label, shares in percents.items():
        figure = statistics.median(shares)
        spread = f"({min(shares):.1f} to {max(shares):.1f})"
        verdict = "ok" if figure <= MOST_PERCENT else "MISSED"
        print(f"gate: {label:32}{figure:8.1f} {spread:22}{f'<= {MOST_PERCENT}':8}{verdict}")
    return 0 if all(statistics.median(each) <= MOST_PERCENT for each in percents.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
