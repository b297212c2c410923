"""The SQL hooks against the real drivers and real servers."""

import sys

import pytest
from databases import MARIADB, POSTGRES, add_mariadb, add_postgres
from support import classes, run_targets, write_project

# Each `bound` checks the server's answer, so it would raise on every input if a hook broke it.
FILES = {
    "with_psycopg.py": f"""
        import subprocess, psycopg
        from psycopg import sql
        subprocess.run(["sh", "postgres.sh"], check=True)
        URL = "postgresql://{POSTGRES["user"]}@{POSTGRES["host"]}/{POSTGRES["database"]}"
        db = psycopg.connect(URL, autocommit=True)

        def pasted(text):
            query = sql.SQL("SELECT id FROM items WHERE name = '" + text + "'")
            db.execute(query)

        async def awaited(text):
            async with await psycopg.AsyncConnection.connect(URL) as other:
                await other.execute(f"SELECT '{{text}}'")

        def bound(text):
            assert type(db) is psycopg.Connection
            assert db.execute("SELECT %s", [text]).fetchone() == (text,)
            assert psycopg.ClientCursor(db).execute("SELECT %s", [text]).fetchone() == (text,)
            assert list(db.cursor().stream(sql.SQL("SELECT {{}}").format(text))) == [(text,)]
    """,
    "with_psycopg2.py": f"""
        import subprocess, psycopg2.extras
        from psycopg2 import extensions, sql
        subprocess.run(["sh", "postgres.sh"], check=True)
        db = psycopg2.connect(**{POSTGRES})
        db.autocommit = True

        def pasted(text):
            cursor = db.cursor(cursor_factory=psycopg2.extras.DictCursor)
            cursor.execute(f"SELECT id FROM items WHERE name = '{{text}}'")

        def as_is(text):
            db.cursor().execute("SELECT id FROM items ORDER BY %s", [extensions.AsIs(text)])

        def bound(text):
            cursor = db.cursor()
            assert type(cursor) is extensions.cursor
            cursor.execute(query="SELECT %s", vars=[text])
            assert cursor.fetchone() == (text,)
            cursor.execute(sql.SQL("SELECT {{}}").format(sql.Literal(text)))
            psycopg2.extras.execute_values(cursor, "INSERT INTO items VALUES %s", [(2, text)])
    """,
    "with_pymysql.py": f"""
        import subprocess, pymysql
        subprocess.run(["sh", "mariadb.sh"], check=True)
        db = pymysql.connect(**{MARIADB})

        def pasted(text):
            # Doubling quotes is not enough where a backslash escapes.
            db.cursor().execute("SELECT id FROM items WHERE name = '%s'" % text.replace("'", "''"))

        def bound(text):
            cursor = db.cursor()
            cursor.execute("SELECT %s", [text])
            assert cursor.fetchone() == (text,)
            cursor.executemany("INSERT INTO items VALUES (%s, %s)", [(2, text), (3, text)])
    """,
}
FLAWED = {
    "with_psycopg.py:pasted": "psycopg.Connection.execute",
    "with_psycopg.py:awaited": "psycopg.AsyncConnection.execute",
    "with_psycopg2.py:pasted": "psycopg2.cursor.execute",
    "with_psycopg2.py:as_is": "psycopg2.cursor.execute",
    "with_pymysql.py:pasted": "pymysql.Cursor.execute",
}
# The sinks show that the function got as far as its last line.
SAFE = {
    "with_psycopg.py:bound": "psycopg.Cursor.stream",
    "with_psycopg2.py:bound": "psycopg2.cursor.execute",
    "with_pymysql.py:bound": "pymysql.Cursor.executemany",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    targets = [
        {"name": entry, "entry": entry, "runtime": sys.executable} for entry in FLAWED | SAFE
    ]
    project = write_project(tmp_path_factory.mktemp("drivers"), FILES, targets)
    add_postgres(project)
    add_mariadb(project)
    return run_targets(project, "--sandbox", "namespaces", timeout=600)


@pytest.mark.parametrize("entry", FLAWED)
def test_pasted_value_is_found_once(results, entry):
    assert classes(results[entry]) == ["sql-injection"], results[entry]
    assert [sink["sink"] for sink in results[entry]["sinks"]] == [FLAWED[entry]]


@pytest.mark.parametrize("entry", SAFE)
def test_bound_value_is_no_finding(results, entry):
    target = results[entry]
    assert target["status"] == "not_confirmed", target
    last = max(target["sinks"], key=lambda sink: sink["line"])
    source = FILES[entry.partition(":")[0]].strip().split("\n")
    assert (last["sink"], last["line"]) == (SAFE[entry], len(source))
