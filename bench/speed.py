"""Measure nyx-dyn against bare starts of the same interpreter, side by side.

Usage: speed.py PROGRAM [LANGUAGE]...
"""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TARGETS = Path(__file__).resolve().parent / "targets"
ROUNDS = 5
BARE_STARTS = 5
PAYLOADS = 10_000
CLEAN_ENV = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}


@dataclass(frozen=True)
class Language:
    """An interpreter, how it starts and does nothing, and the goals that it is held to."""

    program: str
    bare: tuple[str, ...]
    source: str
    least_speedup: int
    most_starts: int | None = None


LANGUAGES = {
    "python": Language("python3", ("-c", "pass"), "sample.py", 150, 20),
    "node": Language("node", ("-e", "0"), "sample.js", 150, 20),
    "php": Language("php", ("-r", ""), "sample.php", 100),
    "ruby": Language("ruby", ("-e", ""), "sample.rb", 100),
    "java": Language("java", ("-version",), "Sample.java", 100),
}


@dataclass(frozen=True)
class Run:
    seconds: float
    report: dict[str, Any]
    peak_mb: float


def watch_memory(pid: int, peak: list[float], done: threading.Event) -> None:
    """Follow the runner's own high-water mark; wait4 would add its children's."""
    while not done.wait(0.02):
        try:
            status = Path(f"/proc/{pid}/status").read_text()
        except OSError:
            return
        for line in status.splitlines():
            if line.startswith("VmHWM:"):
                peak[0] = max(peak[0], int(line.split()[1]) / 1024)


def run_nyx(program: Path, folder: Path, name: str, status: str, *options: str) -> Run:
    command = [str(program), "run", "--format", "json", *options, name]
    peak, done = [0.0], threading.Event()
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
        watcher = threading.Thread(target=watch_memory, args=(child.pid, peak, done))
        watcher.start()
        output = child.communicate()[0]
    seconds = time.perf_counter() - started
    done.set()
    watcher.join()
    report = json.loads(output)["targets"][0]
    if report["status"] != status or not report["sinks"]:
        sys.exit(f"{name} should be {status} at a sink, but: {json.dumps(report, indent=1)}")
    return Run(seconds, report, peak[0])


def time_bare(command: list[str]) -> float:
    """The mean time of one start, with the clean environment that the sandbox gives too."""
    started = time.perf_counter()
    for _ in range(BARE_STARTS):
        subprocess.run(command, env=CLEAN_ENV, check=True, capture_output=True)
    return (time.perf_counter() - started) / BARE_STARTS


def side_by_side(bare: list[str], measure: Callable[[], Run]) -> list[tuple[float, Run]]:
    """Alternate the two, so that both meet the same load."""
    return [(time_bare(bare), measure()) for _ in range(ROUNDS)]


def show(label: str, ratios: list[float], goal: str, met: bool, detail: str) -> bool:
    spread = f"({min(ratios):.2f} to {max(ratios):.2f})"
    verdict = "ok" if met else "MISSED"
    figure = statistics.median(ratios)
    print(f"{label:38}{figure:8.2f} {spread:22}{goal:8}{verdict:8}{detail}", flush=True)
    return met


def write_corpus(folder: Path, count: int = PAYLOADS) -> None:
    payloads = [
        {"id": f"p{n}", "attack": f"{n}' OR {{marker}} --", "control": f"{n}{{marker}}"}
        for n in range(count)
    ]
    corpus = {"class": "sql-injection", "payloads": payloads}
    (folder / "corpus.json").write_text(json.dumps(corpus))


def bench_language(program: Path, folder: Path, name: str, language: Language) -> list[bool]:
    # The system's own build starts fastest, which makes it the hardest to compare with.
    runtime = shutil.which(language.program, path=CLEAN_ENV["PATH"])
    runtime = runtime or shutil.which(language.program)
    if not runtime:
        print(f"{name}: {language.program} is not installed")
        return [False]
    bare = [runtime, *language.bare]
    common = {"runtime": runtime}
    targets = [
        {"name": "warm", "entry": f"{language.source}:query", "returns": "sql", **common},
        {"name": "flawed", "entry": f"{language.source}:flawed", **common},
        {"name": "safe", "entry": f"{language.source}:safe", **common},
    ]
    (folder / "nyx-dyn.json").write_text(json.dumps({"targets": targets}))

    warm = side_by_side(
        bare, lambda: run_nyx(program, folder, "warm", "not_confirmed", "--corpus", "corpus.json")
    )
    rates = [run.report["executions"] / run.seconds for _, run in warm]
    ratios = [start * rate for (start, _), rate in zip(warm, rates)]
    start_ms = 1000 * statistics.median(start for start, _ in warm)
    peaks = [run.peak_mb for _, run in warm]
    met = [
        show(
            f"{name}: warm rate / cold rate",
            ratios,
            f">= {language.least_speedup}",
            statistics.median(ratios) >= language.least_speedup,
            f"{statistics.median(rates):,.0f} inputs/s; a start is {start_ms:.1f} ms",
        ),
        show(f"{name}: runner's peak memory, MB", peaks, "< 32", max(peaks) < 32, ""),
    ]

    def whole(target: str, status: str, most: int) -> bool:
        runs = side_by_side(bare, lambda: run_nyx(program, folder, target, status))
        starts = [run.seconds / start for start, run in runs]
        millis = 1000 * statistics.median(run.seconds for _, run in runs)
        return show(
            f"{name}: curated run, {target} / start",
            starts,
            f"<= {most}",
            statistics.median(starts) <= most,
            f"{millis:.0f} ms, {runs[0][1].report['executions']} inputs",
        )

    if language.most_starts:
        met.append(whole("flawed", "confirmed", language.most_starts))
        met.append(whole("safe", "not_confirmed", language.most_starts))
    return met


def main() -> int:
    program = Path(sys.argv[1]).resolve()
    print(f"{'':38}{'median':>8} {f'(range of {ROUNDS})':22}goal")
    met = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(TARGETS, Path(scratch) / "project"))
        write_corpus(folder)
        for name in sys.argv[2:] or LANGUAGES:
            met += bench_language(program, folder, name, LANGUAGES[name])
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
