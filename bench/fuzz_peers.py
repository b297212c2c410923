"""Campaigns beside Atheris, Jazzer and a fork for each input, on the same functions.

Usage: fuzz_peers.py PROGRAM [python|java]...

The peers are fetched into build/fuzz-peers. Each runs as a target's `build`, which puts it in the
sandbox with no observer.
"""

from __future__ import annotations

import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from fuzz import GOAL_SECONDS, GUARDS, ROUNDS, SAMPLES, fuzz, spread, statistics_of

WORK = SAMPLES.parents[2] / "build" / "fuzz-peers"
JAZZER = "0.30.0"
RATE_SECONDS = 10
FIND_SECONDS = 5


def confined(program: Path, script: str, pattern: str) -> float:
    """The number that `pattern` picks from the end of the script's output."""
    build = ["sh", "-c", f"{script}; false"]
    target = {"name": "peer", "harness": ["true"], "build": build, "mounts": [sys.base_prefix]}
    (WORK / "nyx-dyn.json").write_text(json.dumps({"targets": [target]}))
    done = subprocess.run([program, "run", "--format", "json"], cwd=WORK, capture_output=True)
    said = json.loads(done.stdout)["targets"][0]["detail"]
    found = re.search(pattern, said)
    return float(found[1]) if found else sys.exit(said)


def python_peer(program: Path, arguments: str) -> float:
    script = f"PYTHONPATH=packages {Path(sys.executable).resolve()} peer.py {arguments}"
    return confined(program, script, r"figure (\S+)")


def jazzer(program: Path, function: str, seconds: int) -> float:
    """Inputs a second for the parser; for any other function, seconds until a finding."""
    jars = f"jazzer-{JAZZER}.jar:jazzer-api-{JAZZER}.jar:."
    start = f"FUNCTION={function} java -Xmx400m -cp {jars} com.code_intelligence.jazzer.Jazzer"
    run = f"{start} --target_class=Peer -max_total_time={seconds} -print_final_stats=1 >log 2>&1"
    if function == "parser":
        return confined(
            program, f"{run}; grep -a stat:: log || tail log", r"average_exec_per_sec: +(\d+)"
        )
    timed = f"a=$(date +%s%3N); {run}; b=$(date +%s%3N)"
    told = "grep -aq 'Security Issue' log && echo took $((b - a)) || echo took inf"
    return confined(program, f"{timed}; {told}", r"took (\w+)") / 1000


def stock_afl(program: Path, entry: str) -> float:
    """Inputs a second when a plain afl-fuzz sends each one through `afl-target`."""
    names = ("I_DONT_CARE_ABOUT_MISSING_CRASHES", "SKIP_CPUFREQ", "NO_UI", "TRY_AFFINITY")
    env = {**os.environ, **{f"AFL_{name}": "1" for name in names}}
    with tempfile.TemporaryDirectory() as scratch:
        seeds, out = Path(scratch, "in"), Path(scratch, "out")
        seeds.mkdir()
        (seeds / "seed").write_text("hello")
        options = ["-V", str(RATE_SECONDS), "-G", "4096", "-i", str(seeds), "-o", str(out)]
        command = ["afl-fuzz", *options, "--", str(program), "afl-target", entry]
        subprocess.run(command, cwd=SAMPLES, env=env, capture_output=True, check=True)
        return statistics_of(out / "default")["execs_per_sec"]


def compare_rates(label: str, pairs: list[tuple[float, float]], goal: float | None) -> bool:
    ratios = [ours / theirs for ours, theirs in pairs]
    ours, theirs = (statistics.median(side) for side in zip(*pairs))
    wanted = f"goal {goal}" if goal else ""
    print(f"  {label:28}{spread(ratios, 2):26}{wanted:10}{ours:,.0f} and {theirs:,.0f} inputs/s")
    sys.stdout.flush()
    return statistics.median(ratios) >= (goal or 0)


def compare_times(program: Path, entry: str, peer: str, measure: Callable[[str], float]) -> None:
    function = entry.split(":")[1]
    ours = [fuzz(program, entry, GOAL_SECONDS).until_finding() for _ in range(ROUNDS)]
    theirs = [measure(function) for _ in range(ROUNDS)]
    found = sum(seconds < math.inf for seconds in theirs)
    print(f"  {entry:28}{spread(ours):26}{peer}: {spread(theirs)}, {found} found", flush=True)


def bench_python(program: Path) -> bool:
    if not (WORK / "packages").exists():
        install = ["install", "--quiet", "--target", str(WORK / "packages"), "atheris"]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    met = []
    for function in ("parser", "search"):
        beside_atheris, beside_fork = [], []
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory(dir=WORK) as out:
                ours = fuzz(program, f"guarded.py:{function}", RATE_SECONDS, Path(out)).rate
                atheris = python_peer(program, f"rate {function} {RATE_SECONDS}")
                fork = python_peer(program, f"fork {function} 1 {out}/main/queue")
            beside_atheris.append((ours, atheris))
            beside_fork.append((ours, fork))
        met.append(compare_rates(f"{function} / Atheris's", beside_atheris, 1.0))
        met.append(compare_rates(f"{function} / a fork for each", beside_fork, 10))
    pairs = [
        (
            stock_afl(program, "guarded.py:parser"),
            python_peer(program, f"rate parser {RATE_SECONDS}"),
        )
        for _ in range(ROUNDS)
    ]
    compare_rates("afl-target / Atheris's", pairs, None)
    for guard in GUARDS:
        compare_times(
            program,
            f"guarded.py:{guard}",
            "Atheris, to the sink",
            lambda function: python_peer(program, f"first {function} {FIND_SECONDS}"),
        )
    return all(met)


def bench_java(program: Path) -> bool:
    for name in ("jazzer", "jazzer-api"):
        if not (WORK / f"{name}-{JAZZER}.jar").exists():
            copy = [
                f"-Dartifact=com.code-intelligence:{name}:{JAZZER}",
                f"-DoutputDirectory={WORK}",
            ]
            subprocess.run(["mvn", "-B", "-q", "dependency:copy", *copy], cwd=WORK, check=True)
    build = ["javac", "-cp", f"jazzer-api-{JAZZER}.jar", "Peer.java", "Guarded.java"]
    subprocess.run(build, cwd=WORK, check=True)
    pairs = [
        (
            fuzz(program, "Guarded.java:parser", RATE_SECONDS).rate,
            jazzer(program, "parser", RATE_SECONDS),
        )
        for _ in range(ROUNDS)
    ]
    compare_rates("rate / Jazzer's", pairs, None)
    for guard in GUARDS[:3]:
        compare_times(
            program,
            f"Guarded.java:{guard}",
            "Jazzer",
            lambda function: jazzer(program, function, FIND_SECONDS),
        )
    return True


def main() -> int:
    parts = {"python": bench_python, "java": bench_java}
    program = Path(sys.argv[1]).resolve()
    for folder in (SAMPLES, SAMPLES.parent / "peers"):
        shutil.copytree(folder, WORK, dirs_exist_ok=True)
    print(f"medians and ranges of {ROUNDS}; then seconds to a finding (peers get {FIND_SECONDS})")
    met = [parts[name](program) for name in sys.argv[2:] or parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
