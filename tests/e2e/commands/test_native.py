"""C and C++ programs under the preload shim and the sanitizers."""

import functools
import shutil
import subprocess
from pathlib import Path

import pytest
from databases import add_mariadb, add_postgres
from support import classes, run_targets, write_project

SOURCES = Path(__file__).parent.parent / "targets" / "native"
HARDENED = "-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong"
BUILDS = {
    "formats": "cc -g formats.c",
    "formats-hardened": f"cc -g {HARDENED} formats.c",
    "formats-asan": "cc -g -fsanitize=address formats.c",
    "formats-asan-inside": "cc -g -fsanitize=address -static-libasan formats.c",
    "formats-bare": "cc formats.c",
    "memory": "cc -g -fno-stack-protector memory.c",
    "memory-hardened": f"cc -g {HARDENED} memory.c",
    "memory-asan": "cc -g -fsanitize=address memory.c",
    "memory-asan-inside": "cc -g -fsanitize=address -static-libasan memory.c",
    "memory-ubsan": "cc -g -fsanitize=undefined memory.c",
    "memory-both": "cc -g -fsanitize=address,undefined memory.c",
    "calls": "c++ -g -O2 -std=c++17 calls.cpp",
    "libraries": "cc -g libraries.c -lsqlite3 -lpq -lmariadb -lcurl",
    "plugin.so": "cc -g -shared -fPIC plugin.c -lsqlite3",
    "loader": "cc -g loader.c",
    "names.so": "cc -shared -fPIC names.c",
    "unchanged": "cc -g unchanged.c ./names.so",
}

FORMAT, MEMORY, SQL = "format-string", "memory-error", "sql-injection"
# By program and class: the cases that are found, at their marked line if they have one.
FLAWED = [
    ("formats", FORMAT, "wrapped bounded allocated logged fatal reported prefixed half_escaped"),
    ("formats", FORMAT, "deny_listed shouted wide threaded detached after_a_flood"),
    ("formats-hardened", FORMAT, "wrapped bounded allocated logged prefixed shouted"),
    ("formats-asan", FORMAT, "wrapped"),
    ("formats-asan-inside", FORMAT, "threaded"),
    ("memory", MEMORY, "indexed no_value recursive handled in_a_child smashed_before_a_sink"),
    ("memory", MEMORY, "apologising"),
    ("memory-hardened", MEMORY, "stack_copy heap_copy one_too_many"),
    ("memory-asan", MEMORY, "stack_copy one_too_many freed"),
    ("memory-asan-inside", MEMORY, "heap_copy"),
    ("memory-ubsan", MEMORY, "overflowed"),
    ("memory-both", MEMORY, "overflowed"),
    ("calls", "command-injection", "member listed spawned"),
    ("calls", "path-traversal", "streamed opened"),
    ("libraries", SQL, "lite_exec lite_prepare lite_utf16 lite_callback pq_exec maria_query"),
    ("libraries", FORMAT, "lite_format"),
    ("loader", SQL, "in_a_plugin looked_up"),
]
SAFE = [
    ("formats", FORMAT, "safe_argument safe_escaped safe_cut safe_in_another_program"),
    ("memory", MEMORY, "safe_copy safe_assertion safe_pretender safe_recovery"),
    ("memory-asan", MEMORY, "safe_copy safe_pretender safe_allocation"),
    ("calls", MEMORY, "safe_exception"),
    ("libraries", SQL, "safe_lite safe_pq safe_fetch"),
]
OTHERS = [("memory", MEMORY, "always_crashes heap_copy"), ("formats-bare", FORMAT, "bounded")]


def each(table):
    return [(program, kind, case) for program, kind, cases in table for case in cases.split()]


def target(program, kind, case, **more):
    command = [f"./{program}", case, "{input}"]
    return {"name": f"{program}-{case}", "command": command, "classes": [kind], **more}


def compiler(program):
    return [*BUILDS[program].split(), "-w", "-rdynamic", "-o", program]


@functools.cache
def marked_lines():
    return {
        text.split("// sink ")[1]: (path.name, number)
        for path in SOURCES.iterdir()
        for number, text in enumerate(path.read_text().splitlines(), 1)
        if "// sink " in text
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = shutil.copytree(SOURCES, tmp_path_factory.mktemp("native") / "project")
    for program in BUILDS:
        subprocess.run(compiler(program), cwd=project, check=True)
    add_postgres(project)
    add_mariadb(project)
    targets = [target(*case) for case in each(FLAWED + SAFE + OTHERS)]
    targets.append({"name": "unchanged", "command": ["./unchanged"], "classes": [FORMAT]})
    write_project(project, {"pages/home": "home"}, targets)
    return run_targets(project, "--sandbox", "namespaces", timeout=600)


@pytest.mark.parametrize(("program", "kind", "case"), each(FLAWED))
def test_flaw_is_found_at_its_line(results, program, kind, case):
    result = results[f"{program}-{case}"]
    assert classes(result) == [kind]
    if case in marked_lines():
        finding = result["findings"][0]
        assert (finding["file"], finding["line"]) == marked_lines()[case]


@pytest.mark.parametrize(("program", "kind", "case"), each(SAFE))
def test_safe_code_is_not_confirmed(results, program, kind, case):
    result = results[f"{program}-{case}"]
    assert (result["status"], result["reason"]) == ("not_confirmed", None)


def test_a_program_that_always_crashes_is_inconclusive(results):
    result = results["memory-always_crashes"]
    assert (result["status"], result["reason"]) == ("inconclusive", "crashed")


def test_glibc_heap_check_counts(results):
    assert [finding["sink"] for finding in results["memory-heap_copy"]["findings"]] == ["SIGABRT"]


def test_without_debug_information_the_program_and_functions_are_named(results):
    (finding,) = results["formats-bare-bounded"]["findings"]
    assert (finding["sink"], finding["file"], finding["line"]) == ("snprintf", "formats-bare", 0)
    assert [caller["function"] for caller in finding["callers"]] == ["main"]


def test_a_url_is_listed(results):
    assert "curl_easy_setopt" in [sink["sink"] for sink in results["libraries-safe_fetch"]["sinks"]]


def test_the_program_behaves_as_it_does_unhooked(results):
    assert (results["unchanged"]["status"], results["unchanged"]["detail"]) == (
        "not_confirmed",
        None,
    )


@pytest.mark.parametrize("sandbox", ["namespaces", "landlock"])
def test_a_program_built_in_the_sandbox_has_lines(tmp_path, sandbox):
    project = shutil.copytree(SOURCES, tmp_path / "project")
    cases = [("formats", FORMAT, "bounded"), ("memory-asan", MEMORY, "freed")]
    write_project(project, {}, [target(*case, build=compiler(case[0])) for case in cases])
    found = run_targets(project, "--sandbox", sandbox)
    for program, _, case in cases:
        (finding,) = found[f"{program}-{case}"]["findings"]
        assert (finding["file"], finding["line"]) == marked_lines()[case]


def test_a_static_program_shows_crashes_and_says_what_is_unseen(tmp_path):
    source = """
        #include <string.h>
        int main(int argc, char **argv) { char name[64]; strcpy(name, argv[1]); return !name[0]; }
    """
    checks = {"SIGSEGV": "-fno-stack-protector", "SIGABRT": "-fstack-protector-all"}
    targets = [{"name": name, "command": [f"./{name}", "{input}"]} for name in checks]
    write_project(tmp_path, {"copy.c": source}, targets)
    for name, flag in checks.items():
        subprocess.run(["cc", "-static", flag, "-o", name, "copy.c"], cwd=tmp_path, check=True)
    for name, result in run_targets(tmp_path).items():
        assert [(found["class"], found["sink"]) for found in result["findings"]] == [(MEMORY, name)]
        assert any("linked statically" in note for note in result["limitations"])
