"""docs/limits.md says what the code does, and a file past a limit is refused by name."""

import json
import math
import re

import pytest
from support import ROOT, nyx, write_project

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
