"""docs/limits.md says what the code does, a file past a limit is refused, and nothing is dropped
unsaid."""

import json
import math
import re

import pytest
from support import ROOT, classes, nyx, write_project

UNITS = {"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "s": 1000, "min": 60_000}
ROW = re.compile(r"^\|[^|]+\| ([^|]+) \|[^|]+\| `(\S+)` `(\w+)` \|$", re.M)


def constant(path, name):
    source = (ROOT / path if path.startswith("oracle/") else ROOT / "runner" / path).read_text()
    product, _, shift = re.search(rf"\b{name} = (\d[\d *<]*)", source)[1].partition("<<")
    return math.prod(map(int, product.split("*"))) << int(shift or 0)


def test_each_figure_is_its_constant():
    text = (ROOT / "docs/limits.md").read_text()
    rows = ROW.findall(text)
    assert len(rows) == len(re.findall(r"\.[ch]` ", text)) > 0
    for figure, path, name in rows:
        number, _, unit = figure.replace(",", "").partition(" ")
        assert int(number) * UNITS[unit] == constant(path, name), (path, name)


def test_no_limit_is_ignored():
    assert "ignored" not in (ROOT / "docs/limits.md").read_text().lower()


def manifest(value):
    return '{"targets": [{"entry": "a.py:f", "args": {"x": ' + value + "}}]}"


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("nyx-dyn.json", lambda: " " * (16 << 20) + "{}", "larger than the limit of 16777216"),
        ("nyx-dyn.json", lambda: manifest("[" * 997 + "]" * 997), "more than 1,000 levels"),
        ("nyx-dyn.json", lambda: manifest(str([0] * 10**6)), "more than 1,000,000 names"),
        (
            "corpus.json",
            lambda: json.dumps(
                {"class": "xss", "payloads": [{"id": "a", "attack": "a" * 65537, "control": "b"}]}
            ),
            "longer than 65536 bytes",
        ),
    ],
    ids=["size", "depth", "values", "payload"],
)
def test_a_file_past_a_limit_is_refused(tmp_path, name, make, cause):
    write_project(tmp_path, {"a.py": "def f(x, y): pass", "nyx-dyn.json": manifest("1")})
    (tmp_path / name).write_text(make())
    done = nyx("run", "--corpus", name if name == "corpus.json" else "curated", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert name in done.stderr and cause in done.stderr


PAST_LIMITS = """
import json, sqlite3

db = sqlite3.connect(":memory:")

def often(x):
    db.execute("SELECT 1 IN (" + ",".join(["'" + x.replace("'", "''") + "'"] * 600) + ")")

def loop(x):
    for i in range(20):
        db.execute(f"SELECT {i}, '" + x.replace("'", "''") + "'")

def last_in_loop(x):
    safe = "SELECT '" + x.replace("'", "''") + "'"
    for text in [safe] * 20 + ["SELECT $tag$ AS [" + x.replace("'", "") + "]"]:
        try:
            db.execute(text)
        except (sqlite3.Error, sqlite3.Warning):
            pass

def late_key(x):
    return helper(json.loads(x))

def helper(d):
    [KEYS]
    db.execute("SELECT " + d["last"])
"""


def test_what_lies_past_a_limit_is_tested_or_is_a_gap(tmp_path):
    source = PAST_LIMITS.replace("KEYS", ", ".join(f"d.get('k{i}')" for i in range(20)))
    names = ["often", "loop", "last_in_loop", "late_key"]
    targets = [{"name": n, "entry": f"a.py:{n}", "classes": ["sql-injection"]} for n in names]
    seed = " ".join(f"w{i}" for i in range(600))
    targets.append({**targets[1], "name": "seeded", "seeds": [seed], "classes": ["xss"]})
    write_project(tmp_path, {"a.py": source}, targets)
    report = json.loads(nyx("run", "--format", "json", cwd=tmp_path).stdout)
    assert [t["name"] for t in report["targets"] if classes(t)] == ["last_in_loop", "late_key"]
    assert {(g["target"], g["kind"], g["file"], g["line"]) for g in report["gaps"]} == {
        ("often", "limit", "a.py", 6),
        ("seeded", "limit", "a.py", 8),
    }


def test_a_process_that_hides_its_calls_is_a_gap(tmp_path):
    source = """
        import ctypes
        libc = ctypes.CDLL(None)
        def f(name):
            libc.prctl(4, 0, 0, 0, 0)
            libc.open(b"/dev/null", 0)
    """
    write_project(tmp_path, {"a.py": source}, [{"entry": "a.py:f", "classes": ["xss"]}])
    done = nyx("run", "--format", "json", cwd=tmp_path)
    assert (done.returncode, [g["kind"] for g in json.loads(done.stdout)["gaps"]]) == (
        3,
        ["unobserved"],
    )
