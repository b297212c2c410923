"""What is found in a Python project. The worker only reads the files, so none of them runs."""

import json
import re

import pytest
from python_worker import started
from support import nyx, write_project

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


def ask(folder, files, **fields):
    write_project(folder, files)
    question = {"project": str(folder), "timeout_ms": 60000, "files": list(files), "modules": []}
    with started(folder) as worker:
        answer = worker.ask(type="discover", **{**question, **fields})
    assert answer["type"] == "discovered", answer
    return answer


def discover(folder, files, *args):
    """The targets of the manifest, each with its comment as `why`, and the whole text."""
    write_project(folder, files)
    done = nyx("init", "--print", "--no-trial", *args, cwd=folder)
    pairs = re.findall(r"(?ms)^  // ([^\n]*)\n  (\{.*?\}),$", done.stdout)
    targets = [{**json.loads(text), "why": why} for why, text in pairs]
    return {t.get("name") or t.get("entry") or t["app"]: t for t in targets}, done


def chosen(folder, files, file, line):
    """The targets that `verify` runs for an alert."""
    place = {"artifactLocation": {"uri": file}, "region": {"startLine": line}}
    result = {"ruleId": "B602", "message": {"text": ""}, "locations": [{"physicalLocation": place}]}
    rule = {"id": "B602", "properties": {"tags": ["CWE-78"]}}
    log = {"runs": [{"tool": {"driver": {"name": "x", "rules": [rule]}}, "results": [result]}]}
    write_project(folder, {**files, "scan.sarif": json.dumps({"version": "2.1.0", **log})})
    done = nyx("verify", "--trace", "scan.sarif", cwd=folder)
    return set(re.findall(r"[\w/]+\.py:[A-Za-z_][\w.]*", done.stderr))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return discover(tmp_path_factory.mktemp("library"), LIBRARY)


def test_public_functions_that_may_reach_a_sink_are_offered(library):
    store = ("Table.query", "Table.drop", "Table.find", "quick", "dispatch", "remote")
    assert set(library[0]) == {
        "src/kit/__init__.py:convert",
        *(f"src/kit/store.py:{name}" for name in store),
        "kit make --size",
    }
    assert library[0]["src/kit/store.py:dispatch"]["why"] == "reaches subprocess.run"
    assert library[0]["src/kit/store.py:remote"]["why"] == "calls somepackage.fetch"


def test_a_file_that_does_not_parse_costs_only_itself(library):
    [missed] = re.findall("NOT COVERED: (.*)", library[1].stdout)
    assert missed.startswith("src/kit/broken.py") and "does not parse" in missed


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
    assert len(discover(tmp_path, {"part0.py": source})[0]) == 6
    targets, done = discover(tmp_path, {f"part{n}.py": source for n in range(75)})
    assert {name.partition(":")[2] for name in targets} == {"f0", "f1", "f2", "f3"}
    assert len(targets) == 300 and done.stdout.count("NOT COVERED") == 75


def test_a_build_is_left_out_unless_it_differs_from_its_source(tmp_path):
    source = "def read(name):\n    return open('notes/' + name)\n"
    files = {"notes.py": source, "build/lib/notes.py": source, "other/notes.py": source}
    targets, _ = discover(tmp_path, {**files, "dist/notes.py": source.replace("notes", "old")})
    assert set(targets) == {"notes.py:read", "other/notes.py:read", "dist/notes.py:read"}


def test_handlers_are_left_to_their_application(tmp_path):
    targets, _ = discover(tmp_path, SITE)
    assert set(targets) == {"site/__init__.py:create_app", "api.py:app", "site/notes.py:read"}


def test_a_place_gets_its_function_and_the_nearest_public_callers(tmp_path):
    chain = "".join(f"def f{n + 1}(x):\n    f{n}(x)\n" for n in range(4))
    source = "import os\ndef _run(x):\n    os.system('echo ' + x)\ndef f0(x):\n    _run(x)\n"
    names = chosen(tmp_path, {"app.py": source + chain}, "app.py", 3)
    assert names == {"app.py:_run", "app.py:f0", "app.py:f1", "app.py:f2"}


def test_a_place_in_a_base_class_is_also_run_through_an_heir(tmp_path):
    source = """\
        import os
        class Shelf:
            def exists(self):
                return False
            def read(self, name):
                return self.exists() and os.system("echo " + name)
        class Stocked(Shelf):
            def exists(self):
                return True
    """
    names = chosen(tmp_path, {"shelves.py": source}, "shelves.py", 6)
    assert names == {"shelves.py:Shelf.read", "shelves.py:Stocked.read"}


def test_an_installed_package_is_found_by_either_name(tmp_path):
    answer = ask(tmp_path, {}, modules=["PyYAML", "absent"])
    offers = {o["name"]: o for each in answer["functions"] for o in each.get("offers", ())}
    assert (offers["yaml.load"]["module"], offers["yaml.load"]["call"]) == ("yaml", "lib.load")
    assert answer["notes"] == ["no package of Python source is installed as absent"]


def test_only_calls_that_will_give_a_record_are_sinks(tmp_path):
    source = """\
        import os, pathlib, subprocess as sp
        from flask import request
        HOME = "/srv"
        AT_LOAD = open(os.environ["CONF"])
        def work(name, db, fd, job):
            sp.run(["ls", name])  # sink
            sp.run(["ls", HOME], input=name)
            fixed = HOME + "/index"
            open(fixed)
            open(fd)
            os.path.exists(name)
            query = f"SELECT * FROM {name}"
            db.execute(query)  # sink
            db.execute("SELECT ?", [name])
            job.execute(f"step {name}")
            (pathlib.Path(HOME) / name).read_text()  # sink
            job.read_text(name)
            for each in name.split():
                os.remove(each)  # sink
            for tool in ("ls", "id"):
                os.system(tool)
        def handler():
            os.system("echo " + request.args["name"])  # sink
        def shadowed(name, open):
            return open(name)
    """
    found = ask(tmp_path, {"app.py": source})["functions"]
    lines = sorted(line for each in found for _, line, _ in each["sinks"])
    assert lines == [n for n, text in enumerate(source.splitlines(), 1) if "# sink" in text]


def test_a_known_target_costs_only_the_files_that_it_uses(tmp_path):
    files = {
        "app.py": "import near, far\nCONF = near.load()\ndef f(x):\n    near.run(x + CONF)\n",
        "near.py": "import far\ndef load(): pass\ndef run(x): pass\ndef other(): far.g()\n",
        "far.py": "def g(): pass\n",
    }
    found = ask(tmp_path, files, known=["app.py"])["functions"]
    named = {each["name"]: each for each in found}
    assert set(named) == {"", "CONF", "f", "load", "run"}
    assert {found[at]["name"] for at in named["f"]["calls"]} == {"CONF", "run"}
    assert named["CONF"]["calls"] == [] and not any("offers" in each for each in found)
