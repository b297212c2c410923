"""PHP targets: the ways to reach a sink, to load and to be called, and the database drivers."""

import json
import shutil
import subprocess

import databases
import pytest
from support import ROOT, classes, run_targets, write_project

TARGETS = ROOT / "tests" / "e2e" / "targets" / "php"
COMMAND, PATH = "command-injection", "path-traversal"
SQL, CODE = "sql-injection", "code-injection"

# By class, the functions of shapes.php that are flawed and those that are safe.
SHAPES = {
    COMMAND: (
        "variable indirect mapped first_class aliased named replaced piped forked child generated "
        "dies guarded fatal redeclares nested once defines options listed request value flagged "
        "by_enum by_mode by_reference Job.start rows nested_key passed_on last_byte in_folder "
        "later Tool.run mapped_rows",
        "piped_data listed_safely number",
    ),
    PATH: (
        "spl spl_info listing moved required required_if filtered stripped sibling Scratch.keep "
        "redirected",
        "contained not_a_file autoloads",
    ),
    SQL: (
        "global_handle slashed subclass untyped columns second_statement",
        "escaped unknown_table",
    ),
    CODE: (
        "formula interpolated json_literal template heredoc assigned called tagged cached",
        "arithmetic slashed_literal template_escaped parsed",
    ),
}
ENTRIES = {
    **{
        f"shapes.php:{name}": (kind, count)
        for kind, groups in SHAPES.items()
        for count, names in zip((1, 0), groups)
        for name in names.split()
    },
    **{f"pages.php:{name}": ("xss", 1) for name in ("heading", "hello", "agent")},
    **{f"pages.php:{name}": ("xss", 0) for name in ("escaped", "terminal", "data", "warns")},
    **{f"pages.php:{name}": ("xss", 1) for name in ("uploaded", "filtered", "posted", "pictured")},
    **{f"pages.php:{name}": ("xss", 0) for name in ("measured", "kept")},
    "pages.php:parsed": (COMMAND, 1),
    "faithful.php:check": (COMMAND, 1),
    "src/Service.php:Service.find": (SQL, 1),
    "src/Service.php:App\\Service::bound": (SQL, 0),
    "src/Service.php:Service::announce": (COMMAND, 1),
    "src/Service.php:Service.hidden": (COMMAND, 1),
}


def check(project, target, expected):
    assert (classes(target), target["reason"]) == (expected, None)
    for finding in target["findings"]:
        lines = (project / finding["file"]).read_text().splitlines()
        assert lines[finding["line"] - 1].endswith("// sink")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    project = shutil.copytree(TARGETS / "app", tmp_path_factory.mktemp("php") / "app")
    targets = [{"name": e, "entry": e, "classes": [kind]} for e, (kind, _) in ENTRIES.items()]
    return project, run_targets(write_project(project, {}, targets), timeout=300)


@pytest.mark.parametrize("entry", ENTRIES)
def test_entry(app, entry):
    project, results = app
    kind, count = ENTRIES[entry]
    check(project, results[entry], [kind] * count)


FILES = {
    "syntax.php": "<?php\nfunction f($x) {\n  return +;\n}",
    "exits.php": "<?php\ndie('not for the command line');",
    "twice.php": "<?php\nfunction f($x) {}\nfunction f($y) {}",
    "lib.php": """
        <?php
        function refused($x) { try { new PDO('mysql:host=127.0.0.1'); } catch (Exception) {} }
        interface Runner { function run(string $line): void; }
        function delegates(Runner $runner, string $x) { $runner->run("echo $x"); }
        function exits($x) { exit(2); }
        function command($x) { return "echo $x"; }
        function fixed($mode, $x) { $mode === md5('a') && system("echo $x"); }
    """,
    "harness.php": """
        <?php
        require getenv('NYX_PHP_HELPER');
        __nyx_probe('shell', 'echo ' . base64_decode(getenv('NYX_PAYLOAD_B64')));
    """,
}
PROBLEMS = {
    "syntax.php:f": ("load_failed", "syntax.php:3"),
    "exits.php:f": ("load_failed", "exit or die"),
    "twice.php:f": ("load_failed", "Cannot redeclare"),
    "lib.php:absent": ("load_failed", "no function or method named absent"),
    "lib.php:refused": ("connection_refused", "connection failed"),
    "lib.php:delegates": ("all_inputs_rejected", "the input went to run()"),
    "lib.php:exits": ("all_inputs_rejected", "exit or die"),
}
MANIFEST_KEYS = {
    "returns": {"entry": "lib.php:command", "returns": "shell"},
    "args": {"entry": "lib.php:fixed", "args": {"mode": "0cc175b9c0f1b6a831c399e269772661"}},
    "call": {"language": "php", "module": "./lib.php", "call": "system(command($input))"},
    "harness": {"harness": ["php", "harness.php"]},
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    targets = [{"name": entry, "entry": entry} for entry in PROBLEMS]
    targets += [{"name": key, "classes": [COMMAND], **rest} for key, rest in MANIFEST_KEYS.items()]
    without_ffi = {"entry": "lib.php:command", "env": {"PHP_INI_SCAN_DIR": "/nowhere"}}
    targets.append({"name": "without-ffi", **without_ffi})
    return run_targets(write_project(tmp_path_factory.mktemp("small"), FILES, targets))


@pytest.mark.parametrize("entry", PROBLEMS)
def test_a_problem_is_inconclusive_with_its_cause(small, entry):
    reason, cause = PROBLEMS[entry]
    assert small[entry]["reason"] == reason
    assert cause in json.dumps(small[entry])


@pytest.mark.parametrize("key", MANIFEST_KEYS)
def test_manifest_key(small, key):
    assert classes(small[key]) == [COMMAND]


def test_a_php_that_cannot_be_hooked_is_never_called_clean(small):
    assert small["without-ffi"]["reason"] == "load_failed"
    assert "ffi" in json.dumps(small["without-ffi"]).replace("without-ffi", "")


SERVERS = {"mariadb": 6, "postgres": 4}


@pytest.fixture(scope="module")
def drivers(tmp_path_factory):
    project = shutil.copytree(TARGETS / "drivers", tmp_path_factory.mktemp("php") / "drivers")
    databases.add_postgres(project)
    databases.add_mariadb(project)
    files = {
        "postgres.json": json.dumps(databases.POSTGRES),
        "mariadb.json": json.dumps(databases.MARIADB),
    }
    targets = [
        {"name": name, "entry": f"servers.php:{name}", "classes": [SQL], "env": {"SERVER": server}}
        for server in SERVERS
        for name in (f"{server}_unsafe", f"{server}_safe")
    ]
    return project, run_targets(write_project(project, files, targets), "--sandbox", "namespaces")


@pytest.mark.parametrize("server", SERVERS)
def test_each_unsafe_statement_is_one_finding(drivers, server):
    project, results = drivers
    check(project, results[f"{server}_unsafe"], [SQL] * SERVERS[server])


@pytest.mark.parametrize("server", SERVERS)
def test_bound_and_escaped_values_reach_the_server_safely(drivers, server):
    project, results = drivers
    check(project, results[f"{server}_safe"], [])
    assert len(results[f"{server}_safe"]["sinks"]) >= 3


def test_every_hook_has_a_row_in_the_sink_table():
    shim = ROOT / "lang-shims" / "php"
    program = """
        namespace NyxDyn;
        require $argv[1];
        echo json_encode([...Processes::HOOKS, ...Files::HOOKS, ...Sql::HOOKS]);
    """
    rows = json.loads(subprocess.check_output(["php", "-r", program, shim / "shim/observe.php"]))
    silent = {"input", "fork", "connect"}
    hooked = {name for row in rows if row[0] not in silent for name in row[1].split()}
    assert hooked - set(json.loads((shim / "sinks.json").read_text())) == set()
