"""What --tls-trace sees of real TLS clients, and what it must never see."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import PROGRAM, classes, nyx

SOURCES = Path(__file__).parent.parent / "targets" / "tls"
SET_UP = [
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=peer.test"
    " -keyout peer.pem -out peer.pem",
    "cc -w -o openssl-client openssl-client.c -lssl -lcrypto",
    "cc -w -o gnutls-client gnutls-client.c -lgnutls",
]
CLIENTS = ["python", "node", "php", "ruby", "curl", "wget", "libssl", "corked", "http2"]
SHAPES = ["split", "chunked", "packed", "large", "one_write", "not_http", "crowd", "flood"]
CALL = re.compile(r"^(\S+) \[(\S+)\] (?:\S+:\d+: )?(tls\.\w+)\(.*((?:\n    .*)*)", re.MULTILINE)

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root may attach probes")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = shutil.copytree(SOURCES, tmp_path_factory.mktemp("tls") / "project")
    for command in SET_UP:
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    targets = [{"name": name} for name in [*CLIENTS, *SHAPES, "wait"]] + [
        {"name": "header", "classes": ["header-injection"]},
        {"name": "header_safe", "classes": ["header-injection"]},
        {"name": "host", "classes": ["ssrf"]},
    ]
    for target in targets:
        target.update(entry=f"talk.py:{target['name']}", timeout_ms=60_000)
    (folder / "nyx-dyn.json").write_text(json.dumps({"targets": targets}))
    payload = {"id": "only", "attack": "crowd-{marker}", "control": "calm-{marker}"}
    (folder / "one.json").write_text(json.dumps({"class": "xss", "payloads": [payload]}))
    return folder


class Traced:
    def __init__(self, project, *args):
        done = nyx("run", "--tls-trace", "--trace", "--format", "json", *args, cwd=project)
        assert done.returncode in (0, 1, 3), done.stderr
        self.trace = done.stderr
        self.targets = {target["name"]: target for target in json.loads(done.stdout)["targets"]}

    def exchanges(self, name, callee="tls.request"):
        """Those of the attack, as --trace shows them."""
        calls = CALL.findall(self.trace)
        return [
            text
            for who, _, what, text in calls
            if (who, what) == (name, callee) and "crowd-nyx" in text
        ]

    def hosts(self, name):
        sinks = self.targets[name]["sinks"]
        return {sink.get("host") for sink in sinks if sink["observer"] == "tls"}


@pytest.fixture(scope="module")
def traced(project):
    return Traced(project, "--corpus", "one.json", *CLIENTS, *SHAPES)


@needs_root
@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_is_seen_once_with_its_host_and_its_answer(traced, client):
    assert traced.targets[client]["status"] == "not_confirmed"
    assert traced.hosts(client) == {"localhost"}
    (exchange,) = traced.exchanges(client)
    assert re.search(
        r"(GET|POST) /crowd-nyx\w+ HTTP/(?s:.*) 200(?s:.*)answer to /crowd-nyx", exchange
    )
    assert ("HTTP/2" in exchange) == (client == "http2")
    assert not traced.exchanges(client, "tls.write")


@needs_root
@pytest.mark.parametrize(
    ("shape", "shown"),
    [
        ("split", "answer to /"),
        ("chunked", "data: event 199"),
        ("packed", "answer to /packed"),
        ("large", "ééécrowd-nyx"),
        ("one_write", "200 OK"),
    ],
)
def test_writes_are_put_together(traced, shape, shown):
    (exchange,) = traced.exchanges(shape)
    assert shown in exchange
    assert "\\xc3" not in exchange and "\\xa9" not in exchange
    assert traced.targets[shape]["status"] == "not_confirmed"


@needs_root
def test_plaintext_that_is_not_http_is_listed(traced):
    (exchange,) = traced.exchanges("not_http", "tls.write")
    assert "HELLO from crowd-nyx" in exchange
    assert traced.hosts("not_http") == {"peer.test"}


@needs_root
def test_each_of_a_thousand_short_processes_is_seen_once(traced):
    assert len(traced.exchanges("crowd")) == 1000


@needs_root
def test_a_drop_makes_the_target_inconclusive(traced):
    flood = traced.targets["flood"]
    assert (flood["status"], flood["reason"]) == ("inconclusive", "records_lost")


@needs_root
def test_the_oracles_judge_the_plaintext(project):
    run = Traced(project, "header", "header_safe", "host")
    assert classes(run.targets["header"]) == ["header-injection"]
    assert re.search(r"X-Name: (?s:.*)200 OK", run.targets["header"]["findings"][0]["exchange"])
    assert run.targets["header_safe"]["status"] == "not_confirmed"
    assert run.hosts("header_safe") == {"peer.test"}
    assert classes(run.targets["host"]) == ["ssrf"]


@needs_root
def test_a_bystander_is_never_seen(project):
    with subprocess.Popen(
        [sys.executable, "-B", "bystander.py"],
        cwd=project,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as bystander:
        run = Traced(project, "--corpus", "one.json", "wait")
        maps = Path(f"/proc/{bystander.pid}/maps").read_text().splitlines()
        rounds = int(bystander.communicate()[0])
    assert rounds > 0
    assert "bystander" not in run.trace + json.dumps(run.targets)
    (exchange,) = run.exchanges("wait")
    (shared,) = {line.split()[4] for line in maps if "libssl" in line}
    assert re.search(r"inode (\d+)\.", exchange)[1] != shared


def links_of(pid):
    """The ids of the eBPF links that a process holds."""
    found = set()
    for info in Path(f"/proc/{pid}/fdinfo").iterdir():
        with contextlib.suppress(OSError):
            found.update(map(int, re.findall(r"link_id:\s*(\d+)", info.read_text())))
    return found


def live_links():
    listed = subprocess.run(["bpftool", "-j", "link"], check=True, capture_output=True).stdout
    return {link["id"] for link in json.loads(listed)}


@needs_root
def test_probes_are_attached_once_and_a_killed_run_leaves_none(project, tmp_path):
    command = [PROGRAM, "run", "--tls-trace", "--trace", "--jobs", "1", "wait", "python"]
    with subprocess.Popen(
        command,
        cwd=project,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as run:
        calls = (line for line in run.stderr if "tls.request(" in line)
        next(calls)
        links = links_of(run.pid)
        next(calls), next(calls)
        assert links and links == links_of(run.pid) and links <= live_links()
        run.kill()
    deadline = time.monotonic() + 10
    while links & live_links():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@needs_root
def test_tls_of_another_kind_is_named_once(project):
    go = shutil.which("go")  # itself a Go program
    commands = {"go": [go, "version"], "go-again": [go, "version"], "java": ["java", "-version"]}
    targets = [{"name": name, "command": command} for name, command in commands.items()]
    (project / "others.json").write_text(json.dumps({"targets": targets}))
    run = Traced(project, "--config", "others.json", "--corpus", "one.json")
    for name, kind in [("go", "Go's own TLS"), ("java", "Java's own TLS")]:
        assert run.trace.count(kind) == 1
        assert sum(kind in line for line in run.targets[name]["limitations"]) == 1


@needs_root
def test_a_missing_privilege_is_named(project):
    drop = ["setpriv", "--bounding-set", "-sys_admin,-bpf,-perfmon"]
    command = [*drop, PROGRAM, "run", "--tls-trace", "--corpus", "one.json", "python"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert done.stdout.count("--tls-trace is off: loading eBPF needs root") == 1
    assert "1 target" in done.stdout


def test_a_run_goes_on_where_nothing_can_attach(project):
    (project / "plain.py").write_text("def read(name):\n    open('pages/' + name).close()\n")
    args = ["run", "--tls-trace", "--sandbox", "landlock", "--format", "json", "plain.py:read"]
    done = nyx(*args, cwd=project)
    (target,) = json.loads(done.stdout)["targets"]
    assert classes(target) == ["path-traversal"]
    [gap] = json.loads(done.stdout)["gaps"]
    assert gap["kind"] == "unobserved" and gap["reason"].startswith("--tls-trace is off: ")
