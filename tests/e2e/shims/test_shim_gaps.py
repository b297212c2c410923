"""What the Python and Node shims cannot observe, or drop at a limit, they report as a gap."""

import pytest
from python_worker import loaded
from shim_worker import WORD
from support import TOOLS, write_project
from test_node_records import worker

# By the subject of the gap: the body of a function of `text` and `mode`.
PYTHON = {
    "ctypes popen": "import ctypes; ctypes.CDLL(None).popen",
    "isolated interpreter": "import subprocess, sys; subprocess.run([sys.executable, '-I', text])",
    "jinja2.Environment.compile": "import jinja2; jinja2.Environment('<%', '%>').from_string(text)",
    "pymysql.cursors": "import pymysql.cursors",
    "driver": "import driver",
    "response size": "import flask; return flask.Response(' ' * 300_000 + text)",
    "": "import aiohttp, httpx, jinja2, ldap3, lxml.etree, mako.template, psycopg2, requests, yaml",
}
PYTHON_FILES = {
    "driver.py": "apilevel = paramstyle = connect = 1",
    "pymysql/__init__.py": "",
    "pymysql/cursors.py": "class Renamed: ...",
}
NODE = {
    "ejs.compile": "require('ejs').compile(text, { delimiter: '?' })",
    "mssql": "require('mssql')",
    "nunjucks": "require('nunjucks')",
    "response size": "new Response(' '.repeat(300000) + text)",
    "": "'better-sqlite3 express koa ldapjs lodash mysql2 pg pug xpath'.split(' ').map(require)",
}
NODE_FILES = {
    "node_modules/mssql/index.js": "",
    "node_modules/nunjucks/package.json": '{"name": "nunjucks", "main": "src/compiler.js"}',
    "node_modules/nunjucks/src/compiler.js": "exports.renamed = () => {};",
}


def subjects(started):
    done = started.run(param="text")
    assert "error" not in done, done
    gaps = started.loaded.get("gaps", []) + done.get("gaps", [])
    return " ".join(each["subject"] for each in gaps)


@pytest.mark.parametrize("subject", PYTHON)
def test_python(subject, tmp_path):
    write_project(tmp_path, {"a.py": f"def f(text, mode): {PYTHON[subject]}", **PYTHON_FILES})
    with loaded(tmp_path, "a.py", "f") as started:
        assert subjects(started) == subject


@pytest.mark.parametrize("subject", NODE)
def test_node(subject, tmp_path):
    (tmp_path / "node_modules").symlink_to(TOOLS / "node_modules")
    files = {"a.js": f"exports.f = (text) => {NODE[subject]};", **NODE_FILES}
    with worker(tmp_path, "f", write_project(tmp_path / "app", files) / "a.js") as started:
        assert subjects(started) == subject


def test_a_job_for_a_python_thread_that_polls_is_waited_for(tmp_path):
    source = """
        import os, threading, time
        jobs = []
        def poll():
            while time.sleep(0.05) is None:
                while jobs:
                    os.access(jobs.pop(), 0)
        threading.Thread(target=poll, daemon=True).start()
        def add(text):
            jobs.append(text)
    """
    with loaded(write_project(tmp_path, {"a.py": source}), "a.py", "add") as started:
        for _ in range(2):
            assert [each["args"][0]["value"] for each in started.run()["written"]] == [WORD]


@pytest.mark.parametrize("own", [False, True])
def test_own_code_alone_can_be_counted(own, tmp_path):
    (tmp_path / "node_modules").symlink_to(TOOLS / "node_modules")
    files = {
        "a.js": "require('xpath'); exports.f = (x) => x;",
        "a.py": "import mako.util\nf = lambda x: x",
    }
    write_project(tmp_path, files)
    with (
        worker(tmp_path, "f", tmp_path / "a.js", fuzz=True, own=own) as node,
        loaded(tmp_path, "a.py", "f", fuzz=True, own=own) as python,
    ):
        names = {name for each in (node, python) for name, _ in each.run()["regions"]}
    assert (names == {"a.js", "a.py", "(exceptions)"}) == own
