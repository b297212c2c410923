"""Measure --tls-trace: what it loses of a fast stream, and what it adds to a run. Needs root.

Usage: tls.py PROGRAM
"""

from __future__ import annotations

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from speed import TARGETS, show

ROUNDS = 3
STREAM_BYTES = 200 << 20
LEAST_RATE = 100
OFFERED_RATE = 120
TARGET_COUNT = 20
PAYLOADS = 10
MOST_COST = 1.5
CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=peer.test"
    " -keyout peer.pem -out peer.pem"
)
# How --trace shows a huge write: its start, a gap, and what surrounds the marker.
STREAM = re.compile(r"\n +(\.+)\n +\[(\d+) bytes left out\]\n +(\.+)nyx\w+ took (\S+) s")


def run(program: Path, folder: Path, *options: str) -> tuple[float, list[dict[str, Any]], str]:
    """The seconds that a run takes, its targets' reports and its standard error."""
    command = [str(program), "run", "--format", "json", *options]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if not done.stdout:
        sys.exit(done.stderr)
    return seconds, json.loads(done.stdout)["targets"], done.stderr


def corpus_of(folder: Path, count: int) -> list[str]:
    """Options that fix the inputs: by itself, a run that sees more sinks also tries more."""
    payloads = [
        {"id": f"p{n}", "attack": f"{{marker}}x{n}", "control": f"{{marker}}y{n}"}
        for n in range(count)
    ]
    (folder / "corpus.json").write_text(json.dumps({"class": "xss", "payloads": payloads}))
    return ["--corpus", "corpus.json"]


def bench_stream(program: Path, folder: Path) -> bool:
    target = {
        "entry": "tls_sample.py:stream",
        "args": {"size": STREAM_BYTES, "rate": OFFERED_RATE * 1_000_000},
        "params": ["text"],
        "timeout_ms": 60_000,
    }
    (folder / "nyx-dyn.json").write_text(json.dumps({"targets": [target]}))
    _, reports, trace = run(program, folder, "--tls-trace", "--trace", *corpus_of(folder, 1))

    streams = STREAM.findall(trace)
    seen = sum(len(start) + int(gap) + len(end) for start, gap, end, _ in streams)
    lost = reports[0]["executions"] * STREAM_BYTES - seen
    rates = [STREAM_BYTES / 1e6 / float(stream[-1]) for stream in streams] or [0.0]
    met = lost == 0 and min(rates) >= LEAST_RATE and reports[0]["status"] == "not_confirmed"
    return show("plaintext traced, MB/s", rates, f">= {LEAST_RATE}", met, f"{lost} bytes lost")


def bench_cost(program: Path, folder: Path) -> bool:
    targets = [{"name": f"t{n}", "entry": "tls_sample.py:request"} for n in range(TARGET_COUNT)]
    (folder / "nyx-dyn.json").write_text(json.dumps({"targets": targets}))
    corpus = corpus_of(folder, PAYLOADS)
    pairs = []
    for _ in range(ROUNDS):
        plain = run(program, folder, *corpus)[0]
        traced, reports, _ = run(program, folder, "--tls-trace", *corpus)
        if not all(any(sink["observer"] == "tls" for sink in each["sinks"]) for each in reports):
            sys.exit(f"the tracer missed a target: {json.dumps(reports, indent=1)}")
        pairs.append((plain, traced))
    ratios = [traced / plain for plain, traced in pairs]
    plain, traced = (statistics.median(each) for each in zip(*pairs))
    return show(
        f"{TARGET_COUNT} targets, traced / untraced",
        ratios,
        f"<= {MOST_COST}",
        statistics.median(ratios) <= MOST_COST,
        f"{traced:.2f} s against {plain:.2f} s",
    )


def main() -> int:
    if os.geteuid() != 0:
        print("not measured: --tls-trace needs root")
        return 0
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(TARGETS, Path(scratch) / "project"))
        subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
        met = [bench_stream(program, folder), bench_cost(program, folder)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
