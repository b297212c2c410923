"""Custom corpora, the five predicates, and harness targets that write records themselves."""

import json
import re

import pytest
from support import ROOT, classes, nyx, run_targets, write_project

# Writes one record: the input as text, then an Int, bytes that are not UTF-8, and bytes that are.
HARNESS = """
    import base64, json, os, sys

    data = base64.b64decode(os.environ["NYX_PAYLOAD_B64"])
    assert os.environ.get("NYX_PAYLOAD") == (None if b"\\0" in data else data.decode())
    args = [
        {"kind": "String", "value": "run " + data.decode()},
        {"kind": "Int", "value": 7 if b"!" in data else 0},
        {"kind": "Bytes", "value": [255, *data]},
        {"kind": "Bytes", "value": list(data)},
    ]
    record = {"sink_callee": "my.sink", "args": args[: 4 if b"!" in data else 3],
              "captured_at_ns": 2**64 - 1, "payload_id": os.environ["NYX_PAYLOAD_ID"]}
    with open(os.environ["NYX_PROBE_PATH"], "a") as channel:
        print("not a record", json.dumps(record), sep="\\n", file=channel)
"""


def replay(folder, payload, target=None):
    target = target or {"name": "t", "harness": ["python3", "-S", "harness.py"]}
    corpus = {"class": "command-injection", "payloads": [{"id": "mine", **payload}]}
    write_project(folder, {"harness.py": HARNESS, "corpus.json": json.dumps(corpus)}, [target])
    return run_targets(folder, "--corpus", "corpus.json")["t"]


@pytest.mark.parametrize(
    ("predicates", "outcome"),
    [
        ([{"ArgContains": {"index": 0, "needle": "!{marker}"}}], "confirmed"),
        ([{"ArgContains": {"index": 3, "needle": "!"}}], "confirmed"),
        ([{"ArgContains": {"index": 1, "needle": "7"}}], "not_confirmed"),
        ([{"ArgContains": {"index": 2, "needle": "!"}}], "not_confirmed"),
        ([{"ArgContains": {"index": 9, "needle": ""}}], "not_confirmed"),
        ([{"ArgEquals": {"index": 0, "value": "run a\0!{marker}"}}], "confirmed"),
        ([{"ArgEquals": {"index": 0, "value": "run a"}}], "not_confirmed"),
        ([{"AnyArgContains": "\0!"}, {"CalleeEquals": "my.sink"}], "confirmed"),
        ([{"AnyArgContains": "!"}, {"CalleeEquals": "my"}], "not_confirmed"),
        ([{"MinArgs": 4}], "confirmed"),
        ([{"MinArgs": 5}], "not_confirmed"),
        ([{"CalleeEquals": "my.sink"}], "oracle_collision"),
        ([{"AnyArgContains": "{marker}"}], "oracle_collision"),
    ],
)
def test_predicates(tmp_path, predicates, outcome):
    payload = {"attack": "a\0!{marker}", "control": "a{marker}", "predicates": predicates}
    target = replay(tmp_path, payload)
    assert outcome == (target["reason"] or target["status"])
    assert target["skipped_records"] == target["executions"]
    assert [sink["sink"] for sink in target["sinks"]] == ["my.sink"]


def test_a_custom_corpus_is_replayed_as_written(tmp_path):
    write_project(tmp_path, {"app.py": "import os\ndef f(x): os.system(f\"echo '{x}'\")\n"})
    target = {"name": "t", "entry": "app.py:f"}
    missed = replay(tmp_path, {"attack": "x; echo {marker}", "control": "x{marker}"}, target)
    assert (missed["status"], missed["executions"]) == ("not_confirmed", 2)
    found = replay(tmp_path, {"attack": "'; echo {marker} '", "control": "x{marker}"}, target)
    assert re.fullmatch(r"'; echo nyx[a-z]+ '", found["findings"][0]["input"])


def test_schema_1_still_runs():
    formats = ROOT / "tests" / "formats"
    found = run_targets(formats / "manifest-1", "harness", "--corpus", formats / "corpus-1")
    assert classes(found["harness"]) == ["command-injection"]


def test_the_curated_corpus_is_valid_and_harmless(tmp_path):
    assert nyx("corpus", "check", cwd=tmp_path).stdout.startswith("curated: ok, ")
    payloads = json.loads(nyx("corpus", "list", "--format", "json", cwd=tmp_path).stdout)[
        "payloads"
    ]
    listing = nyx("corpus", "list", cwd=tmp_path).stdout
    for payload in payloads:
        assert f"\n  {payload['id']}\n" in listing
        assert payload["control"] != payload["attack"]
        assert set(re.findall(r"\d+\.\d+\.\d+\.\d+", payload["attack"])) <= {"127.0.0.1"}
        assert not re.search(
            r"\b(rm|drop|delete|passwd)\b|\.(com|org|net)\b", payload["attack"].lower()
        )


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ('{"id": "a", "attack": "{marker};"}', '"control" is missing'),
        ('{"id": "a", "attack": "x;", "control": "x"}', "needs {marker}"),
        ('{"id": "a", "attack": "{marker}", "control": "{marker}"}', "equals its attack"),
        ('{"id": "a", "atack": "x", "control": "y"}', 'did you mean "attack"'),
        ('{"id": "a", "attack": "x", "control": "y", "predicates": [{"MinArg": 1}]}', '"MinArgs"'),
        ('{"id": "a", "attack": "x", "control": "y", "predicates": [{}]}', "exactly one key"),
    ],
)
def test_check_names_the_fault(tmp_path, payload, cause):
    write_project(tmp_path, {"c.json": f'{{"class": "sql-injection", "payloads": [\n{payload}]}}'})
    done = nyx("corpus", "check", "c.json", cwd=tmp_path)
    assert done.returncode == 2 and "c.json:2: " in done.stderr and cause in done.stderr
