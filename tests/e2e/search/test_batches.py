"""A long corpus runs in batches, which must never change what is found."""

import json

import pytest
from support import classes, run_targets, write_project

PAYLOADS = 300
QUERY = '"SELECT 1 WHERE a = \'" + %s + "\'"'
LATE_FLAWS = {
    "a.py": f"""def f(s):\n    return {QUERY % '(s if s.startswith("250") else "")'}""",
    "a.js": f"exports.f = async (s) => {QUERY % '''(s.startsWith('250') ? s : '')'''};",
    "a.rb": f"def f(s)\n  {QUERY % '''(s.start_with?('250') ? s : '')'''}\nend",
    "a.php": """<?php function f(string $s) {
        return "SELECT 1 WHERE a = '" . (str_starts_with($s, '250') ? $s : '') . "'"; }""",
    "A.java": f"""class A {{ static String f(String s) {{
        return {QUERY % '(s.startsWith("250") ? s : "")'}; }} }}""",
}
EVENTS = """
    import os, sqlite3, time

    database = sqlite3.connect(":memory:")
    records = os.open(os.environ["NYX_PROBE_PATH"], os.O_RDONLY)
    had, state = set(), []

    def query(text):
        database.execute("SELECT 1 WHERE 'a' = '" + text + "'")

    def sees_company(s):
        if os.lseek(records, 0, os.SEEK_END):
            query(s.replace("'", ""))
        return "SELECT 1"

    def skips_repeats(s):
        if s.startswith("250") and s not in had:
            had.add(s)
            open(__file__).close()
            query(s)

    def needs_an_early_input(s):
        if s.startswith("3'"):
            state.append(s)
        if s.startswith("249'"):
            open(__file__).close()
        if s.startswith("250") and state:
            query(s)

    def wants_a_file(s):
        if s.startswith("250") and os.path.exists(s):
            query(s)

    def crashes_before(s):
        if s.startswith("249'"):
            os.abort()
        if s.startswith("250"):
            query(s)

    def hangs(s):
        if s.startswith("250'"):
            time.sleep(60)

    def slows_down(s):
        if s[:3] in [str(n) for n in range(200, 210)]:
            time.sleep(0.04)
"""


def replay(folder, files, targets):
    payloads = [
        {"id": f"p{n}", "attack": f"{n}' OR {{marker}} --", "control": f"{n}{{marker}}"}
        for n in range(PAYLOADS)
    ]
    corpus = json.dumps({"class": "sql-injection", "payloads": payloads})
    write_project(folder, {**files, "corpus.json": corpus}, targets)
    return run_targets(folder, "--corpus", "corpus.json")


@pytest.mark.parametrize("file", LATE_FLAWS)
def test_a_record_is_laid_to_its_own_payload(tmp_path, file):
    target = {"name": "f", "entry": f"{file}:f", "returns": "sql"}
    found = replay(tmp_path, {file: LATE_FLAWS[file]}, [target])["f"]
    assert [finding["payload"] for finding in found["findings"]] == ["p250"]
    assert found["executions"] == 2 * PAYLOADS + 2


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    names = ["skips_repeats", "needs_an_early_input", "wants_a_file", "crashes_before"]
    targets = [{"name": name, "entry": f"a.py:{name}"} for name in names]
    targets += [
        {"name": n, "entry": f"a.py:{n}", "timeout_ms": 500} for n in ("hangs", "slows_down")
    ]
    targets.append({"name": "sees_company", "entry": "a.py:sees_company", "returns": "sql"})
    return replay(tmp_path_factory.mktemp("events"), {"a.py": EVENTS}, targets)


def test_quick_inputs_share_a_batch(events):
    assert len(events["sees_company"]["sinks"]) == 1


@pytest.mark.parametrize(
    "name", ["skips_repeats", "needs_an_early_input", "wants_a_file", "crashes_before"]
)
def test_a_batch_that_is_taken_back_hides_nothing(events, name):
    assert classes(events[name]) == ["sql-injection"]


def test_a_hang_is_laid_to_its_own_payload(events):
    assert events["hangs"]["reason"] == "timeout"
    assert "250' OR" in events["hangs"]["detail"]


def test_each_input_has_the_whole_timeout(events):
    assert events["slows_down"]["status"] == "not_confirmed"
    assert events["slows_down"]["executions"] == 2 * PAYLOADS
