"""What `init` and `verify` find in a Node project and in a package that it has installed."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import pytest
from support import ROOT, classes, nyx, run_targets, write_project

SAMPLE = ROOT / "tests" / "e2e" / "targets" / "node" / "discovery"
Targets = dict[str, dict[str, Any]]


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("node") / "studio"
    shutil.copytree(SAMPLE, folder)
    (folder / "packages").rename(folder / "node_modules")
    return folder


@pytest.fixture(scope="module")
def notes(project: Path) -> str:
    done = nyx("init", "--no-trial", "--module", "archivist", cwd=project, timeout=300)
    assert done.returncode == 3, done.stderr
    return str(done.stderr)


@pytest.fixture(scope="module")
def targets(project: Path, notes: str) -> Targets:
    text = re.sub(r"(?m)^\s*//.*$", "", (project / "nyx-dyn.json").read_text())
    listed = json.loads(re.sub(r",\s*]}\s*$", "]}", text))["targets"]
    return {target.get("name") or target["entry"]: target for target in listed}


def test_what_may_reach_a_sink_is_offered_once(targets: Targets) -> None:
    ways = [each.get("call") or each.get("entry") or name for name, each in targets.items()]
    assert sorted(ways) == [
        "bin/studio.js",
        "lib({ bucket: '1' }).stat(input, () => {})",
        "lib({ bucket: input }).list(() => {})",
        "lib.convert({ codec: input })",
        "lib.put({}, input, '1')",
        "lib/media.js:seek",
        "lib/quits.js:read",
        "lib/reports.mjs:default",
        "lib/shell.js:say",
        "new lib.Player(input).play()",
        "server.js:server",
    ]
    assert targets["lib/reports.mjs:default"]["returns"] == "sql"


def test_seeds_come_from_tests_and_name_no_real_host(targets: Targets) -> None:
    assert targets["lib/media.js:seek"]["seeds"] == ["at 10: https://example.test/intro"]


def test_a_file_that_does_not_parse_or_load_costs_only_itself(notes: str) -> None:
    assert "not covered: lib/broken.js" in notes and notes.count("not covered") == 1
    assert "lib/quits.js did not load: it ended the process" in notes


def test_the_calls_prove_their_flaws(project: Path, targets: Targets) -> None:
    expected = {
        "archivist:default(bucket)": ["command-injection"],
        "lib/settings.js:put(path)": ["prototype-pollution"],
        "lib/reports.mjs:default": ["sql-injection"],
    }
    results = run_targets(project, *expected)
    assert {name: classes(target) for name, target in results.items()} == expected


def test_a_line_in_a_private_helper_is_proved_through_a_public_caller(tmp_path: Path) -> None:
    shutil.copy(SAMPLE / "lib" / "shell.js", tmp_path)
    place = {"artifactLocation": {"uri": "shell.js"}, "region": {"startLine": 6}}
    result = {
        "ruleId": "command-injection",
        "message": {"text": "Command injection"},
        "locations": [{"physicalLocation": place}],
    }
    run = {"tool": {"driver": {"name": "scanner"}}, "results": [result]}
    (tmp_path / "scan.sarif").write_text(json.dumps({"version": "2.1.0", "runs": [run]}))
    done = nyx("verify", "scan.sarif", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert "shell.js:say" in done.stdout


def test_an_example_in_a_call_names_no_real_host(tmp_path: Path) -> None:
    source = """
        exports.mirror = (origin, branch) => {
          if (origin.startsWith('ssh://')) require('child_process').execSync('echo ' + branch);
        };
    """
    files = {
        "node_modules/copies/index.js": source,
        "node_modules/copies/README.md": "mirror('ssh://git@code.example.org/a', 'main')",
    }
    project = write_project(tmp_path, files)
    done = nyx("init", "--print", "--no-trial", "--module", "node:copies", cwd=project)
    assert "lib.mirror('ssh://git@example.test/a', input)" in done.stdout
    assert "example.org" not in done.stdout


def test_repro_follows_a_factorys_method_until_it_is_fixed(tmp_path: Path) -> None:
    source = """
        const { execSync } = require('child_process');
        exports.createClient = () => ({ ping(host) { return BODY; } });
    """

    def repro(text: str) -> int:
        write_project(tmp_path, {"index.js": text})
        return int(nyx("repro", bundle, cwd=tmp_path).returncode)

    flawed = source.replace("BODY", "execSync('echo ' + host)")
    write_project(tmp_path, {"index.js": flawed})
    assert nyx("run", "--bundles", "out", cwd=tmp_path).returncode == 1
    (bundle,) = (tmp_path / "out").iterdir()
    assert repro(flawed) == 1
    assert repro(source.replace("BODY", "host")) == 0
    assert repro(source.replace("BODY", "host").replace("ping", "other")) == 3


def test_a_built_in_module_can_be_the_library(tmp_path: Path) -> None:
    call = "fetch(`http://${input}.test/`)"
    target = {"name": "get", "language": "node", "module": "https", "call": call}
    write_project(tmp_path, {}, [target | {"classes": ["ssrf"]}])
    assert classes(run_targets(tmp_path)["get"]) == ["ssrf"]
