"""The Python shim's hooks on HTTP clients, templates, decoders, XML, XPath and LDAP.

Each public function in targets/python_web/functions is a target. A comment `# CLASS SINK` marks the
line of its one finding; with `# CLASS never` it has none.
"""

import ast
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import classes, run_targets, write_project

SAMPLES = Path(__file__).parent.parent / "targets" / "python_web" / "functions"
MARK = re.compile(r"  # ([a-z-]+) (\S+)$")
# An engine's own code and files must not show up as these.
BYSTANDERS = {"template-injection", "deserialization", "xxe"}
# The first call imports its library, which is slow on a busy machine.
COMMON = {"runtime": sys.executable, "timeout_ms": 20_000}


def expectations():
    for file in sorted(SAMPLES.glob("*.py")):
        lines = file.read_text().split("\n")
        for node in ast.parse("\n".join(lines)).body:
            if getattr(node, "name", "_").startswith("_"):
                continue
            for number in range(node.lineno, node.end_lineno + 1):
                if mark := MARK.search(lines[number - 1]):
                    yield f"{file.name}:{node.name}", (mark[1], mark[2], number)


EXPECTED = dict(expectations())


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = shutil.copytree(SAMPLES, tmp_path_factory.mktemp("python") / "project")
    targets = []
    for entry, (name, _, _) in EXPECTED.items():
        others = ["code-injection", "path-traversal"] if name in BYSTANDERS else []
        targets.append({"name": entry, "entry": entry, "classes": [name, *others], **COMMON})
    return run_targets(write_project(project, {}, targets), "--sandbox", "landlock", timeout=600)


@pytest.mark.parametrize("entry", EXPECTED)
def test_sample(results, entry):
    target, expected = results[entry], EXPECTED[entry]
    found = [(each["class"], each["sink"], each["line"]) for each in target["findings"]]
    assert found == ([] if expected[1] == "never" else [expected]), target
    assert target["reason"] not in ("load_failed", "records_lost", "all_inputs_rejected")


def test_python_ldap(tmp_path):
    source = """
        import ldap, ldap.filter
        directory = ldap.initialize("ldap://directory.test")

        def pasted(name):
            directory.search_s("dc=test", ldap.SCOPE_SUBTREE, f"(uid={name})")

        def escaped(name):
            query = ldap.filter.filter_format("(uid=%s)", [name])
            directory.search_s("dc=test", ldap.SCOPE_SUBTREE, filterstr=query)
    """
    common = {"runtime": "/usr/bin/python3", "classes": ["ldap-injection"]}
    targets = [{"name": x, "entry": f"people.py:{x}", **common} for x in ("pasted", "escaped")]
    found = run_targets(write_project(tmp_path, {"people.py": source}, targets))
    assert classes(found["pasted"]) == ["ldap-injection"]
    assert not found["escaped"]["findings"]
    assert "ldap.SimpleLDAPObject.search_s" in [each["sink"] for each in found["escaped"]["sinks"]]
