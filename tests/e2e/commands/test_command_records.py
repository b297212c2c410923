"""Execution records, secrets, interactive programs, and programs that misbehave."""

import base64
import json
import os

import pytest
from command_samples import command, one_payload, prepare, write_manifest
from support import classes, nyx, run_targets

MODES = ["namespaces", "landlock"]
TOKEN, PASSED = "tok-4f9a1c77e2b0", "let-in-55aa01cc"
SECRETS = {
    "env": {"TOKEN": {"value": TOKEN, "secret": True}},
    "pass_env": [{"name": "PASSED", "secret": True}],
}
ANSWER = [{"wait": "name: "}, {"type": "{input}\n"}]
READY = {"wait": "ready\n"}

DIALOGUES = {
    "typed": command("./menu.sh plain", pty=True, steps=ANSWER),
    "unscripted": command("./menu.sh plain", pty=True),
    "piped": command("./menu.sh piped", steps=ANSWER),
    "resized": command(
        "./menu.sh sized",
        pty={"rows": 30, "cols": 100},
        steps=[READY, {"resize": {"rows": 40}}, {"type": "\n"}, *ANSWER],
    ),
    "signalled": command(
        "./menu.sh signalled", pty=True, steps=[READY, {"signal": "INT"}, *ANSWER]
    ),
}
OTHERS = {
    "prompts-again": command(
        "./menu.sh safe", pty=True, steps=[*ANSWER, {"wait": "finished"}], idle_timeout_ms=500
    ),
    "ended-by-step": command(
        "./menu.sh safe", pty=True, steps=[*ANSWER, {"wait": "finished"}, {"signal": "TERM"}]
    ),
    "silent": command("./menu.sh silent", pty=True, steps=ANSWER, idle_timeout_ms=100),
    "no-terminal": command("./menu.sh plain"),
    "effects": command("./tool.sh effects {input}", **SECRETS),
    "leak": command("./tool.sh leak {input}", **SECRETS),
    "warm": {"entry": "tool.py:shell"},
    "forks": command("./static forks {input}", timeout_ms=20000),
    "deaf": command("./static deaf {input}", timeout_ms=200),
    "flood": command("./static flood {input}", timeout_ms=20000),
}
HOGS = {
    name: command(f"./static {name} {{input}}", timeout_ms=60000) for name in ("memory", "disk")
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = prepare(tmp_path_factory.mktemp("records"), "static")
    return write_manifest(folder, DIALOGUES | OTHERS | HOGS)


def traced(project, mode, *names):
    options = ["--sandbox", mode, "--trace", "--format", "json", *one_payload(project)]
    return nyx("run", *options, *names, cwd=project, env={**os.environ, "PASSED": PASSED})


@pytest.fixture(scope="module", params=MODES)
def run(request, project):
    done = traced(project, request.param, *DIALOGUES, *OTHERS)
    done.mode = request.param
    done.targets = {target["name"]: target for target in json.loads(done.stdout)["targets"]}
    return done


def records(done, name):
    lines = [line for line in done.stderr.splitlines() if line.startswith(f"{name} [only] {{")]
    return [json.loads(line.split(" ", 2)[2])["execution"] for line in lines]


@pytest.mark.parametrize("name", DIALOGUES)
def test_steps_lead_to_the_sink(run, name):
    assert classes(run.targets[name]) == ["command-injection"]


@pytest.mark.parametrize(
    ("name", "ended", "reason"),
    [
        ("prompts-again", "idle_timeout", None),
        ("ended-by-step", "signal", None),
        ("silent", "idle_timeout", "timeout"),
        ("no-terminal", "exited", "all_inputs_rejected"),
        ("deaf", "timeout", "timeout"),
        ("forks", "exited", None),
        ("flood", "exited", "records_lost"),
        ("warm", "returned", None),
    ],
)
def test_how_it_ended(run, name, ended, reason):
    assert {each["ended"] for each in records(run, name)} == {ended}
    assert all(each["cleanup_verified"] for each in records(run, name))
    assert run.targets[name]["reason"] == reason


def test_a_missed_prompt_is_named(run):
    assert 'never printed "name: "' in json.dumps(run.targets["silent"]).replace('\\"', '"')


def test_a_flood_is_cut_short(run):
    assert records(run, "flood")[0]["cut_short"] == ["calls"]


def test_a_finding_has_the_record_of_its_replay(run):
    record = run.targets["effects"]["findings"][0]["execution"]
    assert record["files"] == {
        "created": ["$TMPDIR/<random>", "made.<pid>"],
        "changed": ["notes/a.txt"],
        "deleted": ["images/a.txt"],
    }
    programs = sorted(os.path.basename(argv[0]) for argv in record["processes"])
    assert programs == ["mktemp", "rm", "sh", "sleep", "sleep"]
    assert (record["ended"], record["exit_code"], record["cut_short"]) == ("exited", 0, [])
    assert (record["left_running"], record["cleanup_verified"]) == (1, True)


def test_two_runs_give_equal_findings(project, run):
    again = json.loads(traced(project, run.mode, "warm", "typed").stdout)["targets"]
    assert [each["findings"] for each in again] == [
        run.targets[each["name"]]["findings"] for each in again
    ]


def test_secrets_are_redacted(run):
    assert "[redacted] [redacted] x; echo" in run.targets["effects"]["findings"][0]["argument"]
    assert "bad token [redacted]" in json.dumps(run.targets["leak"])
    for secret in (TOKEN, PASSED, base64.b64encode(TOKEN.encode()).decode()[:16]):
        assert secret not in run.stdout + run.stderr


def test_a_hog_is_stopped_at_once_and_costs_only_itself(project):
    targets = run_targets(project, *HOGS, "piped", timeout=300)
    for name in HOGS:
        assert (targets[name]["status"], targets[name]["executions"]) == ("inconclusive", 2)
        assert f"{name} limit" in json.dumps(targets[name])
    assert targets["piped"]["status"] == "confirmed"


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("./absent", "No such file"),
        ("absent-from-path", "on PATH"),
        ("./tool.c", "not executable"),
        ("./notes", "not executable"),
        ("./orphan.sh", "/absent/sh, the interpreter of ./orphan.sh"),
    ],
)
def test_a_program_that_cannot_run_is_bad_usage(project, program, cause):
    (project / "orphan.sh").write_text("#!/absent/sh -e\n")
    (project / "orphan.sh").chmod(0o755)
    done = nyx("run", "--", program, "{input}", cwd=project)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"steps": [{"wait": "a", "type": "b"}]}, "exactly one of"),
        ({"steps": [{"wiat": "a"}]}, '"wait"'),
        ({"steps": [{"resize": {"rows": 3}}]}, 'goes with "pty"'),
        ({"steps": [{"signal": "INTT"}]}, '"INT"'),
        ({"pty": {"rows": 0}}, "rows"),
        ({"env": {"A": {"secret": True}}}, '"value"'),
    ],
)
def test_a_faulty_key_is_named(tmp_path, keys, fault):
    done = nyx("run", cwd=write_manifest(tmp_path, {"one": command("true", **keys)}))
    assert done.returncode == 2
    assert fault in done.stderr
