"""Measure nyx-dyn on generated Flask applications of 100 and 1,000 routes.

Usage: web.py PROGRAM
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REQUIREMENTS = ROOT / "tools" / "requirements-web.txt"
VENV = ROOT / "build" / "bench" / "web"
SMALL, LARGE = 100, 1000
MOST_SECONDS, MOST_RATIO = 120, 12
# One route in 20 is flawed.
FLAWED_EVERY = 20


@dataclass(frozen=True)
class Handler:
    """A kind of route, and the class of its flaw if it has one."""

    method: str
    tail: str
    body: str
    flaw: str | None = None


PRELUDE = """\
import html, os, sqlite3, subprocess
from urllib.parse import quote
from flask import Flask, jsonify, redirect, render_template_string, request, send_from_directory

app = Flask(__name__)
DB = sqlite3.connect(":memory:")
DB.execute("CREATE TABLE items (id INTEGER, name TEXT)")

def rows(statement, *values):
    return jsonify(DB.execute(statement, values).fetchall())
"""
SAFE = [
    Handler("GET", "", "jsonify(status='ok')"),
    Handler("GET", "", "rows('SELECT id FROM items WHERE name = ?', request.args.get('q'))"),
    Handler("GET", "/<int:key>", "rows(f'SELECT name FROM items WHERE id = {key}')"),
    Handler("GET", "", "'<p>' + html.escape(request.args.get('name', '')) + '</p>'"),
    Handler("POST", "", "rows('SELECT ?, ?', request.form['name'], request.form.get('note'))"),
    Handler("POST", "", "jsonify(length=len(str(request.json['title'])))"),
    Handler("GET", "", "redirect('/?from=' + quote(request.args.get('next', ''), safe=''))"),
    Handler("GET", "/<path:key>", "send_from_directory('files', key)"),
    Handler("GET", "", "jsonify(dark=request.cookies.get('theme') == 'dark')"),
]
FLAWED = [
    Handler(
        "GET", "/<key>", "rows(f\"SELECT 1 FROM items WHERE name = '{key}'\")", "sql-injection"
    ),
    Handler("GET", "", "'<p>' + request.args.get('name', '') + '</p>'", "xss"),
    Handler("GET", "", "redirect(request.args.get('next', '/'))", "open-redirect"),
    Handler("POST", "", "jsonify(os.system('echo ' + request.json['label']))", "command-injection"),
    Handler(
        "POST",
        "",
        "jsonify(render_template_string('Dear ' + request.form['name']))",
        "template-injection",
    ),
]


def write_application(folder: Path, count: int) -> set[tuple[str, str]]:
    """Returns the route and class of each flaw."""
    source, flaws = [PRELUDE], set()
    for number in range(count):
        turn, place = divmod(number, FLAWED_EVERY)
        handler = FLAWED[turn % len(FLAWED)] if place == 0 else SAFE[number % len(SAFE)]
        rule = f"/r{number}{handler.tail}"
        source.append(
            f"@app.route({rule!r}, methods=[{handler.method!r}])\n"
            f"def r{number}({'key' if handler.tail else ''}):\n"
            f"    return {handler.body}\n"
        )
        if handler.flaw:
            flaws.add((f"{handler.method} {rule}", handler.flaw))
    (folder / "files").mkdir()
    (folder / "site_app.py").write_text("\n".join(source))
    target = {"name": "site", "app": "site_app.py:app", "runtime": str(VENV / "bin" / "python")}
    (folder / "nyx-dyn.json").write_text(json.dumps({"targets": [target]}))
    return flaws


def install_flask() -> None:
    if not (VENV / "bin" / "flask").exists():
        subprocess.run([sys.executable, "-m", "venv", str(VENV)], check=True)
        pip = [str(VENV / "bin" / "pip"), "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--constraint", str(REQUIREMENTS), "Flask"], check=True)


def measure(program: Path, count: int) -> float:
    """The seconds of one run, which must find each flaw and nothing else."""
    with tempfile.TemporaryDirectory() as scratch:
        flaws = write_application(Path(scratch), count)
        started = time.perf_counter()
        command = [str(program), "run", "--format", "json"]
        done = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE)
        seconds = time.perf_counter() - started
    report = json.loads(done.stdout)["targets"][0]
    found = {(each["route"], each["class"]) for each in report["findings"]}
    if found != flaws or len(report["routes"]) != count:
        wrong = f"missed {sorted(flaws - found)[:5]}, invented {sorted(found - flaws)[:5]}"
        sys.exit(f"{count} routes: {wrong}; {report['detail']}")
    detail = f"{report['executions']:,} requests, {len(found)} flaws found"
    print(f"{f'web: {count:,} routes, seconds':38}{seconds:8.1f} {detail}", flush=True)
    return seconds


def show(label: str, figure: float, goal: str, met: bool) -> bool:
    print(f"{label:38}{figure:8.1f} {goal:8}{'ok' if met else 'MISSED'}")
    return met


def main() -> int:
    program = Path(sys.argv[1]).resolve()
    install_flask()
    small, large = measure(program, SMALL), measure(program, LARGE)
    ratio = large / small
    met = [
        show("web: the larger, seconds", large, f"< {MOST_SECONDS}", large < MOST_SECONDS),
        show("web: the larger / the smaller", ratio, f"<= {MOST_RATIO}", ratio <= MOST_RATIO),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
