"""The Python worker in a campaign: counters, comparisons and held processes."""

import pytest
from python_worker import loaded
from support import write_project

BRANCHES = """
    import helper

    def sort(text):
        "Doc."
        if text == "late":
            import late
            return late.work()
        if text.startswith("a") and text.endswith("z"):
            return 1
        for letter in text:
            helper.note(letter)
        if text.startswith("key"):
            {"keya": {"b": {}}, "keyb": {}}[text]["b"]["c"]
        return [each for each in text if each == "q"] if len(text) < 3 else None
"""
TESTS = """
    import re
    COLOURS = {"red": 1, "green": 2}

    class Loud(str):
        def __getitem__(self, key):
            raise SystemExit("watched")
        __str__ = __len__ = __iter__ = __getitem__

    def check(text):
        "magic" == text, text in ("one", "two"), 10 <= len(text) < 20
        text.startswith(("GET ", "PUT ")), text.endswith(b"!".decode()), "--" in text
        text.split(";"), {}.get("user"), COLOURS.get(text), Loud("x") == "y"
        re.match(r"\\d+", text), re.compile("a|b").search(text), text.encode() == b"raw"
        for at in range(5000):
            at == 77777
"""
PROCESSES = """
    import asyncio, os, subprocess

    def start(text):
        assert subprocess.check_output(["echo", "real"]) == b"real\\n"
        assert os.system("touch made") == 0
        done = subprocess.run(["touch", "made"], input=b"x", capture_output=True, check=True)
        assert (done.stdout, done.stderr) == (b"", b"")
        with os.popen("touch made", "w") as pipe:
            pipe.write("text")
        assert os.spawnlp(os.P_WAIT, "touch", "touch", "made") == 0
        for refused in (
            lambda: os.execvp("touch", ["touch", "made"]),
            lambda: os.posix_spawnp("touch", ["touch", "made"], {}),
            lambda: asyncio.run(asyncio.create_subprocess_exec("touch", "made")),
        ):
            try:
                refused()
            except PermissionError:
                continue
            raise AssertionError("started")
        return str(len(os.listdir("/proc/self/fd")))

    def raw(text):
        os.system(b"true \\xff")
"""
UNCHANGED = """
    from __future__ import annotations
    import enum, sys

    class Colour(enum.Enum):
        RED = 1 if sys else 2

    class Counted:
        asked = 0
        def __bool__(self):
            Counted.asked += 1
            return False
        def __eq__(self, other):
            return "as it is"
        def __secret(self):
            return locals()
        def tell(self):
            return self.__secret()

    def documented():
        "Only a docstring."

    def check(text: str):
        def inner(a: text == 1 or text["k"]): yield (yield a) == 2
        assert inner.__annotations__ == {"a": "text == 1 or text['k']"}
        assert documented.__doc__ == "Only a docstring." and list(Counted().tell()) == ["self"]
        Counted.asked = 0
        assert type(text and Counted()) is Counted and Counted.asked == 0
        assert (Counted() == 1) == "as it is" and not 2 < 1 < 1 / 0
        assert [last := each for each in text if each in "ab"] == ["a", "b"] and last == "b"
        return str(sys._getframe().f_lineno)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {
        "branches.py": BRANCHES,
        "helper.py": "def note(letter):\n    return letter\n",
        "late.py": "def work():\n    return 1\n",
        "checks.py": TESTS,
        "starts.py": PROCESSES,
        "unchanged.py": UNCHANGED,
    }
    return write_project(tmp_path_factory.mktemp("campaign"), files)


def values(done):
    return [record["args"][0]["value"] for record in done["written"]]


def test_each_path_has_counters_of_its_own(project):
    with loaded(project, "branches.py", "sort", fuzz=True) as worker:
        first = worker.run("b")
        sizes = dict(first["regions"])
        assert {"branches.py", "helper.py"} < set(sizes)
        assert len(first["counters"]) == sum(sizes.values())
        texts = ["b", "a", "az", "q", "bb", "bbb", "keya", "keyb", "keyc"]
        seen = [worker.run(text) for text in texts]
        assert len({done["counters"] for done in seen}) == len(texts)
        assert seen[0]["counters"] == first["counters"]
        assert not any("regions" in done or "compares" in done for done in seen)
        assert [worker.run(text, learn=True)["counters"] for text in texts] == [
            done["counters"] for done in seen
        ]
        assert max(worker.run("b" * 256)["counters"]) == 255
        late = worker.run("late")
        assert late["regions"] == [["late.py", 1]]
        assert late["counters"][len(first["counters"]) :] == b"\1"


def test_without_a_campaign_nothing_is_counted(project):
    with loaded(project, "branches.py", "sort") as worker:
        assert worker.run("b") == {"type": "done", "records": 0, "counters": b"", "written": []}


def test_comparisons_are_learnt(project):
    with loaded(project, "checks.py", "check", fuzz=True) as worker:
        done = worker.run("hi", learn=True)
    assert "error" not in done
    wanted = {
        "equal": ["magic", "one", "two", "red", "green", "raw"],
        "prefix": ["GET ", "PUT "],
        "suffix": ["!"],
        "part": ["--"],
        "split": [";"],
        "pattern": [r"\d+", "a|b"],
    }
    expected = [[test, "hi", want] for test, wants in wanted.items() for want in wants]
    expected += [["number", "2", "10"], ["key", "", "user"], ["equal", "x", "y"]]
    assert [each for each in expected if each not in done["compares"]] == []
    assert ["number", "4999", "77777"] in done["compares"] and len(done["compares"]) <= 512


def test_counted_code_behaves_as_before(project):
    with loaded(project, "unchanged.py", "check", fuzz=True, returns=True) as worker:
        for learn in (False, True):
            done = worker.run("abc", learn=learn)
            assert (done.get("error"), values(done)) == (None, ["30"])


def test_processes_past_the_limit_are_held(project):
    with loaded(project, "starts.py", "start", fuzz=True, returns=True) as worker:
        first, again = worker.run("x", starts=1), worker.run("x", starts=1)
    assert "error" not in first
    held = [
        (record["sink_callee"], record.get("held", False))
        for record in first["written"]
        if record.get("kind") in ("shell", "argv")
    ]
    assert held[0] == ("subprocess.check_output", False)
    assert held[1:] == [
        (name, True)
        for name in (
            *("os.system", "subprocess.run", "os.popen", "os.spawnlp", "os.execvp"),
            *("os.posix_spawnp", "asyncio.create_subprocess_exec"),
        )
    ]
    assert not (project / "made").exists()
    assert values(first)[-1] == values(again)[-1], "descriptors leak"


def test_a_command_is_recorded_as_the_system_gets_it(project):
    with loaded(project, "starts.py", "raw") as worker:
        assert values(worker.run("x")) == [list(b"true \xff")]
