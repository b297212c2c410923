"""One suite that every language passes.

cases.json names the cases. targets/<language>/ has a manifest with a target for each, and the line
that a finding must point at ends in a comment "sink". A case with "needs" is for the languages
whose sink table has that kind.
"""

import functools
import json
from pathlib import Path

import pytest
from support import ROOT, classes, run_targets

HERE = Path(__file__).parent
CASES = json.loads((HERE / "cases.json").read_text())
LANGUAGES = sorted(path.parent.name for path in ROOT.glob("lang-shims/*/language.json"))


def applies(case, language):
    table = json.loads((ROOT / "lang-shims" / language / "sinks.json").read_text())
    return "needs" not in case or any(sink["kind"] == case["needs"] for sink in table.values())


@functools.cache
def results(language, sandbox):
    return run_targets(HERE / "targets" / language, "--sandbox", sandbox, timeout=600)


@pytest.mark.parametrize("sandbox", ["namespaces", "landlock"])
@pytest.mark.parametrize(
    ("language", "name"),
    [(each, name) for each in LANGUAGES for name in CASES if applies(CASES[name], each)],
)
def test_case(language, name, sandbox):
    case, target = CASES[name], results(language, sandbox)[name]
    assert target["reason"] == case.get("reason")
    assert classes(target) == case.get("finds", [])
    if "reason" not in case:
        assert target["status"] == ("confirmed" if case["finds"] else "not_confirmed")
    if "reaches" in case:
        assert bool(target["sinks"]) == case["reaches"]
    for finding in target["findings"]:
        lines = (HERE / "targets" / language / finding["file"]).read_text().splitlines()
        assert lines[finding["line"] - 1].endswith(" sink")
