"""What the Java worker finds in a project, and the arguments that it builds unaided."""

import re
import subprocess
from pathlib import Path

import pytest
from shim_worker import started
from support import JAVAC, classes, nyx, run_targets, write_project

SAMPLES = Path(__file__).parent.parent / "targets" / "java_discovery"
STORE = "store/src/main/java/store/"
BACKUPS = ["dated", "job", "tuned", "coded", "mapped", "supplied", "prefixed"]
# By entry, the parameter that must carry the input.
UNAIDED = {
    "Backups:job": "job",
    "Backups:tuned": "name",
    "Backups:coded": "name",
    "Backups:mapped": "settings",
    "Mail:send": "subject",
}


def discover(scratch, **fields):
    """The targets by entry or app, and the notes. Discovery runs none of the project's code."""
    sources = sorted(str(path.relative_to(SAMPLES)) for path in SAMPLES.rglob("*.java"))
    fields["tests"] = [name for name in sources if "/test/" in name]
    fields["files"] = [name for name in sources if "/test/" not in name]
    with started("java", scratch) as worker:
        answer = worker.ask(type="discover", project=str(SAMPLES), timeout_ms=600_000, **fields)
    assert answer["type"] == "discovered", answer
    targets = {each.get("entry") or each["app"]: each for each in answer["targets"]}
    said = answer["notes"] + [each["detail"] for each in answer["missed"]]
    return {name.removeprefix(STORE): each for name, each in targets.items()}, said


def place(file, comment):
    lines = (SAMPLES / STORE / file).read_text().splitlines()
    return [STORE + file, next(at for at, line in enumerate(lines, 1) if line.endswith(comment))]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    modules = ["org.apache.commons.io.FileUtils", "no.such"]
    return discover(tmp_path_factory.mktemp("java-found"), modules=modules)


def test_only_public_code_that_may_reach_a_sink_is_offered(found):
    assert {name for name in found[0] if not name.startswith("org.")} == {
        *(f"Backups.java:{name}" for name in BACKUPS),
        *("Mail.java:send", "Texts.java:query", "Texts.java:link"),
        *("store", "tools/Main.java:main", "older/Main.java:upload"),
    }


def test_a_class_in_a_jar_gives_its_exports(found):
    assert "org.apache.commons.io.FileUtils:readFileToString" in found[0]
    assert "org.apache.commons.io.FileUtils:byteCountToDisplaySize" not in found[0]


def test_keys(found):
    targets, _ = found
    assert targets["Backups.java:dated"]["seeds"] == ["2031-05-17", "1999-12-31"]
    assert targets["Backups.java:prefixed"]["seeds"] == ["backup/name"]
    assert targets["Backups.java:dated"]["about"] == {"why": "reaches ProcessBuilder.start"}
    assert targets["Texts.java:query"]["returns"] == "sql"
    assert targets["Texts.java:link"]["returns"] == "html"
    assert targets["tools/Main.java:main"]["classpath"] == ["/usr/share/java/commons-io.jar"]


@pytest.mark.parametrize("words", ["older/Broken.java:2", "package missing does not", "no.such"])
def test_notes_say_what_is_wrong(found, words):
    assert any(words in note for note in found[1])


def test_code_without_a_name_and_texts_behind_branches_are_followed(tmp_path):
    source = """
        public class Jobs {
            interface Step { void go(String name) throws Exception; }
            interface Exec { Object go(String name) throws Exception; }
            interface Idle { String go(String name); }
            enum Mode {
                NOW { void go(String name) { new java.io.File(name).delete(); } };
                abstract void go(String name);
            }
            static final Step STEP = name -> Runtime.getRuntime().exec(name);
            static final Exec EXEC = Runtime.getRuntime()::exec;
            static final Idle IDLE = name -> name.trim();

            public static void lambda(String name) throws Exception { STEP.go(name); }
            public static void reference(String name) throws Exception { EXEC.go(name); }
            public static void constant(String name) { Mode.NOW.go(name); }
            public static String idle(String name) { return IDLE.go(name); }
            public static String guarded(String name) {
                if (name.isEmpty()) return "none";
                return "SELECT * FROM a WHERE b = " + name;
            }
            public static String chosen(String name, String by) {
                return switch (by) {
                    case "id" -> "SELECT * FROM a WHERE b = " + name;
                    default -> "";
                };
            }
        }
    """
    done = nyx("init", "--print", "--no-trial", cwd=write_project(tmp_path, {"Jobs.java": source}))
    offered = re.findall(r'"Jobs.java:(.+?)"', done.stdout)
    assert offered == ["chosen", "constant", "guarded", "lambda", "reference"]


def test_places(tmp_path):
    places = [place("Shell.java", "// shell"), place("web/Search.java", "// page"), ["no.java", 1]]
    targets, _ = discover(tmp_path, places=places)
    about = {name: each["about"] for name, each in targets.items()}
    assert {name: each["places"] for name, each in about.items()} == {
        **{name: [0] for name in ("Backups.java:job", "Backups.java:tuned", "Backups.java:coded")},
        **{"Shell.java:run": [0], "store": [1], "web/Search.java:page": [1]},
    }
    private = {name for name, each in about.items() if each.get("private")}
    assert private == {"Shell.java:run", "web/Search.java:page"}


@pytest.fixture(scope="module")
def called(tmp_path_factory):
    """Compiled once, and with one class of payloads, since each target costs several JVMs."""
    folder = tmp_path_factory.mktemp("java-unaided")
    subprocess.run([*JAVAC, "-d", folder, *(SAMPLES / STORE).glob("*.java")], check=True)
    keys = {"language": "java", "classpath": ["."], "classes": ["command-injection"]}
    targets = [{"name": name, "entry": f"store.{name}", **keys} for name in UNAIDED]
    return run_targets(write_project(folder, {}, targets), timeout=600)


@pytest.mark.parametrize("name", UNAIDED)
def test_arguments_are_built_unaided(called, name):
    assert classes(called[name]) == ["command-injection"]
    assert called[name]["findings"][0]["parameter"] == UNAIDED[name]
