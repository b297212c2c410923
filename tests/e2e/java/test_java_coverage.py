"""The Java worker in a campaign: counters, compares and held processes. The code is harmless."""

import types
from pathlib import Path

import pytest
from shim_worker import started

SAMPLES = Path(__file__).parent.parent / "targets" / "java_coverage"


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    """One worker, with the verifier on, so that a woven class must also be a valid one."""
    scratch = tmp_path_factory.mktemp("java-coverage")
    with started("java", scratch, "-XX:+BytecodeVerificationRemote") as worker:

        def run(text, **fields):
            done = worker.run(text, **fields)
            assert "limitations" not in done
            records = done["written"]
            returned = records[-1]["args"][0]["value"] if "error" not in done else None
            edges = {edge: count for edge, count in enumerate(done["counters"]) if count}
            return types.SimpleNamespace(done=done, edges=edges, records=records, returned=returned)

        settings = {"args": {}, "classpath": ["/usr/share/java/gson.jar"]}
        worker.load(SAMPLES, "Counted.java", "run", fuzz=True, returns=True, **settings)
        yield types.SimpleNamespace(run=run, regions=worker.regions)


def test_each_way_through_the_code_has_its_own_edges_and_the_same_result(campaign):
    results = {"0.5": "less", "2": "more", "NaN": "neither", "x": "marks 0", "x!": "marks 1"}
    runs = [campaign.run(f"branch {text}") for text in results]
    assert [each.returned for each in runs] == list(results.values())
    assert len({frozenset(each.edges) for each in runs}) == len(runs)


def test_counters_start_again_and_do_not_wrap(campaign):
    first = campaign.run("branch x!").edges
    long = campaign.run("branch x" + "!" * 256).edges
    assert (long.keys(), max(long.values())) == (first.keys(), 255)
    assert campaign.run("branch x!").edges == first


def test_a_library_is_counted_and_the_runtime_is_not(campaign):
    assert campaign.run('json {"owner": [1]}').returned == "[1]"
    assert campaign.run('json {"owner": 1}').edges != campaign.run('json {"owner": true}').edges
    names = [name for name, _ in campaign.regions]
    assert "com/google/gson/stream/JsonReader" in names
    assert all(name.startswith(("Counted", "com/google/gson/")) for name in names)


@pytest.mark.parametrize(
    "compare",
    [
        ["equal", "word", "open"],
        ["equal", "tests", "branch"],
        ["equal", "word", "red"],
        ["equal", "word", "LARGE"],
        ["equal", "w", "{"],
        ["prefix", "word", "GET"],
        ["suffix", "word", ".txt"],
        ["part", "word", "::"],
        ["part", "word", "@"],
        ["split", "word", "|"],
        ["key", "", "absent"],
        ["pattern", "word", "[0-9]+"],
        ["number", "1", "7"],
        ["number", "4000", "123456789012"],
    ],
)
def test_compares(campaign, compare):
    done = campaign.run("tests word", learn=True).done
    assert compare in done["compares"]
    assert done["error"].startswith("IllegalArgumentException")


def test_compares_are_given_only_when_asked_for_and_are_bounded(campaign):
    assert "compares" not in campaign.run("tests word").done
    assert ["key", "", "owner"] in campaign.run("json {}", learn=True).done["compares"]
    assert ["pattern", "x", "[0-9]+"] in campaign.run("branch x", learn=True).done["compares"]
    compares = campaign.run("tests " + "é" * 999, learn=True).done["compares"]
    assert 128 < max(len(have.encode()) for _, have, _ in compares) <= 256


@pytest.mark.parametrize(
    ("limit", "held", "returned"),
    [
        ({"starts": 0}, [True, True], "00"),
        ({"starts": 1}, [None, True], "ran00"),
        ({}, [None, None], "ran0ran0"),
    ],
)
def test_processes_are_held(campaign, limit, held, returned):
    result = campaign.run("start now", **limit)
    assert ([each.get("held") for each in result.records[:-1]], result.returned) == (held, returned)
    assert result.records[0]["stack"][0][2] == "start"
