"""How the engine reaches a verdict, and that trouble never passes for clean."""

import pytest
from support import classes, run_targets, write_project

APP = """
    import base64, ctypes, json, os, re, shlex, signal, socket, time, urllib.parse

    CHANNEL = os.environ["NYX_PROBE_PATH"]
    calls, kept = [], []

    def say(text):
        os.system("echo " + text)

    def safely(text):
        os.system("echo " + shlex.quote(text))

    def first_call_only(text):
        calls.append(1)
        if len(calls) == 1:
            say(text)

    def on_the_next_call(text):
        kept.append(text)
        if len(kept) > 1:
            say(kept[-2])

    def after_warming_up(text):
        calls.append(1)
        (say if len(calls) > 3 else safely)(text)

    def keeps_every_input(text):
        kept.append(text)
        say(" ".join(kept))

    def wants_a_url(text):
        assert text.startswith("https://")
        say(text)

    def wants_base64(text):
        say(base64.b64decode(text, validate=True).decode())

    def wants_an_extension(text):
        assert text.endswith(".xlsx")
        say(text)

    def wants_a_file(text):
        open(text).close()
        say(text)

    def wants_a_directory(text):
        assert os.path.isdir(text)
        say(text)

    def wants_its_json(text):
        job = json.loads(text)
        assert job["kind"] == "report"
        os.system(f"echo {shlex.quote(job['title'])} '{job['owner']['name']}'")

    def wants_a_query(text):
        fields = dict(urllib.parse.parse_qsl(text))
        os.system(f"echo {shlex.quote(fields['title'])} {fields['owner']}")

    def wants_a_verb(text):
        verb, _, rest = text.partition(" ")
        if verb == "announce":
            say(rest)

    def recurses(text, depth=3):
        return recurses(text, depth - 1) if depth else say(text)

    def twice_on_a_line(text):
        os.system("echo " + text); os.popen("echo " + text).close()

    def encodes(text):
        say(base64.b64encode(text.encode()).decode())

    def number(text):
        say(str(int(text)))

    def hangs_after(text):
        say(text)
        time.sleep(60)

    def hangs_after_safely(text):
        safely(text)
        time.sleep(60)

    def hangs_on_one(text):
        if text.startswith("../") and text.endswith(".json"):
            time.sleep(60)

    def crashes_after(text):
        say(text)
        os.kill(os.getpid(), signal.SIGKILL)

    def crashes_on_some(text):
        if text.startswith("--"):
            os.kill(os.getpid(), signal.SIGKILL)

    def exits(text):
        os._exit(0)

    def closes_descriptors(text):
        for fd in range(3, 1024):
            ctypes.CDLL(None).close(fd)

    def stops_itself(text):
        os.kill(os.getpid(), signal.SIGSTOP)

    def truncates(text):
        eval(repr(text))
        os.truncate(CHANNEL, 0)

    def swaps_in_a_fifo(text):
        os.unlink(CHANNEL)
        os.mkfifo(CHANNEL)

    def floods(text):
        with open(CHANNEL, "a") as channel:
            channel.write('{"sink_callee":"open","args":[]}\\n' * 30000)

    def floods_first(text):
        floods(text)
        say(text)

    def needs_a_server(text):
        try:
            socket.create_connection(("127.0.0.1", 5999))
        except OSError:
            return
        say(text)

    def takes_nothing():
        pass
"""

SEEDS = {"wants_its_json": ['{"kind": "report", "title": "a", "owner": {"name": "b"}}']}
CONFIRMED = """first_call_only on_the_next_call after_warming_up keeps_every_input wants_a_url
    wants_base64 wants_an_extension wants_a_file wants_a_directory wants_its_json recurses
    wants_a_verb wants_a_query twice_on_a_line hangs_after crashes_after floods_first""".split()
INCONCLUSIVE = {
    "hangs_after_safely": "timeout",
    "hangs_on_one": "timeout",
    "stops_itself": "timeout",
    "crashes_on_some": "crashed",
    "exits": "crashed",
    "closes_descriptors": "crashed",
    "truncates": "records_lost",
    "swaps_in_a_fifo": "records_lost",
    "floods": "records_lost",
    "needs_a_server": "connection_refused",
    "takes_nothing": "no_parameters",
}
# Each input of the last two costs a new process.
ONE_CLASS = [*CONFIRMED, "exits", "closes_descriptors"]
CLEAN = ["encodes", "number"]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    targets = [
        {
            "name": name,
            "entry": f"app.py:{name}",
            "seeds": SEEDS.get(name, []),
            "timeout_ms": 700 if name.startswith(("hangs", "stops")) else 5000,
            **({"classes": ["command-injection"]} if name in ONE_CLASS else {}),
            **({"args": {"depth": 3}} if name == "recurses" else {}),
        }
        for name in [*CONFIRMED, *INCONCLUSIVE, *CLEAN]
    ]
    project = write_project(tmp_path_factory.mktemp("verdicts"), {"app.py": APP}, targets)
    return run_targets(project, "--jobs", "4", timeout=300)


@pytest.mark.parametrize("name", CONFIRMED)
def test_confirmed(found, name):
    assert classes(found[name]).count("command-injection") == 1


@pytest.mark.parametrize("name", INCONCLUSIVE)
def test_inconclusive(found, name):
    assert (found[name]["status"], found[name]["reason"]) == ("inconclusive", INCONCLUSIVE[name])
    assert found[name]["detail"] and found[name]["remedy"]


@pytest.mark.parametrize("name", CLEAN)
def test_a_sink_that_is_reached_safely_is_listed(found, name):
    assert found[name]["status"] == "not_confirmed"
    assert found[name]["sinks"] == [
        {"sink": "os.system", "observer": "probe", "file": "app.py", "line": 7}
    ]


def test_a_finding_says_what_it_needs(found):
    assert found["after_warming_up"]["findings"][0]["preceded_by"]
    planted = found["wants_a_directory"]["findings"][0]
    assert planted["planted"] == [planted["input"] + "/"]
    assert "records_lost" in " ".join(found["floods_first"]["limitations"])


def test_what_does_not_replay_is_no_finding(tmp_path):
    # No command is run, so it needs no sandbox, and a file tells the first process from the rest.
    source = f"""
        import pathlib, shlex
        started = pathlib.Path({str(tmp_path / "started")!r})
        first = not started.exists()
        started.touch()

        def f(text):
            __nyx_probe("shell", "echo " + (text if first else shlex.quote(text)))
    """
    project = write_project(tmp_path / "project", {"app.py": source})
    target = run_targets(project, "app.py:f", "--sandbox", "none")["app.py:f"]
    assert (target["reason"], target["findings"]) == ("not_reproduced", [])


def test_ids_survive_unrelated_edits(tmp_path):
    source = "import os\ndef f(x):\n    os.system('echo ' + x)\n    os.system('echo ' + x)\n"

    def findings(text):
        write_project(tmp_path, {"app.py": text})
        return [
            (f["id"], f["line"]) for f in run_targets(tmp_path, "app.py:f")["app.py:f"]["findings"]
        ]

    before, after = findings(source), findings("# new\nimport sys\n" + source)
    assert len({id_ for id_, _ in before}) == 2
    assert after == [(id_, line + 2) for id_, line in before]


def test_a_project_in_the_home_folder_does_not_expose_it(tmp_path, monkeypatch):
    source = """
        import os
        def f(text):
            raise ValueError(sorted(os.listdir(os.path.dirname(__file__))))
    """
    write_project(tmp_path, {"app.py": source, ".ssh/key": "k", "diary.txt": "d"})
    monkeypatch.setenv("HOME", str(tmp_path))
    target = run_targets(tmp_path, "app.py:f")["app.py:f"]
    assert "['app.py']" in target["detail"] and "your home" in target["limitations"][0]
