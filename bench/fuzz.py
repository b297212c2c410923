"""Campaigns on guarded samples, on their safe twins, and over ten minutes.

Usage: fuzz.py PROGRAM [guarded|safe|memory]...
"""

from __future__ import annotations

import json
import math
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SAMPLES = Path(__file__).resolve().parent / "targets" / "fuzz"
GUARDS = ("magic", "fields", "numbers", "nested")
ROUNDS = 5
GOAL_SECONDS = 60
SAFE_SECONDS = 5
MEMORY_SECONDS = 600


@dataclass(frozen=True)
class Campaign:
    target: dict[str, Any]
    seconds: float
    rate: float
    stability: float

    def until_finding(self) -> float:
        return self.seconds if self.target["findings"] else math.inf


def statistics_of(instance: Path) -> dict[str, float]:
    text = (instance / "fuzzer_stats").read_text()
    return {name: float(value) for name, value in re.findall(r"(\w+) +: (\d+\.?\d*)", text)}


def fuzz(program: Path, entry: str, seconds: int, out: Path | None = None) -> Campaign:
    """One instance. The rate is of all executions, over the time of the whole command."""
    with tempfile.TemporaryDirectory() as scratch:
        out = out or Path(scratch)
        options = ["--time", str(seconds), "--jobs", "1", "--stop-on-first", "--out", str(out)]
        command = [str(program), "fuzz", "--format", "json", *options, entry]
        started = time.perf_counter()
        done = subprocess.run(command, cwd=SAMPLES, capture_output=True, text=True, check=False)
        elapsed = time.perf_counter() - started
        if done.returncode not in (0, 1):
            sys.exit(f"{entry}: {done.stderr}{done.stdout}")
        stability = statistics_of(out / "main")["stability"]
    target = json.loads(done.stdout)["targets"][0]
    return Campaign(target, elapsed, target["executions"] / elapsed, stability)


def spread(figures: list[float], digits: int = 1) -> str:
    median, low, high = (f"{pick(figures):,.{digits}f}" for pick in (statistics.median, min, max))
    return f"{median} ({low} to {high})"


def entries() -> list[str]:
    return [
        f"{source.name}:{guard}"
        for source in sorted(SAMPLES.glob("[gG]uarded.*"))
        for guard in GUARDS
        if f"{guard}_safe" in source.read_text()
    ]


def bench_guarded(program: Path) -> bool:
    met = True
    print(f"seconds to the finding, from the command's start to its end; goal {GOAL_SECONDS}")
    for entry in entries():
        plain = subprocess.run([program, "run", entry], cwd=SAMPLES, capture_output=True)
        times = [fuzz(program, entry, GOAL_SECONDS).until_finding() for _ in range(ROUNDS)]
        missed = plain.returncode in (0, 3)
        print(
            f"  {entry:26}{spread(times):24}{'' if missed else 'but run finds it too'}", flush=True
        )
        met &= max(times) <= GOAL_SECONDS
    return met


def bench_safe(program: Path) -> bool:
    met = True
    print(f"safe twins, {ROUNDS} runs of {SAFE_SECONDS} s: confirmed, and stability in %; goal 98")
    with ThreadPoolExecutor(2) as pool:
        for entry in entries():
            twin = [f"{entry}_safe"] * ROUNDS
            runs = list(pool.map(lambda name: fuzz(program, name, SAFE_SECONDS), twin))
            confirmed = sum(bool(run.target["findings"]) for run in runs)
            stability = [run.stability for run in runs]
            print(f"  {twin[0]:31}{confirmed:<4}{spread(stability)}", flush=True)
            met &= confirmed == 0 and statistics.median(stability) >= 98
    return met


def resident_mb(pid: int) -> float:
    """Of the process and all its descendants."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = [task.read_text() for task in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    return pages / 256 + sum(resident_mb(int(child)) for text in lists for child in text.split())


def bench_memory(program: Path) -> bool:
    command = [str(program), "fuzz", "--jobs", "1", "--time", str(MEMORY_SECONDS)]
    samples = []
    with subprocess.Popen(
        [*command, "guarded.py:parser"], cwd=SAMPLES, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as campaign:
        for _ in range(MEMORY_SECONDS - 5):
            time.sleep(1)
            samples.append(resident_mb(campaign.pid))
        said = campaign.communicate()[1].decode().splitlines()[-1]
    early, late = statistics.median(samples[60:120]), statistics.median(samples[-60:])
    print(f"all processes' memory: {early:.1f} MB in the second minute, {late:.1f} MB in the last")
    print(f"  {said}")
    return late <= early * 1.1


def main() -> int:
    parts = {"guarded": bench_guarded, "safe": bench_safe, "memory": bench_memory}
    program = Path(sys.argv[1]).resolve()
    met = [parts[name](program) for name in sys.argv[2:] or parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
