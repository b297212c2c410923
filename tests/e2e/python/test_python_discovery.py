"""What the Python worker offers for a project. It only reads the files, so none of them runs."""

import pytest
from python_worker import started
from support import write_project

LIBRARY = {
    "pyproject.toml": '[project.scripts]\nkit = "kit.cli:main"\n\n[tool.other]\nx = "a:b"\n',
    "src/kit/__init__.py": "from ._core import convert\nfrom .store import *\n",
    "src/kit/_core.py": """
        import subprocess as sp

        def _run(line):
            return sp.run(line, shell=True)

        def convert(spec, size="10x10"):
            '''Convert a picture.

            >>> convert("png:cat")
            '''
            return _run(f"convert {spec} {size}")

        def unexported(name):
            return _run("echo " + name)
    """,
    "src/kit/store.py": """
        import abc, functools, json
        import somepackage
        from . import _core

        class Base(abc.ABC):
            def find(self, name):
                return self.query(f"name = '{name}'")

            @abc.abstractmethod
            def query(self, where): ...

        class Table(Base):
            def __init__(self, db, title):
                self.db, self.title = db, title

            def query(self, where):
                return self.db.execute("SELECT 1 WHERE " + where)

            def drop(self):
                self.db.execute("DROP TABLE " + self.title)

            def label(self, prefix):
                return prefix + self.title

        ACTIONS = {"show": _core._run}
        quick = functools.partial(_core.convert, size="1x1")

        def dispatch(action, value):
            return ACTIONS[action]("show " + value)

        def remote(name):
            return somepackage.fetch(name)

        def pure(text, open=None):
            return json.loads(text), open

        def fixed():
            _core._run("date")
    """,
    "src/kit/cli.py": """
        import argparse
        from kit import convert

        def banner(title, open=None):
            return open(title.center(80))

        def main():
            parser = argparse.ArgumentParser()
            parser.add_argument("-v", action="store_true")
            commands = parser.add_subparsers()
            one = commands.add_parser("make")
            one.add_argument("kind", choices=["png", "gif"])
            one.add_argument("-s", "--size")
            convert(parser.parse_args().size)
    """,
    "src/kit/broken.py": "def (",
    "tests/test_kit.py": """
        import pytest

        @pytest.mark.parametrize("spec, ok", [("gif:dog?frame=2", True), ("gif:cow?frame=3", True)])
        def test_convert(spec, ok):
            assert kit.convert(spec)
    """,
}
SITE = {
    "site/__init__.py": """
        import flask
        from .views import pages

        def create_app(config=None):
            app = flask.Flask(__name__)
            app.register_blueprint(pages)
            return app
    """,
    "site/views.py": """
        from flask import Blueprint, g
        from .notes import read
        pages = Blueprint("pages", __name__)

        @pages.get("/<name>")
        def show(name):
            return read(name)

        def lookup(name):
            return g.db.execute(name)
    """,
    "site/notes.py": "def read(name):\n    return open('notes/' + name).read()\n",
    "api.py": """
        from fastapi import FastAPI
        inner = FastAPI()
        def build():
            outer = FastAPI()
            outer.mount("/v1", inner)
            return outer
        app = build()
    """,
}


def discover(folder, files, **fields):
    write_project(folder, files)
    sources = [name for name in files if name.endswith(".py")]
    with started(folder) as worker:
        answer = worker.ask(
            type="discover",
            project=str(folder),
            timeout_ms=60000,
            files=[name for name in sources if not name.startswith("tests/")],
            tests=[name for name in sources if name.startswith("tests/")],
            **fields,
        )
    assert answer["type"] == "discovered", answer
    named = {t.get("name") or t.get("entry") or t["app"]: t for t in answer["targets"]}
    return named, answer["notes"] + answer["missed"]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return discover(tmp_path_factory.mktemp("library"), LIBRARY)


def test_public_functions_that_may_reach_a_sink_are_offered(library):
    store = ("Table.query", "Table.drop", "Table.find", "quick", "dispatch", "remote", "pure")
    assert set(library[0]) == {
        "src/kit/__init__.py:convert",
        *(f"src/kit/store.py:{name}" for name in store),
        "kit make --size",
    }
    assert library[0]["src/kit/store.py:dispatch"]["about"]["why"] == "reaches subprocess.run"
    assert library[0]["src/kit/store.py:pure"]["about"]["why"] == "exported function"
    assert library[0]["src/kit/store.py:remote"]["about"]["why"] == "calls somepackage.fetch"


def test_a_file_that_does_not_parse_costs_only_itself(library):
    [missed] = library[1]
    assert (missed["cause"], missed["file"], missed["line"]) == ("unparsed", "src/kit/broken.py", 1)


def test_seeds_come_from_tests_docstrings_and_defaults(library):
    seeds = library[0]["src/kit/__init__.py:convert"]["seeds"]
    assert seeds == ["gif:dog?frame=2", "png:cat", "10x10"]


def test_a_script_gets_a_command_line_that_it_accepts(library):
    start = "import sys; sys.path.insert(0, 'src'); from kit.cli import main; sys.exit(main())"
    command = library[0]["kit make --size"]["command"]
    assert command == ["python3", "-c", start, "make", "png", "--size={input}"]


def test_a_large_library_offers_first_what_is_near_a_sink(tmp_path):
    chain = "".join(f"def f{n + 1}(x):\n    f{n}(x)\n" for n in range(5))
    source = "def f0(x):\n    open(x)\n" + chain
    assert len(discover(tmp_path, {"small.py": source})[0]) == 6
    targets, missed = discover(tmp_path, {f"part{n}.py": source for n in range(75)})
    assert {name.partition(":")[2] for name in targets} == {"f0", "f1", "f2", "f3"}
    assert len(targets) == 300 and [each["cause"] for each in missed] == ["bound"] * 150


def test_handlers_are_left_to_their_application(tmp_path):
    targets, _ = discover(tmp_path, SITE)
    assert set(targets) == {"site/__init__.py:create_app", "api.py:app", "site/notes.py:read"}


def test_a_place_gets_its_function_and_the_nearest_public_callers(tmp_path):
    targets, _ = discover(tmp_path, LIBRARY, places=[["src/kit/_core.py", 4]])
    assert targets["src/kit/_core.py:_run"]["about"]["private"] is True
    public = {name for name, target in targets.items() if not target["about"].get("private")}
    assert {"src/kit/__init__.py:convert", "src/kit/store.py:dispatch"} < public
    assert not any("Table" in name for name in targets)


def test_a_place_in_a_base_class_is_also_run_through_an_heir(tmp_path):
    source = """\
        class Shelf:
            def exists(self):
                return False
            def read(self, name):
                return self.exists() and open("shelf/" + name)
        class Stocked(Shelf):
            def exists(self):
                return True
    """
    targets, _ = discover(tmp_path, {"shelves.py": source}, places=[["shelves.py", 5]])
    assert set(targets) == {"shelves.py:Shelf.read", "shelves.py:Stocked.read"}


def test_a_place_under_a_route_gets_its_application(tmp_path):
    targets, _ = discover(tmp_path, SITE, places=[["site/views.py", 7], ["site/notes.py", 2]])
    assert {name: target["about"]["places"] for name, target in targets.items()} == {
        "site/__init__.py:create_app": [0, 1],
        "site/notes.py:read": [1],
    }


def test_an_installed_package_is_found_by_either_name(tmp_path):
    targets, notes = discover(tmp_path, {}, modules=["PyYAML", "absent"])
    assert (targets["yaml.load"]["module"], targets["yaml.load"]["call"]) == ("yaml", "lib.load")
    assert notes == ["no package of Python source is installed as absent"]
