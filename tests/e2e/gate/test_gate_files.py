"""Baselines, suppressions, shards, bundles, and several reports from one run."""

import json
import os
import resource
import shutil

import pytest
from repository import findings, start
from support import ROOT, nyx, run_targets, write_project

FORMATS = ["text", "json", "sarif", "junit", "markdown", "html"]
STORED = ROOT / "tests" / "formats"
APP = """
    import os, shlex

    def ping(host):
        os.system("echo ping " + host)

    def quoted(host):
        os.system("echo ping " + shlex.quote(host))

    def refuses(host):
        raise ValueError("no")

    def raw(host):
        os.system(b"echo \\xff " + host.encode())

    def both(host):
        os.system("echo one " + host)
        os.system("echo two " + host)
"""
NAMES = ["ping", "quoted", "refuses", "raw"]
TARGETS = [{"name": n, "entry": f"app.py:{n}", "classes": ["command-injection"]} for n in NAMES]


def every_format(folder):
    folder.mkdir()
    return [word for name in FORMATS for word in ("--format", name, "--output", folder / name)]


def refused(done, cause):
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert cause in done.stderr


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A project, with its reports, bundles and three shards beside it."""
    top = tmp_path_factory.mktemp("whole")
    manifest = {"targets": TARGETS, "suppressions": [{"target": "refuses", "reason": "Strict."}]}
    start(top / "repo", {"sub/app.py": APP, "sub/nyx-dyn.json": json.dumps(manifest)})
    here = top / "repo" / "sub"
    done = nyx("run", *every_format(top / "reports"), "--bundles", top / "bundles", cwd=here)
    assert (done.returncode, done.stdout) == (1, "")
    for index in (1, 2, 3):
        shard = ["--shard", f"{index}/3", "--format", "json", "--output", top / f"{index}.json"]
        nyx("run", *shard, cwd=here)
    return top


@pytest.fixture
def project(whole, tmp_path):
    return shutil.copytree(whole / "repo", tmp_path / "copy") / "sub"


def found_in(whole, name):
    report = json.loads((whole / "reports/json").read_text())
    return next(each for each in report["targets"] if each["name"] == name)["findings"][0]


def edit(project, old, new):
    text = (project / "app.py").read_text()
    assert old in text
    (project / "app.py").write_text(text.replace(old, new, 1))


def test_merged_shards_equal_the_whole_run_in_every_format(whole, project):
    shards = [whole / f"{index}.json" for index in (3, 1, 2)]
    assert nyx("merge", *shards, *every_format(project / "out"), cwd=project).returncode == 1
    for name in FORMATS:
        assert (project / "out" / name).read_bytes() == (whole / "reports" / name).read_bytes()
    assert "argument_b64" in found_in(whole, "raw")


def test_a_shard_may_be_empty(project):
    for index in (1, 2):
        shard = ["--shard", f"{index}/2", "--format", "json", "-o", f"{index}.json"]
        assert nyx("run", "quoted", *shard, cwd=project).returncode == 0
    assert "1 target:" in nyx("merge", "1.json", "2.json", cwd=project).stdout


def test_a_missing_repeated_or_foreign_shard_is_refused(whole, project):
    def merge(*more):
        return nyx("merge", whole / "1.json", whole / "2.json", *more, cwd=project)

    refused(merge(), "missing shard 3/3")
    refused(merge(whole / "3.json", whole / "2.json"), "both shard 2/3")
    refused(merge(whole / "reports/json"), "whole run")
    third = ["run", "--shard", "3/3", "--format", "json", "-o", "other.json"]
    nyx(*third, "--seed", "7", cwd=project)
    refused(merge("other.json"), "seed")
    edit(project, "ping", "pong")
    nyx(*third, cwd=project)
    refused(merge("other.json"), "another run")


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "1/", "/2", "1/2x", "-1/2", "1/99999999999"])
def test_a_bad_shard_number(project, shard):
    refused(nyx("run", "--shard", shard, cwd=project), "I/N")


def test_formats_and_outputs_pair_up(whole, project):
    def merge(*args):
        return nyx("merge", whole / "reports/json", *args, cwd=project)

    text = (whole / "reports/text").read_text()
    assert merge("--format", "sarif", "--output", "a", "--format", "text").stdout == text
    assert merge("--format", "text", "--format", "sarif", "--output", "b").stdout == text
    merge("--format", "sarif", "--format", "text", "--output", "c", "--output", "d")
    for name in "abc":
        assert json.loads((project / name).read_text())["version"] == "2.1.0"
    refused(merge("--format", "json", "--format", "text"), "standard output")
    refused(merge("--format", "json", "-o", "a", "--format", "text", "-o", "./a"), "two reports")
    refused(merge("-o", "a", "-o", "b"), "--format of its own")


def test_a_report_to_a_descriptor_keeps_what_its_file_held(whole, project):
    log = project / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        name = f"/dev/fd/{stream.fileno()}"
        nyx("merge", whole / "reports/json", "-o", name, cwd=project, pass_fds=[stream.fileno()])
    assert log.read_text() == "earlier\n" + (whole / "reports/text").read_text()


def test_a_report_that_does_not_fit_leaves_the_old_one_whole(whole, project):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (project / "report").write_text("old")
    done = nyx("merge", whole / "reports/json", "-o", "report", cwd=project, preexec_fn=limit)
    assert done.returncode == 2
    assert "cannot write report" in done.stderr
    assert [path.read_text() for path in project.glob("report*")] == ["old"]


def test_a_baseline_passes_what_it_has_and_no_more(whole, project):
    def run():
        args = ["--baseline", whole / "reports/json", "--seed", "9", "--format", "json"]
        done = nyx("run", "ping", *args, cwd=project)
        return done.returncode, [finding["new"] for finding in findings(json.loads(done.stdout))]

    edit(project, "def ping(host):", "def ping(host):\n    host = host.strip()")
    assert run() == (0, [False])
    edit(project, "host = host.strip()", 'os.system("echo first " + host)')
    assert run() == (1, [True, False])


def test_cut_off_and_foreign_files_are_refused(whole, project):
    report = (whole / "reports/json").read_text()
    bundle = (whole / "bundles" / f"{found_in(whole, 'ping')['id']}.json").read_text()
    for command, own, other in (
        (["run", "--baseline"], report, bundle),
        (["merge"], report, bundle),
        (["repro"], bundle, report),
    ):
        foreign = [other, "", "{}", "[]", (whole / "reports/sarif").read_text()]
        foreign += [json.dumps({"schema": 1, "targets": TARGETS})]
        cut_off = [own[:length] for length in range(1, len(own) - 1, len(own) // 7)]
        for text in (*foreign, *cut_off):
            (project / "given.json").write_text(text)
            refused(nyx(*command, "given.json", cwd=project), "given.json")
        (project / "given.json").write_text(own.replace('"schema": 1', '"schema": 2'))
        refused(nyx(*command, "given.json", cwd=project), "needs a newer nyx-dyn")
        refused(nyx(*command, "absent.json", cwd=project), "cannot read absent.json")

    (project / "given.json").write_text(bundle.replace('"folder": "sub"', '"folder": "../.."'))
    refused(nyx("repro", "given.json", cwd=project), "leads out")


def suppress(project, *rules):
    (project / "nyx-dyn.json").write_text(json.dumps({"targets": TARGETS, "suppressions": rules}))


@pytest.mark.parametrize("expires, lapsed", [("2999-12-31", False), ("2001-01-01", True)])
def test_a_suppression_holds_until_it_expires(whole, project, expires, lapsed):
    terms = {"reason": "Internal only.", "expires": expires}
    suppress(
        project, {"id": found_in(whole, "ping")["id"], **terms}, {"target": "refuses", **terms}
    )
    for name, status in (("ping", 1), ("refuses", 3)):
        done = nyx("run", name, "quoted", cwd=project)
        assert done.returncode == (status if lapsed else 0)
        assert "Internal only." in done.stdout


def test_an_old_finding_does_not_excuse_an_unfinished_target(tmp_path):
    source = """
        import os
        def f(text):
            os.system("echo " + text)
            os.kill(os.getpid(), 9)
    """
    write_project(
        tmp_path, {"app.py": source}, [{"entry": "app.py:f", "classes": ["command-injection"]}]
    )
    assert nyx("run", "--format", "json", "-o", "old.json", cwd=tmp_path).returncode == 1
    formats = ["--format", "junit", "-o", "junit.xml", "--format", "markdown"]
    done = nyx("run", "--baseline", "old.json", *formats, cwd=tmp_path)
    assert done.returncode == 3
    assert "no new finding, but 1 inconclusive target" in done.stdout
    junit = (tmp_path / "junit.xml").read_text()
    assert 'errors="1"' in junit and '<error type="crashed"' in junit


def test_suppressing_a_target_does_not_hide_its_findings(project):
    suppress(project, {"target": "ping", "reason": "Flaky."})
    assert nyx("run", "ping", cwd=project).returncode == 1


@pytest.mark.parametrize(
    "rule, cause",
    [
        ({"id": "0123456789abcdef"}, '"reason" is missing'),
        ({"id": "0123456789abcdef", "reason": " "}, '"reason" is empty'),
        ({"id": "ping", "reason": "r"}, "no finding's or gap's id"),
        ({"reason": "r"}, "either"),
        ({"target": "pong", "reason": "r"}, "no target is named"),
        ({"target": "ping", "reason": "r", "expires": "2030-02-30"}, "YYYY-MM-DD"),
        ({"target": "ping", "reason": "r", "expire": "2030-02-01"}, 'did you mean "expires"'),
    ],
)
def test_a_faulty_suppression(project, rule, cause):
    suppress(project, rule)
    done = nyx("run", cwd=project)
    refused(done, cause)
    assert "nyx-dyn.json:1:" in done.stderr


@pytest.mark.parametrize(
    "old, new, status",
    [
        ("import os", "\n\nimport os", 1),
        ('"echo ping " + host', '"echo ping " + shlex.quote(host)', 0),
        ('"echo ping " + host', '"echo ping \'" + host + "\'"', 1),
        (
            "def ping(host):",
            'def ping(host):\n    if not host.isalnum(): raise ValueError("no")',
            0,
        ),
        ("def ping", "def pong", 3),
        ("import os", "import absent, os", 3),
    ],
    ids=["moved", "fixed", "half-fixed", "validated", "gone", "broken"],
)
def test_repro(whole, project, old, new, status):
    edit(project, old, new)
    bundle = whole / "bundles" / f"{found_in(whole, 'ping')['id']}.json"
    assert nyx("repro", bundle, cwd=project.parent).returncode == status


def test_repro_without_the_targets_file(whole, project):
    (project / "app.py").unlink()
    done = nyx("repro", whole / "bundles" / found_in(whole, "ping")["id"], cwd=project)
    assert done.returncode == 3
    assert "cannot find app.py" in done.stdout


def test_repro_tells_two_flaws_of_one_function_apart(project):
    [target] = run_targets(project, "app.py:both", "--bundles", "out").values()
    edit(project, '"echo one " + host', '"echo one " + shlex.quote(host)')
    bundles = [f"out/{finding['id']}.json" for finding in target["findings"]]
    assert [nyx("repro", bundle, cwd=project).returncode for bundle in bundles] == [0, 1]


def test_bundles_replay_plants_sequences_and_predicates_and_hold_no_secret(tmp_path):
    code = """
        import os
        HERE = os.path.dirname(__file__)
        held = []

        def planted(name):
            if os.path.exists(os.path.join(HERE, name)):
                os.system("echo " + os.environ["TOKEN"] + os.environ["KEY"] + HERE + name)

        def late(name):
            if held:
                os.system("echo " + held.pop())
            held.append(name)
    """
    tests = [{"CalleeEquals": "os.system"}, {"AnyArgContains": "%{marker}"}]
    payload = {"id": "own", "attack": "%{marker}", "control": "{marker}", "predicates": tests}
    corpus = json.dumps({"class": "sql-injection", "payloads": [payload]})
    secrets = {"env": {"KEY": "first-hidden-value"}, "pass_env": ["TOKEN"]}
    targets = [
        {"entry": "flow.py:planted", "classes": ["command-injection"], **secrets},
        {"entry": "flow.py:late", "classes": ["command-injection"]},
        {"entry": "app.py:quoted", "classes": ["sql-injection"]},
    ]
    files = {"flow.py": code, "app.py": APP, "own.json": corpus}
    first = write_project(tmp_path / "first", files, targets)
    env = {**os.environ, "TOKEN": "second-hidden-value"}
    corpora = ["--corpus", "curated", "--corpus", "own.json"]
    run_targets(first, *corpora, "--bundles", tmp_path / "out", env=env)

    second = first.rename(tmp_path / "second")
    bundles = list((tmp_path / "out").iterdir())
    assert len(bundles) == len(targets)
    for bundle in bundles:
        assert "hidden-value" not in bundle.read_text()
        assert str(tmp_path) not in bundle.read_text()
        done = nyx("repro", bundle, cwd=second, env=env)
        assert done.returncode == 1
        assert "the bundle's input still proves it" in done.stdout


def test_stored_files_of_schema_1_still_open():
    project = STORED / "bundle-1" / "targets"
    assert nyx("repro", "../bundle.json", cwd=project).returncode == 1
    report = STORED / "report-1" / "report.json"
    assert nyx("run", "--baseline", report, "app.py:ping", cwd=project).returncode == 0
    done = nyx("merge", report, cwd=project)
    assert done.returncode == 1
    assert 'os.system("echo ping " + host)' in done.stdout
