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

        def after_restart(value):
            if count() == 1:
                os._exit(1)
            eval(value)
    """,
    "count.sh": """
        sleep 600 &
        python3 -c 'import clients; clients.count()'
    """,
}

COUNTER = {"command": ["python3", "built.py"], "env": {"PORT": "7000"}, "ready": {"port": 7000}}
WITH_COUNTER = {"build": ["cp", "counter.py", "built.py"], "services": [COUNTER]}


def failing(name, command, ready, **more):
    service = {"command": command, "ready": ready, **more}
    return {"name": name, "command": ["true"], "services": [service]}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("services")
    add_postgres(folder)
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
        failing("ends", "echo no data folder >&2; exit 1", {"port": 7000}),
        failing("slow", "echo warming up; sleep 600", {"command": ["false"]}, timeout_ms=500),
        failing("missing", ["no-such-server"], {"port": 7000}),
    ]
    return run_targets(write_project(folder, FILES, targets), "--sandbox", "namespaces")


def test_code_behind_a_real_database_is_tested(results):
    assert classes(results["find"]) == ["sql-injection"], results["find"]
    assert results["find_safely"]["status"] == "not_confirmed"
    assert not results["find_safely"]["limitations"]


def test_a_service_outlives_the_worker_and_is_fresh_for_a_replay(results):
    (finding,) = results["restart"]["findings"]
    assert len(finding["preceded_by"]) == 1


def test_a_service_outlives_each_commands_clean_up(results):
    assert results["commands"]["status"] == "not_confirmed"
    assert results["commands"]["executions"] > 1
    assert not results["commands"]["limitations"]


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


def test_landlock_says_that_it_runs_no_service(tmp_path):
    write_project(tmp_path, {}, [failing("x", ["sleep", "600"], {"port": 7000})])
    result = run_targets(tmp_path, "--sandbox", "landlock")["x"]
    assert result["reason"] == "service_failed"
    assert "only the namespaces sandbox" in result["detail"]
