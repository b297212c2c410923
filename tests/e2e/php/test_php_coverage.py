"""The PHP worker in a campaign: its counters, its compares and the processes that it holds."""

import contextlib
import json

import pytest
from shim_worker import started
from support import ROOT, write_project

PROJECT = ROOT / "tests" / "e2e" / "targets" / "php" / "counted"


@pytest.fixture
def load(tmp_path):
    with contextlib.ExitStack() as workers:

        def start(function, file="code.php", fuzz=True, **fields):
            worker = workers.enter_context(started("php", tmp_path))
            return worker.load(PROJECT, file, function, fuzz=fuzz, returns=True, **fields)

        yield start


def returned(done):
    assert "error" not in done, done["error"]
    return json.loads(done["written"][-1]["args"][0]["value"])


def taken(done):
    return {index for index, count in enumerate(done["counters"]) if count}


def test_each_kind_of_edge_has_a_counter_of_its_own(load):
    worker = load("edges")
    plain = worker.run("plain")
    seen = taken(plain)
    for text in ["if", "and", "or", "ternary", "arm", "case", "foreach", "catch", "arrow", "2"]:
        edges = taken(worker.run(text))
        assert edges - seen, text
        seen |= edges
    assert taken(plain) - taken(worker.run("coalesce"))
    assert max(worker.run("512")["counters"]) == 255
    assert worker.run("plain", learn=True)["counters"] == plain["counters"]
    assert worker.regions == [["code.php", len(plain["counters"])]]


def test_counted_code_behaves_as_before(load):
    bare = load("syntax", fuzz=False).run("word")
    assert bare["counters"] == b""
    assert returned(bare)[-1] == "parts"
    worker = load("syntax")
    assert returned(worker.run("word")) == returned(bare)
    assert returned(worker.run("word", learn=True)) == returned(bare)
    assert [name for name, _ in worker.regions] == [
        "code.php",
        "parts/outer.php",
        "parts/inner.php",
    ]


def test_compares_are_reported_only_when_asked_for(load):
    worker = load("compares")
    done = worker.run("word", learn=True)
    assert "error" not in done
    equal = ["yoda", "red", "green", "left", "north", "south"]
    assert {tuple(each) for each in done["compares"]} == {
        *(("equal", "word", want) for want in equal),
        *(("key", "", want) for want in ["absent", "word", "depth"]),
        ("number", "4", "40"),
        ("prefix", "word", "pre"),
        ("suffix", "word", "post"),
        ("part", "word", "mid"),
        ("split", "word", "|"),
        ("pattern", "word", r"^a+\d$"),
    }
    assert "compares" not in worker.run("word")


def test_a_region_outlives_the_process_that_loaded_it(load):
    worker = load("late")
    first = worker.run("exits")
    assert "exit" in first["error"]
    worker.run("inner")
    again = worker.run("exits")
    assert [name for name, _ in worker.regions] == [
        "code.php",
        "parts/exits.php",
        "parts/inner.php",
    ]
    assert len(again["counters"]) == sum(size for _, size in worker.regions)
    assert taken(again) == taken(first)


def test_a_site_is_counted_and_watched(load):
    worker = load(None, file="site", app=True)
    narrow = worker.run("GET /index.php?mode=x HTTP/1.1\r\n\r\n", learn=True)
    wide = worker.run("GET /index.php?mode=wide HTTP/1.1\r\n\r\n")
    assert narrow["compares"] == [["equal", "x", "wide"]]
    assert taken(wide) - taken(narrow)
    assert worker.regions == [["site/index.php", len(wide["counters"])]]


def test_processes_past_the_limit_are_recorded_and_not_started(load):
    worker = load("starts")
    done = worker.run("", starts=1)
    assert returned(done) == ["first\n", "", [], 0, ["", 0], False]
    assert [each.get("held") for each in done["written"][:4]] == [None, True, True, True]
    assert returned(worker.run("", starts=0))[0] is None
    assert returned(worker.run("")) == ["first\n", "second", ["second"], 3, ["third\n", 0], True]


@pytest.mark.parametrize(
    ("file", "function", "counted"),
    [("app.php", "run", "app.php"), ("vendor/a/b/lib.php", "work", "vendor/a/b/lib.php")],
)
def test_own_counts_a_package_only_if_it_is_the_target(tmp_path, file, function, counted):
    files = {
        "app.php": "<?php require 'vendor/a/b/lib.php'; function run($it) { return work($it); }",
        "vendor/a/b/lib.php": "<?php function work($text) { return $text ? 1 : 2; }",
    }
    with started("php", write_project(tmp_path, files)) as worker:
        worker.load(tmp_path, file, function, fuzz=True, own=True).run()
        assert [name for name, _ in worker.regions] == [counted]
