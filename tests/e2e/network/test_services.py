"""Services: servers that run beside a target in its sandbox, a real PostgreSQL among them."""

from pathlib import Path

import pytest
from databases import add_postgres
from support import TOOLS, classes, run_targets, write_project

FILES = {
    "shop.py": """
        import psycopg2

        def cursor():
            return psycopg2.connect(host="db.test", user="tester", dbname="postgres").cursor()

        def find(name):
            rows = cursor()
            rows.execute("SELECT count(*) FROM items")
            if rows.fetchone() == (1,):
                rows.execute(f"SELECT id FROM items WHERE name = '{name}'")

        def find_safely(name):
            cursor().execute("SELECT id FROM items WHERE name = %s", (name,))
    """,
    "counter.py": """
        import os, socket

        if os.fork():
            os._exit(0)
        os.setsid()
        server = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
        count = 0
        while True:
            with server.accept()[0] as peer:
                if peer.recv(1):
                    count += 1
                    peer.sendall(b"%d" % count)
    """,
    "clients.py": """
        import os, socket

        def count():
            with socket.create_connection(("127.0.0.1", 7000)) as peer:
                peer.sendall(b"+")
                return int(peer.recv(20))

        def by_path(value):
            socket.socket(socket.AF_UNIX).connect("/tmp/nyx-dyn-test/socket")
            eval(value)

        def after_restart(value):
            if count() == 1:
                os._exit(1)
            eval(value)
    """,
    "local.py": """
        import os, socket

        server = socket.create_server(os.environ["SOCKET"], family=socket.AF_UNIX)
        while True:
            server.accept()
    """,
    "count.sh": """
        sleep 600 &
        python3 -c 'import clients; clients.count()'
    """,
}

COUNTER = {"command": ["python3", "built.py"], "env": {"PORT": "7000"}, "ready": {"port": 7000}}
WITH_COUNTER = {"build": ["cp", "counter.py", "built.py"], "services": [COUNTER]}
IN_TMP = {
    "services": [
        {
            "command": "mkdir /tmp/nyx-dyn-test && exec python3 local.py",
            "env": {"SOCKET": "/tmp/nyx-dyn-test/socket"},
            "ready": {"command": ["test", "-S", "/tmp/nyx-dyn-test/socket"]},
        }
    ]
}


def failing(name, command, ready, **more):
    service = {"command": command, "ready": ready, **more}
    return {"name": name, "command": ["true"], "services": [service]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("services")
    add_postgres(path)
    return path


@pytest.fixture(scope="module", params=["namespaces", "landlock"])
def results(folder, request):
    check = [str(max(Path("/usr/lib/postgresql").glob("*/bin/pg_isready"))), "-h", "127.0.0.1"]
    database = {
        "classes": ["sql-injection"],
        "runtime": str(TOOLS / "venv" / "bin" / "python"),
        "services": [{"command": ["sh", "postgres.sh"], "ready": {"command": check}}],
    }
    targets = [
        {"name": "find", "entry": "shop.py:find", **database},
        {"name": "find_safely", "entry": "shop.py:find_safely", **database},
        {
            "name": "restart",
            "entry": "clients.py:after_restart",
            "classes": ["code-injection"],
            **WITH_COUNTER,
        },
        {"name": "commands", "command": ["sh", "count.sh"], "classes": ["xxe"], **WITH_COUNTER},
        {"name": "tmp", "entry": "clients.py:by_path", "classes": ["code-injection"], **IN_TMP},
        failing("ends", "echo no data folder >&2; exit 1", {"port": 7000}),
        failing("slow", "echo warming up; sleep 600", {"command": ["false"]}, timeout_ms=500),
        failing("missing", ["no-such-server"], {"port": 7000}),
    ]
    return run_targets(write_project(folder, FILES, targets), "--sandbox", request.param)


def own_limitations(result):
    return [text for text in result["limitations"] if "landlock sandbox" not in text]


def test_code_behind_a_real_database_is_tested(results):
    assert classes(results["find"]) == ["sql-injection"], results["find"]
    assert results["find_safely"]["status"] == "not_confirmed"
    assert not own_limitations(results["find_safely"])


def test_a_service_has_a_tmp_of_its_own(results):
    assert classes(results["tmp"]) == ["code-injection"], results["tmp"]
    assert not Path("/tmp/nyx-dyn-test").exists()


def test_a_service_outlives_the_worker_and_is_fresh_for_a_replay(results):
    (finding,) = results["restart"]["findings"]
    assert len(finding["preceded_by"]) == 1


def test_a_service_outlives_each_commands_clean_up(results):
    assert results["commands"]["status"] == "not_confirmed"
    assert results["commands"]["executions"] > 1
    assert not own_limitations(results["commands"])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("ends", ["ended before it was ready", "no data folder"]),
        ("slow", ["not ready after 500 ms", "warming up"]),
        ("missing", ["cannot run no-such-server"]),
    ],
)
def test_a_service_that_does_not_get_ready_is_inconclusive(results, name, words):
    assert (results[name]["status"], results[name]["reason"]) == ("inconclusive", "service_failed")
    assert all(word in results[name]["detail"] for word in words), results[name]["detail"]


def test_no_service_is_started_on_the_hosts_network(tmp_path):
    write_project(tmp_path, {}, [failing("x", ["sleep", "600"], {"port": 7000})])
    result = run_targets(tmp_path, "--sandbox", "none")["x"]
    assert result["reason"] == "service_failed"
    assert "no private network" in result["detail"]
