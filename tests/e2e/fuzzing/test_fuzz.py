"""Campaigns: `fuzz`, and `afl-target` under a stock afl-fuzz."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from support import PROGRAM, ROOT, TOOLS, classes, nyx, run_targets, write_project

SAMPLES = ROOT / "bench" / "targets" / "fuzz"
AMPLE = 100


@pytest.fixture
def project(tmp_path):
    return Path(
        shutil.copytree(Path(__file__).parent.parent / "targets" / "fuzz", tmp_path / "project")
    )


def fuzz(cwd, *args, jobs=1):
    options = ["--time", AMPLE * 2, "--jobs", jobs, "--stop-on-first"]
    done = nyx("fuzz", *options, *args, "--format", "json", cwd=cwd)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return json.loads(done.stdout)["targets"]


def wait_for(condition):
    deadline = time.monotonic() + AMPLE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def with_fuzzer(project, script):
    """The environment in which `script` is afl-fuzz."""
    write_project(project, {"bin/afl-fuzz": f"#!/bin/sh\n{script}"})
    (project / "bin" / "afl-fuzz").chmod(0o755)
    return {**os.environ, "PATH": f"{project}/bin:{os.environ['PATH']}"}


def fuzz_inputs(cwd, count, *args, jobs=1):
    """A campaign that gives each of `jobs` targets `count` inputs, however long that takes."""
    done = Path(tempfile.mkdtemp(dir=cwd.parent))
    script = f'{shutil.which("afl-fuzz")} -E {count} "$@" && touch {done}/$$ && exec sleep 600'
    options = ["--time", "600", "--jobs", str(jobs), "--stop-on-first", "--format", "json"]
    command, env = [PROGRAM, "fuzz", *options, *args], with_fuzzer(done, script)
    with subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.PIPE) as running:
        try:
            wait_for(lambda: running.poll() is not None or len(list(done.glob("[0-9]*"))) == jobs)
        finally:
            running.send_signal(signal.SIGINT)
        said = running.communicate()[0]
    assert running.returncode == 130, said
    return json.loads(said)["targets"]


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def statistic(instance, name):
    return re.search(rf"^{name} +: ([\d.]+)", (instance / "fuzzer_stats").read_text(), re.M)[1]


@pytest.mark.parametrize(
    "entry",
    [
        "guarded.py:magic",
        "guarded.py:fields",
        "guarded.py:numbers",
        "guarded.py:nested",
        "guarded.js:nested",
        "guarded.php:magic",
        "guarded.rb:fields",
        "Guarded.java:numbers",
    ],
)
def test_a_guarded_flaw_is_proved_with_a_short_input(entry):
    [target] = fuzz(SAMPLES, entry)
    [finding] = target["findings"]
    assert finding["file"] == entry.split(":")[0]
    assert len(finding["input"]) < 120 and "nyxfzqkwv" not in finding["input"]


def test_safe_twins_are_reached_and_not_confirmed(tmp_path):
    shutil.copy(SAMPLES / "guarded.py", tmp_path)
    names = ["magic_safe", "fields_safe", "numbers_safe", "nested_safe"]
    write_project(tmp_path, {}, [{"name": name, "entry": f"guarded.py:{name}"} for name in names])
    targets = fuzz_inputs(tmp_path, 1500, "--out", "out", jobs=4)
    assert [target["status"] for target in targets] == ["not_confirmed"] * 4
    assert targets[0]["sinks"][0]["sink"] == "os.system"
    instances = list(tmp_path.glob("out/*/main"))
    assert len(instances) == 4
    assert all(float(statistic(instance, "stability")) >= 98 for instance in instances)


def test_a_library_s_one_search_for_its_settings_is_no_coverage(tmp_path):
    shutil.copy(SAMPLES / "Guarded.java", tmp_path)
    [target] = fuzz_inputs(tmp_path, 1000, "Guarded.java:numbers_safe", "--out", "out")
    assert target["status"] == "not_confirmed"
    assert float(statistic(tmp_path / "out" / "main", "stability")) >= 98


@pytest.mark.parametrize("entry", ["py:xml", "py:ini", "js:url", "js:pattern", "java:properties"])
def test_a_library_s_format_is_written_with_the_keys_that_the_code_asks_for(project, entry):
    write_project(project, {}, [{"entry": f"formats.{entry}", "classes": ["command-injection"]}])
    [target] = fuzz(project)
    assert classes(target) == ["command-injection"]


def test_a_function_that_does_its_job_does_not_stop_a_campaign(tmp_path):
    source = "import os\ndef a(command): os.system(command)\ndef b(name): os.system('ls ' + name)\n"
    write_project(tmp_path, {"tools.py": source})
    targets = fuzz_inputs(tmp_path, 500, jobs=2)
    assert [classes(target) for target in targets] == [[], ["command-injection"]]


def test_an_old_finding_does_not_stop_a_campaign_and_a_target_that_is_left_is_a_gap(project):
    write_project(project, {}, [{"entry": "app.py:plain"}, {"entry": "app.py:raises"}])
    first, second = fuzz(project, "--format", "json", "--output", "old.json")
    assert classes(first) == ["command-injection"] and second["status"] == "skipped"
    [gap] = json.loads((project / "old.json").read_text())["gaps"]
    assert (gap["kind"], gap["target"]) == ("limit", "app.py:raises")
    [target] = fuzz_inputs(project, 500, "app.py:plain", "--baseline", "old.json")
    assert [finding["new"] for finding in target["findings"]] == [False]


def test_a_seed_that_is_too_long_to_fuzz_is_a_gap(project):
    write_project(project, {}, [{"entry": "app.py:plain", "seeds": ["word" * 1250]}])
    fuzz(project, "--format", "json", "--output", "report.json")
    gaps = json.loads((project / "report.json").read_text())["gaps"]
    assert ["longer than 4096 bytes" in gap["reason"] for gap in gaps] == [True]


@pytest.mark.parametrize("function", ["parser", "search"])
def test_quick_inputs_run_in_volleys_and_list_their_sink_once(tmp_path, function):
    env = with_fuzzer(tmp_path, f'exec {shutil.which("afl-fuzz")} -E 1500 "$@"')
    options = ["--jobs", 1, "--time", AMPLE, "--out", tmp_path / "out", "--format", "json"]
    done = nyx("fuzz", f"guarded.py:{function}", *options, cwd=SAMPLES, env=env)
    [target] = json.loads(done.stdout)["targets"]
    assert [sink["sink"] for sink in target["sinks"]] == ["sqlite3.Connection.execute"]
    assert target["executions"] > 1000 + int(statistic(tmp_path / "out" / "main", "execs_done"))


def test_a_volley_that_ends_the_worker_or_calls_the_kernel_hides_nothing(project):
    [target] = fuzz(project, "app.py:erratic")
    assert classes(target) == ["path-traversal"]


@pytest.mark.parametrize("name", ["packet", "token"])
def test_findings_become_a_regression_corpus(project, name):
    [target] = fuzz(project, f"app.py:{name}", "--save-corpus", "saved")
    replayed = run_targets(project, "--corpus", "saved", f"app.py:{name}")[f"app.py:{name}"]
    assert [f["id"] for f in replayed["findings"]] == [f["id"] for f in target["findings"]] != []


@pytest.mark.parametrize("sandbox", ["namespaces", "landlock"])
def test_only_fixed_commands_start(project, sandbox):
    entry = "app.py:tells_on_processes"
    assert classes(run_targets(project, entry, "--sandbox", sandbox)[entry]) == ["code-injection"]
    [held] = fuzz_inputs(project, 500, entry, "--sandbox", sandbox)
    assert held["findings"] == [] and held["sinks"]
    [asking] = fuzz(project, "app.py:asks_first", "--sandbox", sandbox)
    assert classes(asking) == ["command-injection"]


def try_input(project, entry, text):
    """What the opening of a campaign and one further input come to."""
    (project / "input").write_text(text)
    with (project / "input").open() as given:
        return nyx("afl-target", entry, cwd=project, stdin=given)


@pytest.mark.parametrize("way", ["scripts", "pipes", "shells"])
def test_a_command_that_may_read_the_input_does_not_start(project, way):
    done = try_input(project, f"app.py:tells_on_{way}", "go~ word")
    assert done.returncode == 0, done.stdout


def test_an_input_that_ends_the_worker_hides_no_other_doubt(project):
    done = try_input(project, "app.py:dies_or_hides", "go~ die")
    assert done.returncode == 3 and "records_lost" in done.stdout


def test_a_route_is_fuzzed(project):
    runtime = str(TOOLS / "venv" / "bin" / "python")
    write_project(project, {}, [{"app": "web.py:app", "runtime": runtime}])
    [target] = fuzz(project, "web.py:app")
    [finding] = target["findings"]
    assert (finding["route"], finding["parameter"]) == ("GET /print", "ticket")
    assert finding["input"].startswith("plotter~4711~")
    assert all(route["exercised"] for route in target["routes"])


def test_a_program_brings_its_own_coverage(project):
    build = ["afl-clang-fast", "-g", "-O0", "-o", "tool", "tool.c"]
    subprocess.run(build, cwd=project, check=True, env={**os.environ, "AFL_DONT_OPTIMIZE": "1"})
    target = {"name": "tool", "command": ["./tool"], "classes": ["command-injection"]}
    write_project(project, {}, [target])
    [target] = fuzz(project)
    [finding] = target["findings"]
    assert finding["input"].startswith("{}~") and finding["line"] == 13
    assert not [note for note in target["limitations"] if "no coverage" in note]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_campaign_resumes_with_nothing_lost(project, ending):
    out = project.parent / "out"
    command = [PROGRAM, "fuzz", "app.py:token", "--jobs", "2", "--out", out, "--time", "600"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as first:
        wait_for(lambda: list(out.glob("findings/*.json")) and len(list(out.glob("*/*stats"))) > 1)
        fuzzers = [statistic(out / name, "fuzzer_pid") for name in ("main", "worker1")]
        first.send_signal(ending)
        said = first.communicate()[0]
    assert ending == signal.SIGKILL or (first.returncode == 130 and "code-injection" in said)
    wait_for(lambda: not any(Path(f"/proc/{pid}/exe").exists() for pid in fuzzers))

    queued = {path.read_bytes() for path in out.glob("main/queue/id*")}
    [stored] = out.glob("findings/*.json")
    (out / "main" / "fuzzer_stats").write_text("")
    [target] = fuzz(project, "app.py:token", "--out", out)
    assert [finding["id"] for finding in target["findings"]] == [stored.stem]
    assert int(statistic(out / "main", "corpus_count")) >= len(queued) > 1
    assert nyx("repro", stored, cwd=project).returncode == 1


def test_a_campaign_of_the_first_format_opens(tmp_path):
    shutil.copytree(ROOT / "tests" / "formats" / "campaign-1", tmp_path, dirs_exist_ok=True)
    [stored] = tmp_path.glob("out/findings/*.json")
    # What is left if afl-fuzz is killed while it deletes the queue from which it resumed.
    write_project(tmp_path, {"out/main/_resume/id:000000,orig:first": "start"})
    [target] = fuzz(tmp_path / "targets", "app.py:unlock", "--out", "../out")
    assert [finding["id"] for finding in target["findings"]] == [stored.stem]
    assert b"known good" in {path.read_bytes() for path in tmp_path.glob("out/main/queue/id*")}


def test_errors_leave_the_folder_untouched(project, tmp_path):
    out = tmp_path / "out"
    write_project(project, {"broken.py": "import no_such_module\ndef f(x): pass"})

    def refused(*args, **options):
        done = nyx("fuzz", "--out", out, *args, cwd=project, **options)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    assert "apt-get install afl++" in refused("app.py:plain", env={"PATH": str(tmp_path)})
    assert "no_such_module" in refused("broken.py:f")
    assert "--sandbox none" in refused("app.py:plain", "--sandbox", "none")
    assert not out.exists()
    fuzz(project, "app.py:plain", "--out", out)
    before = snapshot(out)
    assert "another target, app.py:plain" in refused("app.py:raises")
    assert snapshot(out) == before
    (out / "campaign.json").unlink()
    assert "holds no campaign" in refused("app.py:plain")


def test_a_fuzzer_that_gives_up_is_no_clean_result(project):
    env = with_fuzzer(project, "echo '[-] PROGRAM ABORT : no room'")
    done = nyx("fuzz", "app.py:raises", cwd=project, env=env)
    assert done.returncode == 3 and "no room" in done.stdout


def stock_afl(project, entry, *limit, **settings):
    write_project(project, {"in/seed": "hello"})
    for name in ("I_DONT_CARE_ABOUT_MISSING_CRASHES", "SKIP_CPUFREQ", "NO_AFFINITY", "NO_UI"):
        settings[f"AFL_{name}"] = "1"
    command = ["afl-fuzz", *limit, "-i", "in", "-o", "../out", "--", PROGRAM, "afl-target", entry]
    subprocess.run(command, cwd=project, env={**os.environ, **settings}, check=True)
    return sorted(project.parent.glob("out/default/crashes/id*"))


def test_stock_afl_finds_a_plain_injection(project):
    crashes = stock_afl(project, "app.py:plain", "-V", str(AMPLE), AFL_BENCH_UNTIL_CRASH="1")
    with crashes[0].open() as crash:
        done = nyx("afl-target", "app.py:plain", cwd=project, stdin=crash)
    assert done.returncode == 1 and "command-injection" in done.stdout


def test_an_exception_is_no_crash(project):
    assert stock_afl(project, "app.py:raises", "-E", "3000") == []
    assert int(statistic(project.parent / "out" / "default", "corpus_count")) > 1
