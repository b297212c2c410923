"""Run suites again and again, every other time on a loaded machine, and compare the verdicts.

A suite is a folder with a nyx-dyn.json, or with a cases.json: {"prepare": "a shell command",
"cases": [{"target": {...}}]}. It is copied first. NYX_DYN names the program.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PROGRAM = Path(os.environ.get("NYX_DYN", Path(__file__).parent.parent / "build/nyx-dyn")).resolve()
# It ends by itself if this script is killed.
SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100000))"


def prepare(suite: Path, copy: Path) -> None:
    shutil.copytree(suite, copy, symlinks=True)
    subprocess.run(["chmod", "-R", "u+w", str(copy)], check=True)
    if not (copy / "cases.json").exists():
        return
    spec = json.loads((copy / "cases.json").read_text())
    (copy / "cases.json").unlink()
    if "prepare" in spec:
        subprocess.run(spec["prepare"], shell=True, cwd=copy, check=True, stdout=sys.stderr)
    targets = [case["target"] for case in spec["cases"]]
    (copy / "nyx-dyn.json").write_text(json.dumps({"targets": targets}))


@contextlib.contextmanager
def load(count: int) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", SPIN]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def verdict(target: dict[str, Any]) -> str:
    findings = sorted(f"{finding['class']}:{finding['id']}" for finding in target["findings"])
    return " ".join([target["status"], *filter(None, [target["reason"]]), *findings])


def run(folder: Path, options: list[str]) -> dict[str, str]:
    command = [str(PROGRAM), "run", "--format=json", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        sys.exit(f"nyx-dyn exited {done.returncode}: {done.stderr}")
    return {target["name"]: verdict(target) for target in json.loads(done.stdout)["targets"]}


def repeat(suite: Path, args: argparse.Namespace) -> bool:
    seen: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / suite.name
        prepare(suite, copy)
        for number in range(args.times):
            loaded = number % 2
            options = [f"--sandbox={args.sandbox}", f"--seed={number + 1 if args.seeds else 1}"]
            with load(loaded * args.load):
                for name, outcome in run(copy, options).items():
                    seen[name][outcome, "loaded" if loaded else "idle"] += 1

    unsteady = [name for name, kinds in seen.items() if len({each for each, _ in kinds}) > 1]
    steady = len(seen) - len(unsteady)
    print(f"{suite.name}: {steady} of {len(seen)} targets the same in {args.times} runs")
    for name in unsteady:
        for (outcome, machine), count in sorted(seen[name].items()):
            print(f"  {name}: {count} times {machine}: {outcome}")
    sys.stdout.flush()
    return not unsteady


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", "--times", type=int, default=20, help="runs of each suite")
    parser.add_argument(
        "--load", type=int, default=2 * (os.cpu_count() or 1), help="busy processes in a loaded run"
    )
    parser.add_argument("--seeds", action="store_true", help="give each run another seed")
    parser.add_argument("--sandbox", default="auto")
    parser.add_argument("suites", nargs="+", type=Path, metavar="CASES_DIR")
    args = parser.parse_args()
    if args.times < 2:
        parser.error("it takes two runs to compare")
    for suite in args.suites:
        if not any((suite / name).is_file() for name in ("cases.json", "nyx-dyn.json")):
            parser.error(f"{suite} has neither a cases.json nor a nyx-dyn.json")
    steady = [repeat(suite.resolve(), args) for suite in args.suites]
    return 0 if all(steady) else 1


if __name__ == "__main__":
    sys.exit(main())
