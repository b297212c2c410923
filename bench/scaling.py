"""Measure how time and the runner's memory grow with ten times the targets, payloads or records.

Usage: scaling.py PROGRAM [ROUNDS]
"""

from __future__ import annotations

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from speed import show, watch_memory

MOST_TIME = 12
# The corpus, the report and one input's records are held, and nothing else may add up.
MOST_MEMORY = 2
SOURCE = """
import sqlite3

database = sqlite3.connect(":memory:")

def query(text, times):
    for number in range(times):
        database.execute(f"select {number}, '" + text.replace("'", "''") + "'")
"""


@dataclass(frozen=True)
class Load:
    targets: int = 1
    payloads: int = 10
    records: int = 1  # for each input


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


PAIRS = {
    "targets": (Load(targets=10), Load(targets=100)),
    "payloads": (Load(payloads=2000), Load(payloads=20_000)),
    "records": (Load(records=500), Load(records=5000)),
}


def write_project(folder: Path, load: Load) -> None:
    target = {"entry": "app.py:query", "args": {"times": load.records}, "timeout_ms": 60_000}
    targets = [{"name": f"t{n}", **target} for n in range(load.targets)]
    payloads = [
        {"id": f"p{n}", "attack": f"{n}' OR {{marker}} --", "control": f"{n}{{marker}}"}
        for n in range(load.payloads)
    ]
    (folder / "app.py").write_text(SOURCE)
    (folder / "nyx-dyn.json").write_text(json.dumps({"targets": targets}))
    (folder / "corpus.json").write_text(
        json.dumps({"class": "sql-injection", "payloads": payloads})
    )


def children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(program: Path, folder: Path, load: Load) -> Cost:
    write_project(folder, load)
    command = [str(program), "run", "--format=json", "--jobs=1", "--corpus=corpus.json"]
    peak, done = [0.0], threading.Event()
    started, cpu_before = time.perf_counter(), children_cpu()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
        watcher = threading.Thread(target=watch_memory, args=(child.pid, peak, done))
        watcher.start()
        output = child.communicate()[0]
    cost = Cost(time.perf_counter() - started, children_cpu() - cpu_before, 0)
    done.set()
    watcher.join()
    for target in json.loads(output)["targets"]:
        whole = target["sinks"] and target["executions"] >= load.payloads
        if target["status"] != "not_confirmed" or not whole:
            sys.exit(f"{load} did not run to its end: {json.dumps(target, indent=1)}")
    return replace(cost, peak_mb=peak[0])


def compare(
    label: str, pairs: list[tuple[Cost, Cost]], figure: Callable[[Cost], float], most: int
) -> bool:
    ratios = [figure(large) / figure(small) for small, large in pairs]
    small, large = (statistics.median(map(figure, side)) for side in zip(*pairs))
    met = statistics.median(ratios) <= most
    return show(label, ratios, f"<= {most}", met, f"from {small:.2f} to {large:.2f}")


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    program = Path(sys.argv[1]).resolve()
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 3
    met = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, (small, large) in PAIRS.items():
            pairs = [
                (measure(program, folder, small), measure(program, folder, large))
                for _ in range(rounds)
            ]
            met += [
                compare(f"10 times the {name}: seconds", pairs, lambda c: c.seconds, MOST_TIME),
                compare("  CPU seconds", pairs, lambda c: c.cpu_seconds, MOST_TIME),
                compare("  runner's peak MB", pairs, lambda c: c.peak_mb, MOST_MEMORY),
            ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
