"""What the Java worker finds in a project, and the arguments that it builds unaided."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import JAVAC, classes, initialised, nyx, run_targets, write_project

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


@pytest.fixture(scope="module")
def found():
    targets, printed = initialised(SAMPLES, "--module=java:no.such")
    return {name.removeprefix(STORE): each for name, each in targets.items()}, printed


def test_only_public_code_that_may_reach_a_sink_is_offered(found):
    assert set(found[0]) == {
        *(f"Backups.java:{name}" for name in BACKUPS),
        *("Mail.java:send", "Texts.java:query", "Texts.java:link"),
        *("store", "tools/Main.java:main", "older/Main.java:upload"),
    }


def test_a_class_in_a_jar_gives_its_exports(tmp_path):
    (tmp_path / "lib").mkdir()
    shutil.copy("/usr/share/java/commons-io.jar", tmp_path / "lib")
    targets, _ = initialised(tmp_path, "--module=java:org.apache.commons.io.FileUtils")
    assert "org.apache.commons.io.FileUtils:readFileToString" in targets
    assert "org.apache.commons.io.FileUtils:byteCountToDisplaySize" not in targets


def test_keys(found):
    targets, _ = found
    assert targets["Backups.java:dated"]["seeds"] == ["2031-05-17", "1999-12-31"]
    assert targets["Backups.java:prefixed"]["seeds"] == ["backup/name"]
    assert "// reaches ProcessBuilder.start" in found[1]
    assert targets["Texts.java:query"]["returns"] == "sql"
    assert targets["Texts.java:link"]["returns"] == "html"
    assert targets["tools/Main.java:main"]["classpath"] == ["/usr/share/java/commons-io.jar"]


@pytest.mark.parametrize("words", ["older/Broken.java:2", "package missing does not", "no.such"])
def test_notes_say_what_is_wrong(found, words):
    assert words in found[1]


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
