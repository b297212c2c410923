"""Measure what is found with no manifest: `init`, then `run`, on labelled cases.

Usage: unaided.py [--in-memory] CASES_DIR...

A CASES_DIR holds code and a cases.json, or folders that do. The labels only judge the report: all
that nyx-dyn is told is the name of each installed package. NYX_DYN names the program.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PROGRAM = Path(os.environ.get("NYX_DYN", Path(__file__).parent.parent / "build/nyx-dyn")).resolve()
LEAST_ENTRY_SHARE = 0.85
LEAST_PACKAGE_SHARE = 10 / 17
TRUST_NOTE = "so it is taken as trusted"


def kind_of(target: Json) -> str | None:
    """Which count a case belongs to; None for those that no search could find."""
    if "module" in target:
        return None if target["module"].startswith(".") else "package"
    return "entry" if "entry" in target else "route" if "app" in target else None


def nyx(work: Path, *args: str) -> str:
    """Its notes and progress go to standard error, since a large suite takes minutes."""
    done = subprocess.run([str(PROGRAM), *args], cwd=work, stdout=subprocess.PIPE, text=True)
    if done.returncode not in (0, 1, 3):
        print(f"  {args[0]} exited {done.returncode}")
    return done.stdout


def read_draft(text: str) -> tuple[list[Json], list[Json]]:
    """A written manifest's targets, and those of which it trusts a parameter, live or not."""
    live, trusted = [], []
    for block in text.partition('{"targets": [\n')[2].removesuffix("]}\n").split("\n\n"):
        start = re.search(r'^  (// )?\{"', block, re.MULTILINE)
        if start:
            source = re.sub(r"(?m)^  // ", "", block[start.start() :])
            target = json.loads(source.strip().removesuffix(","))
            live += [] if start[1] else [target]
            trusted += [target] if "// Trusted: " in block else []
    return live, trusted


def name_of(target: Json) -> str:
    return str(target.get("name") or target["entry"])


def subject_of(target: Json) -> str:
    """What a case and a discovered target have in common."""
    if "module" in target:
        return str(target["module"])
    if "app" in target:
        return str(target["app"]).partition(":")[0]
    return re.sub(r"::|#|->", ".", target.get("entry", ""))


def run_unaided(
    work: Path, packages: list[Json], in_memory: bool
) -> tuple[dict[str, list[Json]], set[str]]:
    """The report's targets by subject, and the subjects that have a trusted parameter."""
    options = [f"--module={p['language']}:{p['module']}" for p in packages]
    if in_memory:
        drafted, trusted = read_draft(nyx(work, "init", "--print", "--no-trial", *options))
        if packages:
            (work / "nyx-dyn.json").write_text(json.dumps({"targets": packages}))
    else:
        nyx(work, "init", *options)
        written = work / "nyx-dyn.json"
        drafted, trusted = read_draft(written.read_text() if written.exists() else "")
    subjects = {name_of(target): subject_of(target) for target in drafted}
    aside = {subject_of(target) for target in trusted}
    report = nyx(work, "run", "--format", "json") if drafted else ""
    results: dict[str, list[Json]] = {}
    for result in json.loads(report)["targets"] if report else []:
        name = result["name"]
        subject = subjects.get(name) or name.partition(":")[0]
        results.setdefault(subject, []).append(result)
        if any(TRUST_NOTE in note for note in result.get("limitations", [])):
            aside.add(subject)
    return results, aside


def judge(label: Json, classes: set[str], trusted: bool) -> str:
    if "finds" in label:
        return "found" if label["finds"] in classes else "whole argument" if trusted else "missed"
    flagged = label["never"] in classes or (label["never"] == "*" and classes)
    return "false alarm" if flagged else "safe"


def measure(suite: Path, in_memory: bool, tally: Counter[tuple[str, str]]) -> None:
    spec = json.loads((suite / "cases.json").read_text())
    cases = [case for case in spec["cases"] if kind_of(case["target"])]
    if not cases:
        return
    print(suite.name, flush=True)
    packages = {
        t["module"]: {"name": t["module"], "language": t["language"], "module": t["module"]}
        for t in (case["target"] for case in cases)
        if kind_of(t) == "package"
    }
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder) / suite.name
        shutil.copytree(suite, work, ignore=shutil.ignore_patterns("cases.json", "nyx-dyn.json"))
        subprocess.run(["chmod", "-R", "u+w", work], check=True)
        subprocess.run(spec.get("prepare", ":"), shell=True, cwd=work, check=True)
        results, aside = run_unaided(work, list(packages.values()), in_memory)

    for case in cases:
        kind, subject = str(kind_of(case["target"])), subject_of(case["target"])
        ran = results.get(subject, [])
        findings = [finding for result in ran for finding in result.get("findings", [])]
        for route, label in case.get("routes", {None: case}).items():
            classes = {f["class"] for f in findings if route in (None, f.get("route"))}
            outcome = judge(label, classes, kind == "entry" and subject in aside)
            tally[kind, outcome] += 1
            if outcome not in ("found", "safe"):
                seen = classes or {result.get("reason") or result["status"] for result in ran}
                name = f"{case['target']['name']} {route or ''}".strip()
                print(f"  {outcome}: {name} ({', '.join(sorted(seen)) or 'not offered'})")


def conclude(tally: Counter[tuple[str, str]]) -> bool:
    met = True
    for kind, least in (
        ("entry", LEAST_ENTRY_SHARE),
        ("package", LEAST_PACKAGE_SHARE),
        ("route", 0),
    ):
        found, alarms = tally[kind, "found"], tally[kind, "false alarm"]
        flawed, safe = found + tally[kind, "missed"], alarms + tally[kind, "safe"]
        if flawed + safe:
            print(
                f"{kind}: found {found}/{flawed}, false alarms {alarms}/{safe}, "
                f"whole-argument ones aside {tally[kind, 'whole argument']}"
            )
        # A package's label is of one call, and another of its exports may have a true flaw.
        met &= found >= least * flawed and (alarms == 0 or kind == "package")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--in-memory", action="store_true", help="let `run` find the targets")
    parser.add_argument("cases", nargs="+", type=Path)
    args = parser.parse_args()
    tally: Counter[tuple[str, str]] = Counter()
    for folder in args.cases:
        for labels in sorted([*folder.glob("cases.json"), *folder.glob("*/cases.json")]):
            measure(labels.parent, args.in_memory, tally)
    if not tally:
        sys.exit("no cases.json there has a case that a search could find")
    return 0 if conclude(tally) else 1


if __name__ == "__main__":
    sys.exit(main())
