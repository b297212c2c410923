"""The listener: real clients reach it by any name and port, and get the manifest's replies."""

import json
import os
import subprocess
import sys
import textwrap

import pytest
from support import PROGRAM, classes, nyx, run_targets, write_project

FILES = {
    "calls.py": """
        import json, socket, urllib.request

        def fetch(url):
            if url.startswith("https://"):
                return urllib.request.urlopen(url).read()

        def fetch_path(name):
            urllib.request.urlopen("http://images.test:8080/" + urllib.parse.quote(name, safe=""))

        def by_hand(value):
            with socket.create_connection(("api.test", 80)) as peer:
                peer.sendall(f"GET / HTTP/1.1\\r\\nX-Tag: {value}\\r\\n\\r\\n".encode())

        def look_up(url):
            host = urllib.parse.urlsplit(url).hostname or "a.test"
            assert socket.gethostbyname(host).startswith("127.")

        def after_reply(value):
            request = urllib.request.Request("https://api.test/v1/jobs?page=2", data=b"x" * 300000)
            with urllib.request.urlopen(request) as reply:
                if reply.status == 201 and reply.headers["X-Plan"] == "free":
                    eval(json.load(reply)["prefix"] + value)

        def other_reply(value):
            with urllib.request.urlopen("https://api.test/v1/jobs") as reply:
                assert (reply.status, json.load(reply)) == (200, {})

        def after_message(value):
            with socket.create_connection(("feed.test", 9001)) as peer:
                lines = peer.makefile("rb")
                peer.sendall(b"GET / HTTP/1.1\\r\\nHost: feed.test\\r\\nUpgrade: websocket\\r\\n"
                             b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\\r\\n\\r\\n")
                head = b"".join(iter(lines.readline, b"\\r\\n"))
                assert b"s3pPLMBiTxaQ9kYGzzhZRbK+xOo=" in head
                assert lines.read(7) == b"\\x81\\x05hello"
                peer.sendall(b"\\x89\\x81\\1\\2\\3\\4" + bytes([ord("p") ^ 1]))
                assert lines.read(3) == b"\\x8a\\x01p"
            eval(value)

        def own_port(value):
            urllib.request.urlopen("http://images.test:8080/").read()
            with socket.create_server(("", 8080)) as server:
                with socket.create_connection(("myself.test", 8080)), server.accept()[0]:
                    eval(value)

        def full_backlog(value):
            with socket.create_server(("", 8081), backlog=0):
                with socket.create_connection(("myself.test", 8081)), socket.socket() as second:
                    second.connect_ex(("myself.test", 8081))
            eval(value)

        def no_database(value):
            socket.create_connection(("127.0.0.1", 8080))

        def no_named_database(value):
            socket.create_connection(("db.test", 5432))
    """,
    "get.js": """
        exports.get = async (value) => {
          const reply = await fetch("https://api.test/v1/mode");
          if ((await reply.text()) === "open") eval(value);
        };
    """,
    "get.php": """
        <?php
        function get($value) {
            if (file_get_contents("https://api.test/v1/mode") === "open") eval($value . ";");
        }
    """,
    "get.rb": """
        require "net/http"
        def get(value)
          eval(value) if Net::HTTP.get(URI("https://api.test/v1/mode")) == "open"
        end
    """,
    "Get.java": """
        import java.net.URI;
        import java.net.http.*;
        public class Get {
            static final HttpClient CLIENT = HttpClient.newHttpClient();
            public static void get(String url) throws Exception {
                if (url.startsWith("https://"))
                    CLIENT.send(HttpRequest.newBuilder(URI.create(url)).build(),
                                HttpResponse.BodyHandlers.discarding());
            }
        }
    """,
    "get.go": """
        package main

        import ("net/http"; "os"; "strings")

        func main() {
            if strings.HasPrefix(os.Args[1], "https://") {
                if _, err := http.Get(os.Args[1]); err != nil {
                    os.Exit(1)
                }
            }
        }
    """,
}

# One payload a class, since every execution here costs a TLS handshake.
ATTACKS = {
    "ssrf": "https://{marker}.test/",
    "header-injection": "x\r\n{marker}: 1",
    "code-injection": "{marker}(1)",
    "sql-injection": "'{marker}",
}
CORPUS = {
    f"corpus/{name}.json": json.dumps(
        {"class": name, "payloads": [{"id": "one", "attack": attack, "control": "1"}]}
    )
    for name, attack in ATTACKS.items()
}

REPLIES = [
    {"host": "api.test", "path": "/v1/mode", "body": "open"},
    {
        "host": "*.test",
        "method": "POST",
        "path": "/v1/jobs",
        "status": 201,
        "headers": {"X-Plan": "free"},
        "json": {"prefix": "2 + "},
    },
    {"host": "feed.test", "websocket": ["hello"]},
]


def entry(spec, only, name=None):
    name = name or spec.split(":")[1]
    return {"name": name, "entry": spec, "classes": [only], "replies": REPLIES, "timeout_ms": 20000}


def command(*argv):
    return {"name": argv[0], "command": [*argv, "{input}"], "classes": ["ssrf"]}


TARGETS = [
    entry("calls.py:fetch", "ssrf"),
    entry("calls.py:fetch_path", "ssrf"),
    entry("calls.py:by_hand", "header-injection"),
    entry("calls.py:look_up", "ssrf"),
    entry("calls.py:after_reply", "code-injection"),
    entry("calls.py:other_reply", "ssrf"),
    entry("calls.py:after_message", "code-injection"),
    entry("calls.py:own_port", "code-injection"),
    entry("calls.py:full_backlog", "code-injection"),
    entry("calls.py:no_database", "sql-injection"),
    entry("calls.py:no_named_database", "sql-injection"),
    entry("get.js:get", "code-injection", "node"),
    entry("get.php:get", "code-injection", "php"),
    entry("get.rb:get", "code-injection", "ruby"),
    entry("Get.java:get", "ssrf", "java"),
    command("./get"),
    command("curl", "-sS", "--proto", "=https", "--"),
    command("wget", "-q", "--tries=1", "-O-", "--"),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("listener"), FILES | CORPUS, TARGETS)
    build = "env CGO_ENABLED=0 go build -ldflags=-w -o get get.go"
    subprocess.run(build.split(), cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module", params=["namespaces", "landlock"])
def results(project, request):
    return run_targets(project, "--sandbox", request.param, "--corpus", "corpus", timeout=300)


def heard(target):
    return {sink["sink"] for sink in target["sinks"] if sink["observer"] == "listener"}


@pytest.mark.parametrize("name", ["./get", "curl", "wget"])
def test_a_program_with_no_shim_is_caught_over_https(results, name):
    (finding,) = results[name]["findings"]
    assert (finding["class"], finding["observer"]) == ("ssrf", "listener")
    assert finding["argument"].startswith("https://nyx")


@pytest.mark.parametrize(("name", "line"), [("fetch", 5), ("java", 7)])
def test_a_request_that_a_shim_saw_too_is_one_finding_with_its_line(results, name, line):
    (finding,) = results[name]["findings"]
    assert (finding["class"], finding["observer"], finding["line"]) == ("ssrf", "probe", line)
    assert "connection" in heard(results[name])
    assert "connection failed" not in str(results[name]["limitations"])


def test_a_request_is_judged_as_it_was_sent(results):
    assert classes(results["by_hand"]) == ["header-injection"]


@pytest.mark.parametrize(("name", "sink"), [("fetch_path", "connection"), ("look_up", "dns")])
def test_a_path_or_a_lookup_is_listed_and_is_no_finding(results, name, sink):
    assert results[name]["status"] == "not_confirmed"
    assert sink in heard(results[name])


@pytest.mark.parametrize("name", ["after_reply", "after_message", "node", "php", "ruby"])
def test_a_canned_reply_leads_on_to_the_next_sink(results, name):
    assert classes(results[name]) == ["code-injection"], results[name]
    assert "connection failed" not in str(results[name]["limitations"])


def test_a_request_that_no_reply_fits_gets_an_empty_object(results):
    assert results["other_reply"]["status"] == "not_confirmed"


def test_a_port_stays_free_for_the_target_and_names_lead_to_it(results):
    assert classes(results["own_port"]) == ["code-injection"], results["own_port"]


def test_a_server_that_takes_no_more_connections_does_not_stall_the_sandbox(results):
    assert classes(results["full_backlog"]) == ["code-injection"], results["full_backlog"]


@pytest.mark.parametrize("name", ["no_database", "no_named_database"])
def test_a_missing_server_still_refuses(results, name):
    assert results[name]["reason"] == "connection_refused"


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ({"replies": [{"body": "a", "json": 1}]}, "takes one of"),
        ({"replies": [{"headers": {"A": "b\r\nC: d"}}]}, "not a valid header"),
        ({"services": [{"command": ["true"]}]}, '"ready"'),
        ({"allow_hosts": ["https://api.test"]}, "no scheme or port"),
    ],
)
def test_a_faulty_setting_is_refused(tmp_path, setting, complaint):
    write_project(tmp_path, {}, [{"name": "x", "command": ["true"], **setting}])
    done = nyx("run", cwd=tmp_path)
    assert done.returncode == 2
    assert complaint in done.stderr


# Runs in a network namespace of its own. It holds port 8118, and once the target says that it is
# waiting, connects to the proxy as a stranger who knows the marker.
BESIDE_PROXY = """
    import fcntl, json, pathlib, socket, struct, subprocess, sys, time

    fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH14x", b"lo", 1))
    taken = socket.create_server(("127.0.0.1", 8118))
    run = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    note, answers = pathlib.Path("waiting"), []
    while run.poll() is None:
        if note.exists() and note.read_text():
            port, value = json.loads(note.read_text())
            with socket.create_connection(("127.0.0.1", port)) as peer:
                try:
                    peer.sendall(f"GET {value} HTTP/1.1\\r\\n\\r\\n".encode())
                    answers.append(peer.recv(100).decode())
                except ConnectionError:
                    answers.append("")
            note.unlink()
        time.sleep(0.002)
    out, err = run.communicate()
    print(json.dumps({"report": json.loads(out), "stderr": err, "answers": answers}))
"""

PROXIED = """
    import json, os, pathlib, socket, time, urllib.request

    PORT = int(os.environ["http_proxy"].rsplit(":", 1)[1])

    def secure(value):
        if urllib.request.urlopen("https://api.test/v1/mode").read() == b"open":
            eval(value)

    def mapped(value):
        with socket.create_connection(("::ffff:127.0.0.1", PORT)) as peer:
            peer.sendall(b"GET http://api.test/v1/mode HTTP/1.1\\r\\n\\r\\n")
            if peer.recv(999).endswith(b"open"):
                eval(value)

    def idle(value):
        note = pathlib.Path(os.environ["NOTE"])
        note.write_text(json.dumps([PORT, value]))
        while note.exists():
            time.sleep(0.002)
"""


def test_with_no_sandbox_it_is_a_proxy_for_the_target_alone(tmp_path):
    targets = [
        {**entry("proxied.py:secure", "code-injection"), "proxy_port": 8118},
        entry("proxied.py:mapped", "code-injection"),
        {**entry("proxied.py:idle", "ssrf"), "env": {"NOTE": str(tmp_path / "waiting")}},
    ]
    folder = write_project(tmp_path / "project", {"proxied.py": PROXIED, **CORPUS}, targets)
    isolate = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
    run = [PROGRAM, "run", "--sandbox", "none", "--format", "json", "--corpus", folder / "corpus"]
    script = [sys.executable, "-c", textwrap.dedent(BESIDE_PROXY)]
    argv = [*isolate, *script, *run, "--config", folder / "nyx-dyn.json"]
    seen = json.loads(subprocess.check_output(argv, cwd=tmp_path, timeout=120))
    results = {target["name"]: target for target in seen["report"]["targets"]}

    assert classes(results["secure"]) == classes(results["mapped"]) == ["code-injection"]
    assert seen["stderr"].count("Port 8118 is taken") == 1
    assert set(seen["answers"]) == {""}
    assert (results["idle"]["status"], heard(results["idle"])) == ("not_confirmed", set())
