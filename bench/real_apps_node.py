"""Run nyx-dyn on a published Express application, and check each finding without it.

Usage: real_apps_node.py PROGRAM

Only counts are printed. The report stays in build/bench/real-node. To check the findings, this
script runs again inside bubblewrap, where it starts the application with plain Node and talks to
it over a loopback of their own.
"""

from __future__ import annotations

import http.client
import json
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from replay_flask import Scripts, marker_of

HERE = Path(__file__).resolve().parent
FOLDER = HERE.parent / "build" / "bench" / "real-node"
PACKAGE, VERSION, PORT = "mockbin", "1.6.3", 8080
SERVER = f"node_modules/{PACKAGE}/server.js"
SEEDS = {"status_code": ["302"], "code": ["200"]}
TARGET = {
    "name": PACKAGE,
    "app": f"{SERVER}:app",
    "seeds": SEEDS,
    # Those that can be checked from a response alone.
    "classes": ["xss", "open-redirect"],
    # One handler serves every method of a route.
    "include": ["GET *"],
    # These wait or stream for as long as they are asked to, need Redis, or repeat all the others.
    "exclude": ["* /delay/*", "* /stream/*", "* /bin/*", "* /gzip*"],
}
VARIABLE = re.compile(r":(\w+)\??|\*")
START_SECONDS = 30


def install() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / "package.json").write_text(json.dumps({"dependencies": {PACKAGE: VERSION}}))
    quiet = ["--no-audit", "--no-fund", "--loglevel=error"]
    command = ["npm", "install", "--ignore-scripts", *quiet]
    subprocess.run(command, cwd=FOLDER, stdout=sys.stderr, check=True)


def examine(program: Path) -> dict[str, Any]:
    (FOLDER / "nyx-dyn.json").write_text(json.dumps({"targets": [TARGET]}))
    command = [str(program), "run", "--format", "json"]
    output = subprocess.run(command, cwd=FOLDER, stdout=subprocess.PIPE).stdout
    (FOLDER / "report.json").write_bytes(output)
    report: dict[str, Any] = json.loads(output)["targets"][0]
    return report


def send(finding: dict[str, Any]) -> http.client.HTTPResponse:
    method, pattern = finding["route"].split(" ", 1)
    place, name, value = finding["parameter_in"], finding["parameter"], finding["input"]
    values = {key: each[0] for key, each in SEEDS.items()}
    values.update({name: value} if place == "path" else {})
    path = VARIABLE.sub(lambda found: quote(values.get(found[1] or "0", "1"), safe=""), pattern)
    query = f"?{urlencode({name: value})}" if place == "query" else ""
    headers = {"header": {name: value}, "cookie": {"Cookie": f"{name}={quote(value)}"}}
    body = value.encode() if place == "body" else None
    connection = http.client.HTTPConnection("127.0.0.1", PORT, timeout=10)
    connection.request(method, path + query, body, headers.get(place, {}))
    return connection.getresponse()


def holds(finding: dict[str, Any]) -> bool:
    """Whether the marker gets to where no input should."""
    response = send(finding)
    page = Scripts()
    if response.headers.get("Content-Type", "text/html").startswith("text/html"):
        page.feed(response.read().decode(errors="replace"))
    location = response.headers.get("Location", "") if response.status // 100 == 3 else ""
    effects = {"xss": page.found, "open-redirect": [urlsplit(location.replace("\\", "/")).netloc]}
    return any(marker_of(finding["input"]) in each for each in effects.get(finding["class"], []))


def await_server() -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        try:
            http.client.HTTPConnection("127.0.0.1", PORT).connect()
            return
        except ConnectionRefusedError:
            time.sleep(0.1)
    sys.exit(f"{PACKAGE} did not start.")


def replay(node: str) -> int:
    """Inside bubblewrap, which ends the server: print how many findings hold."""
    subprocess.Popen([node, SERVER], env={"MOCKBIN_PORT": str(PORT)}, stdout=subprocess.DEVNULL)
    await_server()
    print(sum(map(holds, json.load(sys.stdin))))
    return 0


def count_replayed(findings: list[dict[str, Any]]) -> int:
    """Replay with no network, and nothing in sight but the system and the application."""
    node, python = (Path(each).resolve() for each in (shutil.which("node") or "", sys.executable))
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--clearenv"]
    command += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    for path in map(str, ("/usr", "/lib", "/lib64", node, python.parent.parent, FOLDER, HERE)):
        command += ["--ro-bind-try", path, path]
    command += ["--chdir", str(FOLDER), str(python), "-B", str(HERE / Path(__file__).name)]
    command += ["--replay", str(node)]
    return int(subprocess.check_output(command, input=json.dumps(findings), text=True, timeout=120))


def main() -> int:
    if sys.argv[1:2] == ["--replay"]:
        # The application listens on every address, so it must have no network but its own.
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            sys.exit("--replay is only for use inside bubblewrap.")
        return replay(sys.argv[2])
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    install()
    started = time.perf_counter()
    report = examine(Path(sys.argv[1]).resolve())
    seconds = time.perf_counter() - started
    if not report.get("routes"):
        sys.exit(f"{PACKAGE} did not run: {report['detail']}")
    replayed = count_replayed(report["findings"])
    print(
        f"{PACKAGE}: {len(report['routes'])} routes, {report['executions']:,} requests in "
        f"{seconds:.0f} s; {replayed} of {len(report['findings'])} findings replayed"
    )
    return 0 if replayed == len(report["findings"]) else 1


if __name__ == "__main__":
    sys.exit(main())
