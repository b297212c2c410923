"""SARIF, JUnit, Markdown and HTML, from one pull request in which every name is hostile."""

import base64
import hashlib
import json
import re
import subprocess
from html.parser import HTMLParser
from types import SimpleNamespace
from urllib.parse import unquote
from xml.etree import ElementTree

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from support import TOOLS, nyx, run_report, run_targets, write_project

HOSTILE = (
    '</pre><img src=x>"&amp; ]]> --> ``` `a` | @someone #1 \\[a](http://link.test) {0} '
    "www.link.test [[ATTACHMENT|x]] **b**"
)
UNPRINTABLE = "\n# heading\n```\r\x01\x1b[31m\u202e\uffff"
FOLDER = "sub folder"
HELPER = "<b>é #1?%41 [x](y) `z` @me.py"
NEW = f"new {HOSTILE}"
BROKEN = f"broken {HOSTILE}"

FILES = {
    "app.py": f"""
        import os
        import runpy

        helper = runpy.run_path({HELPER!r})

        def old(host):
            os.system("echo old " + host)

        def new(host):
            helper["send"](host)

        def accepted(host):
            helper["send"](host)

        def safe(name):
            os.path.exists(os.path.basename(name))

        def broken(text):
            raise ValueError({HOSTILE + UNPRINTABLE!r})
    """,
    HELPER: "def send(host): pass",
    "untouched.py": "def size(text): return len(text)",
    "harness.py": """
        import base64, json, os

        text = b"echo \\x01\\xff " + base64.b64decode(os.environ["NYX_PAYLOAD_B64"])
        record = {"sink_callee": "shell", "args": [{"kind": "Bytes", "value": list(text)}],
                  "captured_at_ns": 1, "payload_id": os.environ["NYX_PAYLOAD_ID"]}
        with open(os.environ["NYX_PROBE_PATH"], "a") as channel:
            print(json.dumps(record), file=channel)
    """,
}
FLAWED_HELPER = f"""
    import os

    def send(host):
        quoted = {(HOSTILE + UNPRINTABLE).encode()!r}
        os.system(b"true '" + quoted + b"' " + host.encode())  # </span><script>
"""
TARGETS = [
    {"name": NEW, "entry": "app.py:new"},
    {"name": "old", "entry": "app.py:old"},
    {"name": "accepted", "entry": "app.py:accepted"},
    {"name": "safe", "entry": "app.py:safe"},
    {"name": BROKEN, "entry": "app.py:broken"},
    {"name": "excused", "entry": "app.py:broken"},
    {"name": "untouched", "entry": "untouched.py:size"},
    {"name": "placeless", "harness": ["python3", "-IS", "harness.py"]},
]
FORMATS = ["json", "sarif", "junit", "markdown", "html"]


def write_reports(project, folder, *options, status=None):
    pairs = [word for name in FORMATS for word in ("--format", name, "--output", folder / name)]
    done = nyx("run", *options, *pairs, cwd=project)
    assert done.returncode in ([status] if status else [0, 1]), done.stderr
    return SimpleNamespace(**{name: (folder / name).read_bytes().decode() for name in FORMATS})


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    top = tmp_path_factory.mktemp("repository")
    targets = [target | {"classes": ["command-injection"]} for target in TARGETS]
    folder = write_project(top / FOLDER, FILES, targets)

    def git(*words):
        author = ["-c", "user.name=@someone `x` &amp;", "-c", "user.email=a@example.test"]
        subprocess.run(["git", *author, *words], cwd=top, check=True, capture_output=True)

    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    write_project(folder, {HELPER: FLAWED_HELPER})
    for name in ("app.py", "harness.py"):
        (folder / name).write_text("# Every line moves.\n" + (folder / name).read_text())
    accepted = run_targets(folder, "accepted")["accepted"]["findings"][0]["id"]
    suppressions = [
        {"id": accepted, "reason": HOSTILE},
        {"target": "excused", "reason": HOSTILE},
    ]
    manifest = {"targets": targets, "suppressions": suppressions}
    (folder / "nyx-dyn.json").write_text(json.dumps(manifest))
    git("commit", "-am", HOSTILE)
    return folder


@pytest.fixture(scope="module")
def reports(project, tmp_path_factory):
    return write_reports(project, tmp_path_factory.mktemp("reports"), "--since", "HEAD~")


@pytest.fixture(scope="module")
def sarif(reports):
    log = json.loads(reports.sarif)
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    assert run["columnKind"] == "utf16CodeUnits"
    return run


def results(run):
    return {result["properties"]["target"]: result for result in run["results"]}


def place(location):
    physical = location["physicalLocation"]
    uri = physical["artifactLocation"]["uri"]
    assert re.fullmatch(r"(?!/)([\w.~/-]|%[0-9A-F]{2})+", uri, re.ASCII)
    return unquote(uri), physical["region"]["startLine"]


def messages(value):
    if isinstance(value, dict):
        yield from [value["text"]] if "text" in value else []
        value = list(value.values())
    for item in value if isinstance(value, list) else []:
        yield from messages(item)


class Page(HTMLParser):
    """A page's tags with their attributes, and each run of text with the tags around it."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.open = [], [], []
        self.feed(html)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag not in ("meta", "br"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, text):
        self.texts.append((set(self.open), text))

    def inside(self, tag):
        return [text for around, text in self.texts if tag in around]


def test_sarif_rules_have_what_github_needs(sarif):
    rules = sarif["tool"]["driver"]["rules"]
    assert len({rule["id"] for rule in rules}) == len(rules) > 1
    for rule in rules:
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
        assert re.fullmatch(r"\d+\.\d", rule["properties"]["security-severity"])
        security, cwe = rule["properties"]["tags"]
        assert security == "security" and re.fullmatch(r"external/cwe/cwe-\d{3,}", cwe)
    for result in sarif["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"] == "command-injection"


def test_sarif_tells_new_from_old_and_omits_the_suppressed(sarif):
    states = {name: result["baselineState"] for name, result in results(sarif).items()}
    assert states == {NEW: "new", "old": "unchanged", "placeless": "unchanged"}


def test_sarif_places_are_encoded_paths_in_the_repository(sarif):
    found = results(sarif)
    assert place(found[NEW]["locations"][0]) == (f"{FOLDER}/{HELPER}", 5)
    assert place(found["placeless"]["locations"][0]) == (f"{FOLDER}/nyx-dyn.json", 1)
    steps = found[NEW]["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [place(step["location"]) for step in steps] == [
        (f"{FOLDER}/app.py", 11),
        (f"{FOLDER}/{HELPER}", 5),
    ]


def test_sarif_fingerprints_survive_a_moved_line(sarif, project, tmp_path):
    source = project / "app.py"
    source.write_text("\n\n" + source.read_text())
    (moved,) = json.loads(write_reports(project, tmp_path, "old").sarif)["runs"][0]["results"]
    before = results(sarif)["old"]
    assert place(moved["locations"][0])[1] == place(before["locations"][0])[1] + 2
    assert moved["partialFingerprints"] == before["partialFingerprints"]
    hashes = {each["partialFingerprints"]["primaryLocationLineHash"] for each in sarif["results"]}
    assert len(hashes) == len(sarif["results"])


def test_sarif_notifies_of_targets_without_a_verdict(sarif):
    notices = sarif["invocations"][0]["toolExecutionNotifications"]
    levels = {each["message"]["text"].split()[0]: each["level"] for each in notices}
    assert (levels["broken"], levels["excused:"], levels["untouched:"]) == (
        "warning",
        "note",
        "note",
    )


def test_sarif_messages_hold_no_link_or_placeholder(sarif):
    assert "{{0}}" in results(sarif)[NEW]["message"]["text"]
    for text in messages(sarif):
        unescaped = re.sub(r"\\[\\\[\]]|\{\{|\}\}", "", text)
        assert not re.search(r"[][{}<@]|://|www\.", unescaped), text


def test_junit_fails_only_on_what_is_new(reports):
    suite = ElementTree.fromstring(reports.junit.encode()).find("testsuite")
    outcomes = {
        case.get("name"): [child.tag for child in case if child.tag != "system-out"]
        for case in suite.iter("testcase")
    }
    assert outcomes == {target["name"]: [] for target in TARGETS} | {
        NEW: ["failure"],
        BROKEN: ["error"],
        "excused": ["skipped"],
        "untouched": ["skipped"],
    }
    counts = [suite.get(key) for key in ("tests", "failures", "errors", "skipped")]
    assert counts == ["8", "1", "1", "2"]
    assert HOSTILE + r"\n# heading\n```\r\x01\x1b[31m\u202e\uffff" in suite.findtext("*/failure")
    output = "".join(each.text for each in suite.iter("system-out"))
    assert r"echo \x01\xff" in output and "[[ATTACHMENT|" not in output


def test_markdown_keeps_foreign_text_in_code(reports):
    html = cmarkgfm.markdown_to_html_with_extensions(
        reports.markdown,
        options=Options.CMARK_OPT_UNSAFE,
        extensions=["table", "autolink", "strikethrough", "tasklist"],
    )
    page = Page(html)
    assert {tag for tag, _ in page.tags} == {"h2", "h3", "h4", "p", "pre", "code", "ul", "li"}
    assert page.inside("h2") == ["nyx-dyn: 1 new finding, and 1 inconclusive target"]
    prose = "".join(text for around, text in page.texts if "code" not in around)
    assert not re.search(r"[@#<>`|*\\]|link\.test", prose)
    (block,) = page.inside("pre")
    assert HOSTILE in block
    assert f"{FOLDER}/{HELPER}:5" in page.inside("h4")
    assert {f"{FOLDER}/app.py:8", "excused"} <= set(page.inside("li"))


def test_html_has_no_script_or_outside_resource(reports):
    page = Page(reports.html)
    assert not {tag for tag, _ in page.tags} & {"script", "img", "link", "iframe", "a", "form"}
    names = {name for _, attributes in page.tags for name in attributes}
    assert names <= {"lang", "charset", "name", "content", "http-equiv", "class", "id"}
    (style,) = page.inside("style")
    assert "url(" not in style and "@import" not in style
    (policy,) = [each["content"] for _, each in page.tags if "http-equiv" in each]
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';"), (
        f"STYLE_SHA256 in html_style.c should be {digest}"
    )
    assert not re.search("[\0-\x09\x0b-\x1f\u202e]", reports.html)


def test_html_shows_the_proof_and_the_gaps(reports):
    page = Page(reports.html)
    target = next(each for each in json.loads(reports.json)["targets"] if each["name"] == NEW)
    (finding,) = target["findings"]
    blocks = "".join(page.inside("pre"))
    assert finding["input"] + finding["control"] in blocks
    assert finding["injected"] in page.inside("mark")
    assert "# </span><script>" in blocks and HOSTILE in blocks
    text = "".join(page.inside("main"))
    gaps = text[text.index("What was not exercised") : text.index("Targets with a verdict")]
    assert all(name in gaps for name in (BROKEN, "excused", "untouched", "ValueError"))


def test_a_clean_run_gives_whole_reports(project, tmp_path):
    clean = write_reports(project, tmp_path, "untouched")
    assert json.loads(clean.sarif)["runs"][0]["results"] == []
    assert ElementTree.fromstring(clean.junit.encode()).get("failures") == "0"
    assert clean.markdown.startswith("## nyx-dyn: no new finding\n")
    assert Page(clean.html).inside("h1") == ["no new finding"]


SITE = f"""
    from flask import Flask, request
    app = Flask(__name__)
    app.get("/", endpoint="home")(lambda: "home")

    def broken():
        raise ValueError({HOSTILE + UNPRINTABLE!r} + request.args.get("q", "")[:0])

    for name in ("new", "old", "accepted"):
        app.get("/" + name, endpoint=name)(broken)
"""


@pytest.fixture(scope="module")
def gap_project(tmp_path_factory):
    """Two applications, of which the first has a new, an old and a suppressed gap."""
    site = {"app": "web.py:app", "runtime": str(TOOLS / "venv/bin/python"), "classes": ["xss"]}
    targets = [site | {"name": NEW, "exclude": ["/new"]}, site | {"name": "home", "include": ["/"]}]
    folder = write_project(tmp_path_factory.mktemp("gaps"), {"web.py": SITE}, targets)
    _, baseline = run_report(folder)
    accepted = next(gap for gap in baseline["gaps"] if gap["route"] == "GET /accepted")
    baseline["gaps"].remove(accepted)
    (folder / "baseline.json").write_text(json.dumps(baseline))
    del targets[0]["exclude"]
    manifest = {"targets": targets, "suppressions": [{"id": accepted["id"], "reason": HOSTILE}]}
    (folder / "nyx-dyn.json").write_text(json.dumps(manifest))
    return folder


@pytest.fixture(scope="module")
def gap_reports(gap_project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gap-reports")
    return write_reports(gap_project, folder, "--baseline", "baseline.json", status=3)


def test_json_has_gaps_and_coverage(gap_reports):
    report = json.loads(gap_reports.json)
    assert (report["coverage"]["routes"], report["coverage"]["exercised"]) == (5, 2)
    assert [(gap["route"], gap["new"], "suppression" in gap) for gap in report["gaps"]] == [
        ("GET /new", True, False),
        ("GET /old", False, False),
        ("GET /accepted", True, True),
    ]
    assert {(gap["target"], gap["file"], gap["line"]) for gap in report["gaps"]} == {
        (NEW, "web.py", 5)
    }


def test_sarif_has_gaps_as_warnings(gap_reports):
    (run,) = json.loads(gap_reports.sarif)["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [
        (rules[each["ruleIndex"]]["id"], each["ruleId"], each["level"], each["baselineState"])
        for each in run["results"]
    ] == [("gap/route", "gap/route", "warning", state) for state in ("new", "unchanged")]
    assert place(run["results"][0]["locations"][0]) == ("web.py", 5)
    assert not any(re.search(r"[<@]|://", text) for text in messages(run))


def test_junit_has_a_case_for_each_gap(gap_reports):
    suite = ElementTree.fromstring(gap_reports.junit.encode()).find("testsuite")
    cases = [case for case in suite.iter("testcase") if case.get("classname") == "nyx-dyn.gaps"]
    assert [case[0].tag for case in cases] == ["error", "skipped", "skipped"]
    assert [suite.get(key) for key in ("tests", "errors", "skipped")] == ["5", "1", "2"]


def test_pages_show_each_gap_as_text(gap_reports):
    ids = [gap["id"] for gap in json.loads(gap_reports.json)["gaps"]]
    markdown = cmarkgfm.markdown_to_html(gap_reports.markdown, options=Options.CMARK_OPT_UNSAFE)
    for page, heading in ((Page(markdown), "h2"), (Page(gap_reports.html), "h1")):
        assert page.inside(heading)[0].endswith("no new finding, but 1 new gap")
        assert not {"img", "a"} & {tag for tag, _ in page.tags}
        text = "".join(text for _, text in page.texts)
        assert all(each in text for each in [*ids, "2 of 5 routes exercised"])


def test_merged_shards_have_the_gaps_of_the_whole(gap_project, gap_reports, tmp_path):
    shards = [tmp_path / f"{index}.json" for index in (1, 2)]
    for index, file in enumerate(shards, 1):
        options = ["--baseline", "baseline.json", "--shard", f"{index}/2", "--format", "json"]
        nyx("run", *options, "--output", file, cwd=gap_project)
    merged = nyx("merge", *shards, "--format", "json", cwd=gap_project)
    assert (merged.returncode, merged.stdout) == (3, gap_reports.json)
    text = nyx("merge", *shards, cwd=gap_project).stdout
    assert "web.py:5: not tested (route gap): GET /new" in text and "\x1b" not in text
    assert "2 of 5 routes exercised; 0 findings, 3 gaps (1 new, 1 old, 1 suppressed)" in text
