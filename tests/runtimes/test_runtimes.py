"""The self-test, the conformance suite and a guarded campaign, on other releases of each runtime.

NYX_RUNTIMES lists their folders, as tools/runtime.sh makes them; `make test-runtimes` sets it.
"""

import functools
import json
import os
import shutil
from pathlib import Path

import pytest
from conformance import test_conformance as conformance
from support import ROOT, nyx, run_targets, write_project

RUNTIMES = {Path(each).name: Path(each).resolve() for each in os.environ["NYX_RUNTIMES"].split()}
LANGUAGES = {"nodejs": "node", "openjdk": "java"}
GUARDED = {
    "python": "guarded.py:nested",
    "node": "guarded.js:nested",
    "php": "guarded.php:magic",
    "ruby": "guarded.rb:fields",
    "java": "Guarded.java:numbers",
}
# These cases need a package that is installed for the machine's own runtime alone.
LEFT_OUT = {"node": ("xxe",), "ruby": ("sql-", "xxe", "xpath-", "ldap-")}
# Only Debian's own JDK looks here for the native part of the SQLite driver.
JNI = list(Path("/usr/lib").glob("*/jni"))


def language_of(release):
    name = release.partition("-")[0]
    return LANGUAGES.get(name, name)


def cases_of(release):
    language = language_of(release)
    left_out = LEFT_OUT.get(language, ())
    cases = conformance.names(language, "namespaces")
    return [name for name in cases if not name.startswith(left_out)]


def environment(release):
    return {**os.environ, "PATH": f"{RUNTIMES[release] / 'bin'}:{os.environ['PATH']}"}


def project_for(release, folder):
    language = language_of(release)
    source = conformance.HERE / "targets" / language
    if language == "java":
        conformance.with_classes(source, folder)
    elif language == "python":
        shutil.copytree(source, folder, dirs_exist_ok=True)
    else:
        return source
    targets = json.loads((folder / "nyx-dyn.json").read_text())["targets"]
    for target in targets:
        if "runtime" in target:
            target["runtime"] = str(RUNTIMES[release] / "packages" / "bin" / "python")
        if "sqlite" in str(target.get("classpath")):
            target["env"] = {"LD_LIBRARY_PATH": ":".join(map(str, JNI))}
    return write_project(folder, {}, targets)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    @functools.cache
    def run(release):
        project = project_for(release, tmp_path_factory.mktemp(release))
        options = ["--sandbox", "namespaces", *cases_of(release)]
        return run_targets(project, *options, env=environment(release), timeout=600)

    return run


@pytest.mark.parametrize("release", RUNTIMES)
def test_the_shim_proves_itself(release, tmp_path):
    done = nyx("doctor", language_of(release), cwd=tmp_path, env=environment(release))
    assert done.returncode == 0, done.stdout
    assert f"({RUNTIMES[release]}/" in done.stdout


@pytest.mark.parametrize(
    ("release", "name"), [(release, name) for release in RUNTIMES for name in cases_of(release)]
)
def test_case(results, release, name):
    conformance.test_case(lambda *_: results(release), language_of(release), name, "namespaces")


@pytest.mark.parametrize("release", RUNTIMES)
def test_a_campaign_gets_past_a_guard(release):
    entry = GUARDED[language_of(release)]
    options = ["--time", 100, "--jobs", 1, "--stop-on-first", "--format", "json", entry]
    done = nyx("fuzz", *options, cwd=ROOT / "bench/targets/fuzz", env=environment(release))
    assert done.returncode == 1, done.stdout + done.stderr
    [target] = json.loads(done.stdout)["targets"]
    assert [finding["file"] for finding in target["findings"]] == [entry.partition(":")[0]]
