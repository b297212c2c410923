"""Measure what observing a command costs, against running it bare, side by side.

Usage: command.py PROGRAM
"""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import CLEAN_ENV, ROUNDS, TARGETS, run_nyx, show

PAYLOADS = 150
BARE_RUNS = 100
MOST_COST = 3

# A name, how the sample is linked, and what it does with its input.
SAMPLES = [
    ("static, opens a file", ["-static"], "read"),
    ("dynamic, opens a file", [], "read"),
    ("static, starts a shell", ["-static"], "shell"),
    ("dynamic, starts a shell", [], "shell"),
]


def time_bare(command: list[str], folder: Path) -> float:
    """The mean time of one run, with its output read through a pipe as the runner reads it."""
    started = time.perf_counter()
    for _ in range(BARE_RUNS):
        subprocess.run(command, cwd=folder, env=CLEAN_ENV, check=True, stdout=subprocess.PIPE)
    return (time.perf_counter() - started) / BARE_RUNS


def bench_sample(program: Path, folder: Path, label: str, flags: list[str], action: str) -> bool:
    subprocess.run(["cc", "-O2", "-g", *flags, "-o", "sample", "sample.c"], cwd=folder, check=True)
    target = {"name": "sample", "command": ["./sample", action, "{input}"]}
    (folder / "nyx-dyn.json").write_text(json.dumps({"targets": [target]}))
    pairs = []
    for _ in range(ROUNDS):
        bare = time_bare(["./sample", action, "word"], folder)
        run = run_nyx(program, folder, "sample", "not_confirmed", "--corpus", "corpus.json")
        pairs.append((bare, run.seconds / run.report["executions"]))
    ratios = [observed / bare for bare, observed in pairs]
    bare_ms, observed_ms = (1000 * statistics.median(each) for each in zip(*pairs))
    return show(
        f"{label} / bare",
        ratios,
        f"<= {MOST_COST}",
        statistics.median(ratios) <= MOST_COST,
        f"{observed_ms:.2f} ms against {bare_ms:.2f} ms",
    )


def main() -> int:
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(TARGETS, Path(scratch) / "project"))
        payloads = [
            {"id": f"p{n}", "attack": f"{n}; {{marker}}", "control": f"{n}{{marker}}"}
            for n in range(PAYLOADS)
        ]
        corpus = {"class": "command-injection", "payloads": payloads}
        (folder / "corpus.json").write_text(json.dumps(corpus))
        met = [bench_sample(program, folder, *sample) for sample in SAMPLES]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
