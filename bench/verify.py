"""Count the verdicts that nyx-dyn reaches on Bandit's and Semgrep's alerts in published projects.

Usage: verify.py PROGRAM [PROJECT]...

Each project is its wheel, unpacked and not edited, with no manifest. Its code runs only inside the
sandbox. Only counts are printed; the logs and reports stay in build/bench/verify.

An injection alert is one whose rule has an injection CWE. Bandit's notices that a module is
imported name no call, so they are counted apart, and the share is given with and without them. The
exit status is 1 unless GOAL of the others get a verdict in the projects of GOAL_SET. Those of
ALSO_TUNED, which nyx-dyn was fitted to as well, are counted apart. So are those of HELD_OUT, which
show what to expect of other code.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / "build" / "bench" / "verify"
SCANNERS = WORK / "scanners" / "bin"
GOAL = 0.7

SCANNED_BY = ("bandit", "semgrep")
SCANNER_PINS = ("bandit[sarif]==1.9.4", "semgrep==1.189.0")
# A library, a tool that starts programs, and a web application.
GOAL_SET = {"sqlite-utils": "4.4", "patool": "4.0.7", "sqlite-web": "0.8.2"}
ALSO_TUNED = {"diskcache": "5.6.3", "yoyo-migrations": "9.0.0"}
# Nothing is to be changed for the sake of these figures.
HELD_OUT = {"persist-queue": "1.0.0", "doit": "0.36.0"}
GROUPS = {"The goal's projects": GOAL_SET, "Also tuned on": ALSO_TUNED, "Held out": HELD_OUT}
PROJECTS = GOAL_SET | ALSO_TUNED | HELD_OUT
INJECTION_CWES = {22, 77, 78, 79, 80, 88, 89, 90, 94, 95, 113, 502, 601, 611, 643, 918, 1336}
IMPORT_NOTICE = re.compile(r"B4\d\d")
COLUMNS = ("confirmed", "not_confirmed", "inconclusive", "imports", "others")


def install(python: Path | str, *arguments: str) -> None:
    """Only wheels, so that no package's code runs here."""
    pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip += ["--root-user-action", "ignore", "--no-warn-conflicts"]
    subprocess.run([*pip, "--only-binary", ":all:", "--no-compile", *arguments], check=True)


def fetch_scanners() -> None:
    if not (SCANNERS / "semgrep").exists():
        subprocess.run([sys.executable, "-m", "venv", str(SCANNERS.parent)], check=True)
        install(SCANNERS / "python", *SCANNER_PINS)


def fetch_project(name: str) -> Path:
    """As a checkout would be: the sources in a repository, and what they need in its .venv."""
    project, pin = WORK / name, f"{name}=={PROJECTS[name]}"
    if not (project / ".git").exists():
        install(sys.executable, "--no-deps", "--upgrade", "--target", str(project), pin)
        venv = project / ".venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", str(venv)], check=True)
        (packages,) = venv.glob("lib/*/site-packages")
        install(sys.executable, "--upgrade", "--target", str(packages), pin)
        (project / ".gitignore").write_text("/.venv/\n/bin/\n")
        subprocess.run(["git", "init", "--quiet", str(project)], check=True)
    return project


def scan(scanner: str, project: Path) -> Path:
    log = WORK / f"{project.name}.{scanner}.sarif"
    rules = HERE / "verify_rules.yaml"
    options = {
        "bandit": ["--recursive", "--exclude", "./.venv,./bin", "--format", "sarif", "--exit-zero"],
        "semgrep": [
            *("scan", "--config", str(rules), "--sarif", "--no-rewrite-rule-ids"),
            *("--metrics", "off", "--disable-version-check", "--timeout", "0"),
        ],
    }
    if not log.exists() or log.stat().st_mtime < rules.stat().st_mtime:
        command = [str(SCANNERS / scanner), *options[scanner], "--quiet", "--output", str(log), "."]
        subprocess.run(command, cwd=project, stdout=subprocess.DEVNULL, check=True)
    return log


def verify(program: Path, project: Path) -> list[dict[str, Any]]:
    """Each scanner's run, with its verdicts. They share one log, so that each target runs once."""
    runs = [json.loads(scan(scanner, project).read_text())["runs"][0] for scanner in SCANNED_BY]
    log, report = project.with_suffix(".sarif"), project.with_suffix(".json")
    log.write_text(json.dumps({"version": "2.1.0", "runs": runs}))
    command = [str(program), "verify", str(log)]
    command += ["--format", "sarif", "-o", str(log), "--format", "json", "-o", str(report)]
    if subprocess.run(command, cwd=project).returncode not in (0, 1, 3):
        sys.exit(f"verify failed on {log.name}")
    verified: list[dict[str, Any]] = json.loads(log.read_text())["runs"]
    return verified


def outcomes(run: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
    """Each result's column, and its reason if that column is "inconclusive"."""
    rules = {rule["id"]: rule for rule in run["tool"]["driver"].get("rules", [])}
    for result in run["results"]:
        tags = " ".join(rules[result["ruleId"]]["properties"]["tags"])
        verdict = result["properties"]["nyx-dyn"]
        if INJECTION_CWES.isdisjoint(map(int, re.findall(r"(?i)cwe-(\d+)", tags))):
            yield "others", None
        elif IMPORT_NOTICE.fullmatch(result["ruleId"]):
            yield "imports", None
        else:
            yield verdict["status"], verdict["reason"]


def measure(program: Path, names: list[str]) -> bool:
    """Print the counts for some projects, and say whether they meet the goal."""
    row = "{:<17}{:<9}{:>10}{:>15}{:>14}{:>9}{:>8}".format
    print(row("project", "scanner", *COLUMNS))
    total: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    for name in names:
        project = fetch_project(name)
        for scanner, run in zip(SCANNED_BY, verify(program, project)):
            found = list(outcomes(run))
            counts = Counter(column for column, _ in found)
            print(row(name, scanner, *(counts[column] for column in COLUMNS)), flush=True)
            total += counts
            reasons.update(reason for _, reason in found if reason)

    print(row("all", "", *(total[column] for column in COLUMNS)))
    print("inconclusive:", ", ".join(f"{count} {why}" for why, count in reasons.most_common()))
    decided = total["confirmed"] + total["not_confirmed"]
    alerts = decided + total["inconclusive"]
    print(
        f"a verdict on {decided} of {alerts} injection alerts: {decided / alerts:.0%} (goal "
        f"{GOAL:.0%}); {decided / (alerts + total['imports']):.0%} with the import notices"
    )
    return decided >= GOAL * alerts


def main() -> int:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PROJECTS):
        sys.exit(__doc__)
    program, asked = Path(sys.argv[1]).resolve(), sys.argv[2:] or PROJECTS
    fetch_scanners()
    met = True
    for title, group in GROUPS.items():
        if names := [name for name in asked if name in group]:
            print(f"{title}:")
            met &= measure(program, names) or group is not GOAL_SET
            print()
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
