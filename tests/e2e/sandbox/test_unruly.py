"""A target that misbehaves costs only its own verdict, and never gets a clean one by it."""

import json

import pytest
from support import classes, run_targets, write_project

APP = """
    import contextlib, ctypes, os, signal, sqlite3

    CHANNEL = os.environ["NYX_PROBE_PATH"]
    libc = ctypes.CDLL(None)

    def append(data):
        with open(CHANNEL, "ab") as channel:
            channel.write(data)

    def prints_for_ever():
        while True:
            os.write(1, b"x" * 65536)

    ACTS = {
        "prints": lambda: (os.write(1, b"x" * (1 << 20)), os.write(2, b"\\x1b\\0\\xff" * 9999)),
        "prints_for_ever": prints_for_ever,
        "leaves_a_line_open": lambda: append(b'{"sink_callee":"unfinished'),
        "writes_a_huge_line": lambda: append(b"x" * (9 << 20)),
        "floods": lambda: append(b'{"sink_callee":"open","args":[]}\\n' * 21000),
        "truncates": lambda: os.truncate(CHANNEL, 0),
        "swaps_a_fifo": lambda: (os.unlink(CHANNEL), os.mkfifo(CHANNEL)),
        "swaps_a_link": lambda: (os.unlink(CHANNEL), os.symlink("/dev/zero", CHANNEL)),
        "crashes": lambda: ctypes.string_at(0),
        "exits": lambda: os._exit(0),
        "closes_descriptors": lambda: [libc.close(fd) for fd in range(1024)],
        "stops_itself": lambda: os.kill(os.getpid(), signal.SIGSTOP),
    }

    def query(text):
        with contextlib.suppress(sqlite3.Error):
            sqlite3.connect(":memory:").execute(f"select '{text}'")

    def before(text, act):
        if "'" in text:
            ACTS[act]()
        query(text)

    def after(text, act):
        query(text)
        if "'" in text:
            ACTS[act]()
"""

# A harness has no worker that could say how many records it wrote.
HARNESS = """
    case $NYX_PAYLOAD in *"'"*) eval "$1" ;; esac
    printf '{"sink_callee":"sqlite3.Cursor.execute","args":[{"kind":"String","value":"%s"}]}\\n' \\
        "select '$NYX_PAYLOAD'" >>"$NYX_PROBE_PATH"
"""
SCRIPTS = {
    "sh-prints": "head -c 1000000 /dev/zero",
    "sh-closes": "exec <&- >&- 2>&-",
    "sh-crashes": "kill -KILL $$",
    "sh-stops": "kill -STOP $$",
    "sh-fifo": 'rm "$NYX_PROBE_PATH"; mkfifo "$NYX_PROBE_PATH"',
    "sh-link": 'ln -sf /dev/null "$NYX_PROBE_PATH"',
    "sh-reopens": """trap ': >"$NYX_PROBE_PATH"' EXIT""",
    "sh-truncates": """trap 'truncate -s 0 "$NYX_PROBE_PATH"' EXIT""",
    "sh-opens_anew": ': >"$NYX_PROBE_PATH"',
}

CONFIRMED = """before-prints before-leaves_a_line_open before-writes_a_huge_line before-floods
    before-swaps_a_fifo before-swaps_a_link after-crashes after-exits after-closes_descriptors
    after-stops_itself sh-prints sh-closes sh-opens_anew""".split()
INCONCLUSIVE = {
    "before-prints_for_ever": "timeout",
    "before-stops_itself": "timeout",
    "before-exits": "crashed",
    "before-crashes": "crashed",
    "before-closes_descriptors": "crashed",
    "after-truncates": "records_lost",
    "sh-crashes": "crashed",
    "sh-stops": "timeout",
    "sh-fifo": "records_lost",
    "sh-link": "records_lost",
    "sh-reopens": "records_lost",
    "sh-truncates": "records_lost",
}
HANGS = ("for_ever", "stops_itself", "sh-stops", "sh-fifo")


def target(name):
    timeout = {"timeout_ms": 600 if name.endswith(HANGS) else 60000}
    if name in SCRIPTS:
        return {"name": name, "harness": ["sh", "harness.sh", SCRIPTS[name]], **timeout}
    function, act = name.split("-")
    return {"name": name, "entry": f"app.py:{function}", "args": {"act": act}, **timeout}


@pytest.fixture(scope="module", params=["namespaces", "landlock"])
def found(request, tmp_path_factory):
    payload = {"id": "quote", "attack": "' or {marker} --", "control": "x{marker}"}
    corpus = json.dumps({"class": "sql-injection", "payloads": [payload]})
    files = {"app.py": APP, "harness.sh": HARNESS, "corpus.json": corpus}
    targets = [target(name) for name in [*INCONCLUSIVE, *CONFIRMED]]
    project = write_project(tmp_path_factory.mktemp("unruly"), files, targets)
    options = ["--sandbox", request.param, "--corpus", "corpus.json", "--jobs", "4"]
    return run_targets(project, *options, timeout=300)


@pytest.mark.parametrize("name", CONFIRMED)
def test_what_is_injectable_is_still_confirmed(found, name):
    assert classes(found[name]) == ["sql-injection"], found[name]


@pytest.mark.parametrize("name", INCONCLUSIVE)
def test_what_hides_the_sink_is_not_clean(found, name):
    assert found[name]["status"] == "inconclusive", found[name]
    assert found[name]["reason"] == INCONCLUSIVE[name], found[name]


COSTLY = """
    import contextlib, re, sqlite3, time

    kept = []

    def leaks(text):
        kept.append(b"x" * (150 << 20))
        with contextlib.suppress(sqlite3.Error):
            sqlite3.connect(":memory:").execute(f"select '{text}'")

    def sleeps(text):
        number = re.match("[0-9]*", text)[0]
        time.sleep(60 if int(number or 0) > 100 else 0)
"""
# SIGXFSZ is how a process learns that it has passed the limit on a file's size.
STRAINED = """
    [ ${#NYX_PAYLOAD} -gt 200 ] && kill -XFSZ $$
    case $NYX_PAYLOAD in *[!a-z0-9\\ \\']*) exit 1 ;; esac
    printf '{"sink_callee":"find","kind":"xpath","args":[{"kind":"String","value":"%s"}]}\\n' \\
        "//a[@b='$NYX_PAYLOAD']" >>"$NYX_PROBE_PATH"
"""


@pytest.fixture(scope="module")
def costly(tmp_path_factory):
    targets = [
        {"name": "leaks", "entry": "app.py:leaks", "timeout_ms": 60000},
        {"name": "sleeps", "entry": "app.py:sleeps", "timeout_ms": 500, "classes": ["xss"]},
        {
            "name": "strained",
            "harness": ["sh", "strained.sh"],
            "classes": ["memory-error", "xpath-injection"],
        },
    ]
    files = {"app.py": COSTLY, "strained.sh": STRAINED}
    return run_targets(write_project(tmp_path_factory.mktemp("costly"), files, targets))


def test_what_leaks_memory_is_still_confirmed(costly):
    assert classes(costly["leaks"]) == ["sql-injection"], costly["leaks"]
    assert costly["leaks"]["unfinished"] == "crashed"


def test_waiting_as_long_as_a_number_says_is_no_hang(costly):
    assert costly["sleeps"]["status"] == "not_confirmed", costly["sleeps"]
    assert "It did not finish in time on a large number." in costly["sleeps"]["limitations"]


def test_a_limit_that_only_huge_inputs_meet_does_not_end_the_search(costly):
    assert classes(costly["strained"]) == ["xpath-injection"], costly["strained"]
