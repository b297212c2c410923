"""Arguments that the Python worker makes unaided. Each sample returns the input if it got there."""

import pytest
from python_worker import loaded
from support import write_project

WORD = "nyxbcdfgh"
HELPERS = """
    def address(settings):
        return f"{settings['host']}:{settings['port'] + 1}"

    def first(names):
        for name in names:
            return name.strip()
"""
SAMPLES = """
    import contextlib
    import os
    import sqlite3
    import typing
    import helpers

    def elsewhere(options):
        return helpers.address(options)

    def by_keyword(hosts):
        return helpers.first(names=hosts)

    def parts(size, args, rows, fields):
        width, height = size
        for number, row in enumerate(rows):
            return "{host}".format(**fields) + row["name"] + args[1]

    def guarded(name, level: int, url, kind, source):
        if not 3 <= level <= 9 or not url.startswith("https://"):
            raise ValueError(url)
        if kind.lower() not in ("png",):
            raise ValueError(kind)
        return name if os.path.isfile(source) else None

    class Job:
        def __init__(self, name):
            self.name = name
        def run(self, verbose=False):
            return self.name

    class Store:
        MODES = ("fast", "slow")
        is_open = False
        def connect(self):
            self.is_open = True
        def find(self, mode, name):
            if not self.is_open:
                raise RuntimeError("Not connected")
            return name if mode in self.MODES else None

    class Book:
        def __init__(self, path=None, memory=False):
            if bool(path) == memory:
                raise ValueError("Give a path or memory")
            self.db = sqlite3.connect(path or ":memory:")
            self.db.execute("CREATE TABLE pages (id INTEGER PRIMARY KEY, body TEXT NOT NULL)")
        def annotate(self, note):
            return self.db.execute("SELECT id FROM pages").fetchone() and note

    def any_table(conn: sqlite3.Connection, note):
        return conn.execute("SELECT name FROM sqlite_master").fetchone() and note

    def known_table(conn: sqlite3.Connection, table):
        return table if (table,) in conn.execute("SELECT name FROM sqlite_master") else None

    @contextlib.contextmanager
    def savepoint(conn: sqlite3.Connection, name):
        try:
            yield
        except Exception:
            if conn.in_transaction:
                conn.execute("ROLLBACK TO " + name)

    def no_options(name, options: typing.Optional[dict]):
        return name if options is None else None

    def no_steps(name, steps: list):
        return None if steps else name

    class Settings:
        def __init__(self):
            raise OSError("Not configured")

    def looks_up(name, settings: Settings):
        return name if "mode" not in settings and settings["level"] else None

    def allowed(name, settings: Settings):
        return name if name not in settings or settings[name] else None
"""
COMMANDS = """
    import click

    @click.group()
    @click.pass_context
    def tool(context):
        context.obj = "Hello "

    @tool.command()
    @click.argument("name")
    @click.argument("letter", type=click.File())
    @click.option("--title", callback=lambda _context, _param, value: value and value[:2])
    @click.option("--times", type=int, default=1)
    @click.option("--tag", multiple=True)
    @click.option("--preview", is_flag=True)
    @click.pass_obj
    def greet(greeting, name, letter, title, times, tag, preview):
        return greeting * times + f"{name if preview else ''} {letter.read()} {title} {tag}"
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {"samples.py": SAMPLES, "helpers.py": HELPERS, "commands.py": COMMANDS}
    return write_project(tmp_path_factory.mktemp("arguments"), files)


def gets_through(worker, param):
    assert param in worker.loaded["params"]
    variants = range(worker.loaded["variants"])
    return any(WORD in str(worker.run(WORD, param=param, variant=n)["written"]) for n in variants)


@pytest.mark.parametrize(
    ("function", "params"),
    [
        ("elsewhere", ["options"]),
        ("by_keyword", ["hosts"]),
        ("parts", ["args", "rows", "fields"]),
        ("guarded", ["name"]),
        ("Job.run", ["name"]),
        ("Store.find", ["name"]),
        ("Book.annotate", ["note"]),
        ("any_table", ["note"]),
        ("no_options", ["name"]),
        ("no_steps", ["name"]),
        ("looks_up", ["name"]),
    ],
)
def test_the_input_gets_through(project, function, params):
    with loaded(project, "samples.py", function, returns=True) as worker:
        assert [each for each in params if gets_through(worker, each)] == params


@pytest.mark.parametrize(("function", "param"), [("known_table", "table"), ("allowed", "name")])
def test_nothing_made_up_answers_a_check_of_the_input(project, function, param):
    with loaded(project, "samples.py", function, returns=True) as worker:
        assert not gets_through(worker, param)


def test_a_command_is_run_by_its_own_parser_under_its_group(project):
    with loaded(project, "commands.py", "greet", returns=True) as worker:
        passed = {each: gets_through(worker, each) for each in worker.loaded["params"]}
    assert passed == {"name": True, "letter": True, "title": False, "times": False, "tag": True}
    with loaded(project, "commands.py", "greet", returns=True, params=["preview"]) as worker:
        assert not gets_through(worker, "preview")


def test_a_context_manager_is_also_left_by_an_error(project):
    with loaded(project, "samples.py", "savepoint") as worker:
        assert gets_through(worker, "name")


def test_a_call_may_just_name_a_function(project):
    settings = {"module": "helpers", "call": "lib.address", "returns": True}
    with loaded(project, "", "", **settings) as worker:
        assert gets_through(worker, "settings")
