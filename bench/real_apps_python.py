"""Run nyx-dyn on published Flask applications, and check each finding without it.

Usage: real_apps_python.py PROGRAM

Only counts are printed. The reports stay in build/bench/real-python.
"""

from __future__ import annotations

import json
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
FOLDER = HERE.parent / "build" / "bench" / "real-python"
PYTHON = FOLDER / "venv" / "bin" / "python"
PINS = (
    *("httpbin==0.10.4", "sqlite-web==0.8.2"),
    *("Flask==3.1.3", "Werkzeug==3.1.9", "peewee==4.5.3"),
)


@dataclass(frozen=True)
class Application:
    """`wsgi` is the file that one would give to a server. The package itself is not edited."""

    name: str
    wsgi: str
    exclude: list[str] = field(default_factory=list)
    seeds: dict[str, list[str]] = field(default_factory=dict)


APPLICATIONS = [
    # These two routes sleep for as long as they are asked to.
    Application("httpbin", "from httpbin import app\n", exclude=["* /delay/*", "* /drip"]),
    Application(
        "sqlite_web",
        "import sqlite3, tempfile\n"
        "from sqlite_web.sqlite_web import app, initialize_app\n"
        "path = tempfile.mkdtemp() + '/sample.db'\n"
        "sqlite3.connect(path).executescript('CREATE TABLE items (id INTEGER PRIMARY KEY, name)')\n"
        "initialize_app([path])\n",
        seeds={"table": ["items"]},
    ),
]


def install() -> None:
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", str(FOLDER / "venv")], check=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, *PINS], check=True)


def examine(program: Path, app: Application, project: Path) -> dict[str, Any]:
    project.mkdir(exist_ok=True)
    (project / "wsgi.py").write_text(app.wsgi)
    target = {"name": app.name, "app": "wsgi.py:app", "runtime": str(PYTHON)}
    options = {name: getattr(app, name) for name in ("exclude", "seeds") if getattr(app, name)}
    (project / "nyx-dyn.json").write_text(json.dumps({"targets": [{**target, **options}]}))
    command = [str(program), "run", "--format", "json"]
    output = subprocess.run(command, cwd=project, stdout=subprocess.PIPE).stdout
    (project / "report.json").write_bytes(output)
    report: dict[str, Any] = json.loads(output)["targets"][0]
    return report


def holds(finding: dict[str, Any], app: Application, project: Path) -> bool:
    """Replay a finding with no network, and nothing in sight but the system and the application."""
    script = HERE / "replay_flask.py"
    system = ("/usr", "/bin", "/lib", "/lib64", PYTHON.resolve().parent.parent)
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--clearenv"]
    command += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    for path in map(str, (*system, FOLDER, script)):
        command += ["--ro-bind-try", path, path]
    command += ["--chdir", str(project), str(PYTHON), "-B", str(script)]
    task = json.dumps({"finding": finding, "seeds": app.seeds})
    return subprocess.run(command, input=task, text=True, timeout=60).returncode == 0


def main() -> int:
    program = Path(sys.argv[1]).resolve()
    install()
    is_sound = True
    for app in APPLICATIONS:
        started, project = time.perf_counter(), FOLDER / app.name
        report = examine(program, app, project)
        seconds = time.perf_counter() - started
        if not report.get("routes"):
            sys.exit(f"{app.name} did not run: {report['detail']}")
        replayed = sum(holds(finding, app, project) for finding in report["findings"])
        is_sound &= replayed == len(report["findings"])
        print(
            f"{app.name}: {len(report['routes'])} routes, {report['executions']:,} requests in "
            f"{seconds:.0f} s; {replayed} of {len(report['findings'])} findings replayed",
            flush=True,
        )
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
