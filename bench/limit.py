"""Warm replay beside a bare loop that has no sandbox or oracle, and two jobs beside one.

Usage: limit.py PROGRAM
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

from speed import CLEAN_ENV, LANGUAGES, ROUNDS, TARGETS, show, write_corpus

LOOP = Path(__file__).resolve().parent / "limit" / "loop.c"
PAYLOADS = 10_000


def replay_rate(program: Path, folder: Path, *arguments: str) -> float:
    """Inputs a second, over the whole command."""
    command = [str(program), "run", "--format", "json", "--corpus", "corpus.json", *arguments]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    seconds = time.perf_counter() - started
    inputs: int = sum(target["executions"] for target in json.loads(done.stdout)["targets"])
    return inputs / seconds


def compare(label: str, pairs: list[tuple[float, float]], goal: float) -> bool:
    ratios = [first / second for first, second in pairs]
    rates = " and ".join(f"{statistics.median(side):,.0f}" for side in zip(*pairs))
    return show(label, ratios, f">= {goal}", statistics.median(ratios) >= goal, f"{rates} a second")


def bench_language(program: Path, folder: Path, name: str) -> list[bool]:
    language = LANGUAGES[name]
    runtime = shutil.which(language.program, path=CLEAN_ENV["PATH"])
    runtime = runtime or shutil.which(language.program) or sys.exit(f"{name} is not installed")
    target = {"entry": f"{language.source}:query", "returns": "sql", "runtime": runtime}
    targets = [{"name": each, **target} for each in ("first", "second")]
    (folder / "nyx-dyn.json").write_text(json.dumps({"targets": targets}))
    bare = ["./loop", runtime, f"bare{Path(language.source).suffix}"]

    limits, jobs = [], []
    for _ in range(ROUNDS):
        limit = float(subprocess.check_output(bare, cwd=folder, env=CLEAN_ENV))
        limits.append((replay_rate(program, folder, "first"), limit))
        two, one = (replay_rate(program, folder, "--jobs", count) for count in "21")
        jobs.append((two, one))
    return [
        compare(f"{name}: warm replay / bare loop", limits, 0.5),
        compare(f"{name}: two jobs / one", jobs, 1.7),
    ]


def main() -> int:
    program = Path(sys.argv[1]).resolve()
    print(f"{'':38}{'median':>8} {f'(range of {ROUNDS})':22}goal")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(TARGETS, Path(scratch) / "project"))
        subprocess.run(["cc", "-O2", "-o", folder / "loop", LOOP], check=True)
        write_corpus(folder, PAYLOADS)
        met = [ok for name in ("python", "node") for ok in bench_language(program, folder, name)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
