"""verify: a verdict on each of a scanner's alerts, in every format, from logs of every shape."""

import json
import os
import re
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import PROGRAM, nyx, write_project

SAMPLES = Path(__file__).parent.parent / "targets" / "verify"
FORMATS = ["text", "json", "sarif", "junit", "markdown", "html"]
CWES = (78, 79, 89, 502, 601, 703)
RULES = [{"id": f"R{cwe}", "properties": {"tags": [f"external/cwe/cwe-{cwe}"]}} for cwe in CWES]
WITH_FLASK = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
PING = {"src/my app.py": 'import os\ndef ping(host):\n    os.system("echo " + host)\n'}


def result(uri, line, cwe=78, region=None, **artifact):
    place = {
        "artifactLocation": {"uri": uri, **artifact},
        "region": {"startLine": line, **(region or {})},
    }
    return {
        "ruleId": f"R{cwe}",
        "message": {"text": "x"},
        "locations": [{"physicalLocation": place}],
    }


def log(*runs, **members):
    tool = {"driver": {"name": "scanner", "rules": RULES}}
    return {"version": "2.1.0", "runs": [{"tool": tool, "results": r, **members} for r in runs]}


def verify(project, content, *args, encoding="utf-8", **options):
    (project / "scan.sarif").write_text(json.dumps(content), encoding=encoding)
    return nyx("verify", "scan.sarif", *args, cwd=project, **options)


def outcomes(done):
    return [each["reason"] or each["status"] for each in json.loads(done.stdout)["targets"]]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = shutil.copytree(SAMPLES, tmp_path_factory.mktemp("verify") / "shop")
    marked = {
        mark[2]: result(path.name, number, int(mark[1]))
        for path in sorted(project.glob("*.py"))
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (mark := re.search(r"# alert: (\d+) (\w+)", line))
    }
    marked["repeated"] = marked["joined"]
    results = list(marked.values())
    content = log(results[:5], [], results[5:], properties={"big": 2**70 + 1})
    out = project.parent
    options = [word for name in FORMATS for word in ("--format", name, "-o", out / name)]
    done = verify(project, content, "--timeout", "20000", *options, env=WITH_FLASK)
    assert done.returncode == 1, done.stderr
    reports = {name: (out / name).read_text() for name in FORMATS}
    alerts = dict(zip(marked, json.loads(reports["json"])["targets"]))
    return SimpleNamespace(project=project, log=content, marked=marked, alerts=alerts, **reports)


def test_each_result_is_one_target_in_the_order_of_the_file(shop):
    targets = json.loads(shop.json)["targets"]
    places = [each["locations"][0]["physicalLocation"] for each in shop.marked.values()]
    assert [(each["alert"]["file"], each["alert"]["line"]) for each in targets] == [
        (place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places
    ]
    assert len({each["name"] for each in targets}) == len(targets)


@pytest.mark.parametrize(
    ("name", "flaw", "link"),
    [
        ("joined", "command-injection", "line"),
        ("repeated", "command-injection", "line"),
        ("argument", "command-injection", "line"),
        ("eval", "code-injection", "line"),
        ("built", "sql-injection", "text"),
        ("appended", "sql-injection", "text"),
        ("assembled", "sql-injection", "text"),
        ("returned", "sql-injection", "text"),
        ("property", "sql-injection", "line"),
        ("kept", "sql-injection", "line"),
        ("renamed", "sql-injection", "line"),
        ("namesake", "sql-injection", "line"),
        ("inherited", "sql-injection", "line"),
        ("manufactured", "sql-injection", "line"),
        ("handed", "sql-injection", "call"),
        ("stocked", "sql-injection", "line"),
        ("branched", "sql-injection", "line"),
        ("unpickled", "deserialization", "line"),
        ("wrapped", "sql-injection", "call"),
        ("page", "xss", "text"),
        ("started", "xss", "handler"),
        ("redirect", "open-redirect", "handler"),
    ],
)
def test_confirmed(shop, name, flaw, link):
    target = shop.alerts[name]
    assert target["status"] == "confirmed"
    assert [finding["class"] for finding in target["findings"]] == [flaw]
    assert (target["alert"]["link"], target["alert"]["private"]) == (link, False)


@pytest.mark.parametrize(
    ("name", "reached"),
    [
        ("quoted", "with_input"),
        ("bound", "with_input"),
        ("escaped", "with_input"),
        ("delegated", "with_input"),
        ("constant", "without_input"),
        ("planned", "without_input"),
    ],
)
def test_not_confirmed_says_how_the_line_was_reached(shop, name, reached):
    target = shop.alerts[name]
    assert (target["status"], target["alert"]["reached"]) == ("not_confirmed", reached)
    assert bool(target["sinks"]) == (reached == "with_input")
    assert ("made safe" in target["detail"]) == (reached == "with_input")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("unreached", "line_not_reached"),
        ("lookalike", "line_not_reached"),
        ("shielded", "found_nearby"),
        ("empty", "data_from_file"),
        ("read", "data_from_file"),
        ("stored", "data_from_file"),
        ("launched", "names_program"),
        ("bystander", "found_nearby"),
        ("unloadable", "load_failed"),
        ("assertion", "not_injection"),
        ("import", "import_only"),
    ],
)
def test_inconclusive_gives_the_reason(shop, name, reason):
    target = shop.alerts[name]
    assert (target["status"], target["reason"], target["findings"]) == ("inconclusive", reason, [])


def test_a_proof_from_a_private_helper_says_so(shop):
    guarded, exposed = shop.alerts["guarded"], shop.alerts["exposed"]
    assert guarded["status"] == exposed["status"] == "confirmed"
    assert guarded["alert"]["private"]
    assert "private helper" in guarded["limitations"][0]
    assert not exposed["alert"]["private"]
    assert exposed["findings"][0]["callers"][-1]["function"] == "whisper"


def test_sarif_is_the_scanners_own_with_a_verdict_on_each_result(shop):
    returned = json.loads(shop.sarif)
    results = [each for run in returned["runs"] for each in run["results"]]
    verdicts = [each.pop("properties")["nyx-dyn"] for each in results]
    assert [each["status"] for each in verdicts] == [t["status"] for t in shop.alerts.values()]
    assert json.dumps(returned) == json.dumps(shop.log)


def test_every_format_names_the_alerts_and_can_be_made_from_the_json(shop):
    cases = {case.get("name"): case for case in ET.fromstring(shop.junit).iter("testcase")}
    for name, tag in {"joined": "failure", "unreached": "error", "import": "skipped"}.items():
        assert cases[shop.alerts[name]["name"]].find(tag) is not None
    for name in set(FORMATS) - {"sarif"}:
        assert shop.alerts["joined"]["name"] in getattr(shop, name)
        again = nyx("merge", "../json", "--format", name, cwd=shop.project)
        assert (again.returncode, again.stdout) == (1, getattr(shop, name))


def test_paths_from_anywhere_lead_into_the_project_and_never_out(tmp_path):
    project = write_project(tmp_path / "project", PING)
    outside = write_project(tmp_path / "outside", PING) / "src" / "my app.py"
    (project / "link.py").symlink_to(outside)
    rows = [
        (result("src/my%20app.py", 3), "confirmed"),
        (result(".\\src\\my app.py", 3), "confirmed"),
        (result("C:\\work\\shop\\src\\my app.py", 3), "confirmed"),
        (result("file:///c%3A/work/shop/src/my%20app.py", 3), "confirmed"),
        (result("file://server/share/src/my%20app.py", 3), "confirmed"),
        (result((project / "src" / "my app.py").as_uri(), 3), "confirmed"),
        (result("/builds/shop/src/my app.py", 3), "confirmed"),
        (result("project/src/my app.py", 3), "confirmed"),
        (result("my%20app.py", 3, uriBaseId="SRC"), "confirmed"),
        (result("src/my%20app.py", 3, uriBaseId="%SRCROOT%"), "confirmed"),
        (result("/builds/shop/old/src/my app.py", 3), "file_missing"),
        (result("old/src/my app.py", 3), "file_missing"),
        (result("src/my app.py%00.txt", 3), "file_missing"),
        (result("src", 3), "file_missing"),
        (result("../outside/src/my app.py", 3), "outside_project"),
        (result("%2e%2e%2foutside/src/my app.py", 3), "outside_project"),
        (result(outside.as_uri(), 3), "outside_project"),
        (result("link.py", 3), "outside_project"),
        (result("/elsewhere/node_modules/src/my app.py", 3), "outside_project"),
        (result("src/my app.py", 99), "stale_location"),
        (result("src/my app.py", 2, region={"snippet": {"text": "os.system("}}), "stale_location"),
        ({"ruleId": "R78", "message": {"text": "x"}}, "no_location"),
    ]
    bases = {"SRC": {"uri": "src/", "uriBaseId": "TOP"}, "TOP": {"uri": "file:///D:/a/shop/"}}
    content = log([each for each, _ in rows], originalUriBaseIds=bases)
    done = verify(project, content, "--format", "json", "--trace", encoding="utf-8-sig")
    assert outcomes(done) == [expected for _, expected in rows]
    assert len(set(re.findall(r"^(.*?) \[", done.stderr, re.M))) == 1


def test_a_target_of_the_manifest_gets_to_a_line_that_no_other_does(tmp_path):
    source = (SAMPLES / "shop.py").read_text()
    line = source[: source.index("78 unreached")].count("\n") + 1
    target = {"entry": "shop.py:locked", "env": {"UNLOCKED": "1"}}
    write_project(tmp_path / "p", {"shop.py": source}, [target])
    options = ["--config", "p/nyx-dyn.json", "--format", "json"]
    assert outcomes(verify(tmp_path, log([result("shop.py", line)]), *options)) == ["confirmed"]


def test_an_application_is_set_up_from_a_made_up_command_line(tmp_path):
    source = """\
        import argparse, sqlite3
        import flask
        app = flask.Flask(__name__)
        @app.route("/")
        def rows():
            db = sqlite3.connect(app.config["FILE"])
            return str(len(db.execute("SELECT " + flask.request.args["q"]).fetchall()))
        def init_database(path):
            app.config["FILE"] = path
        def configure():
            parser = argparse.ArgumentParser()
            parser.add_argument("file")
            init_database(parser.parse_args().file)
            return {"port": 80}
        if __name__ == "__main__":
            options = configure()
            app.run(**options)
    """
    write_project(tmp_path, {"viewer.py": source})
    done = verify(tmp_path, log([result("viewer.py", 7, 89)]), "--format", "json", env=WITH_FLASK)
    assert outcomes(done) == ["confirmed"]


def test_a_slow_target_is_cut_short_and_clears_nothing(tmp_path):
    source = """\
        import sqlite3, time
        def find(a, b, c, d, e, f, g, h):
            sqlite3.connect(":memory:").execute("SELECT ?", [a])
            time.sleep(0.02)
    """
    write_project(tmp_path, {"slow.py": source})
    options = ["--timeout", "200", "--format", "json"]
    done = verify(tmp_path, log([result("slow.py", 3, 89)]), *options)
    assert outcomes(done) == ["out_of_time"]


@pytest.mark.parametrize(
    ("content", "status"),
    [(log(), 0), (log([]), 0), (log([result("a.py", 1, 703)]), 0), (log([result("a.py", 1)]), 3)],
)
def test_only_an_injection_alert_casts_doubt(tmp_path, content, status):
    options = ["--format", "json", "-o", "report.json", "--format", "sarif"]
    done = verify(tmp_path, content, *options, encoding="utf-16")
    assert done.returncode == status
    assert len(json.loads(done.stdout)["runs"]) == len(content["runs"])
    assert nyx("merge", "report.json", cwd=tmp_path).returncode == status


def test_what_cannot_be_read_names_the_cause_and_writes_nothing(tmp_path):
    done = verify(tmp_path, {"results": []}, "--format", "sarif", "-o", "scan.sarif")
    assert done.returncode == 2
    assert "scan.sarif is not SARIF" in done.stderr
    assert (tmp_path / "scan.sarif").read_text() == '{"results": []}'
    os.truncate(tmp_path / "scan.sarif", 513 << 20)
    assert "limit of 512 MiB" in nyx("verify", "scan.sarif", cwd=tmp_path).stderr
    assert "name one SARIF file" in nyx("verify", cwd=tmp_path).stderr


def test_a_large_log_takes_less_than_ten_times_its_size(tmp_path):
    results = [{**result("a.py", 1, 703), "properties": {"n": [0] * 50}}] * 40_000
    (tmp_path / "scan.sarif").write_text(json.dumps(log(results)))
    command = [PROGRAM, "verify", "scan.sarif", "--format", "json", "-o", os.devnull]
    # The peak of a forked child would count this process's own memory.
    with subprocess.Popen(
        [*command, "--format", "sarif"], cwd=tmp_path, stdout=subprocess.PIPE
    ) as child:
        child.stdout.read(1)
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
        assert child.stdout.read().count(b'"not_injection"') == len(results)
    assert int(peak[1]) * 1024 < 10 * (tmp_path / "scan.sarif").stat().st_size


def test_a_region_stops_before_its_end_column(tmp_path):
    code = 'import os\ndef ping(host):\n    os.system("echo up")\n    os.system("echo " + host)\n'
    write_project(tmp_path, {"app.py": code})
    ends = [result("app.py", 2, region={"endLine": 4, "endColumn": column}) for column in (1, 9)]
    before, within = outcomes(verify(tmp_path, log(ends), "--format", "json"))
    assert before != "confirmed" and within == "confirmed"


def test_a_result_that_claims_no_flaw_is_out_of_scope(tmp_path):
    gone = result("gone.py", 3)
    marks = [{"kind": "pass"}, {"kind": "notApplicable"}, {"baselineState": "absent"}]
    done = verify(tmp_path, log([gone | mark for mark in marks]), "--format", "json")
    assert (done.returncode, outcomes(done)) == (0, ["no_alert"] * 3)
    marks = [{"kind": "review"}, {"baselineState": "new"}, {"suppressions": [{"kind": "inSource"}]}]
    done = verify(tmp_path, log([gone | mark for mark in marks]), "--format", "json")
    assert (done.returncode, outcomes(done)) == (3, ["file_missing"] * 3)


def test_the_punctuation_of_a_document_makes_no_attack_of_a_control(tmp_path):
    source = """
        import json, os
        def greet(text):
            name = json.loads(text)["name"]
            os.system("echo one " + name)
            if name.isalnum():
                os.system("echo two " + name)
    """
    write_project(tmp_path, {"app.py": source})
    done = verify(tmp_path, log([result("app.py", 6)]), "--format", "json")
    assert outcomes(done) == ["found_nearby"]


@pytest.mark.parametrize("finished, status", [(True, 0), (False, 3)])
def test_a_scan_that_failed_is_not_clean(tmp_path, finished, status):
    done = verify(tmp_path, log([], invocations=[{"executionSuccessful": finished}]))
    assert done.returncode == status
    assert ("its scanner failed" in done.stdout) != finished
