"""The search gives the input, and the other parameters, what the running code asks for."""

import pytest
from support import classes, nyx, run_report, run_targets, write_project

# `front` only hands its arguments on, so that nothing shows in its own source.
STEERED = {
    "front.py:front": {
        "front.py": "import back\ndef front(*, a, b, c): back.work(**locals())",
        "back.py": """
            import os
            def work(a, b, c):
                if b.lower() == "expert" and c.startswith("raw:"):
                    return os.system("echo " + a)
        """,
    },
    "front.rb:front": {
        "front.rb": "require_relative 'back'\ndef front(a, b, c) = Back.send(:work, *[a, b, c])",
        "back.rb": """
            module Back
              def self.work(a, b, c) = b == 'expert' && c.start_with?('raw:') && system("echo #{a}")
            end
        """,
    },
    "front.php:front": {
        "front.php": """
            <?php require 'back.php';
            function front($a, $b, $c) { work(...[$a, $b, $c]); }
        """,
        "back.php": """
            <?php function work($a, $b, $c) {
                if ($b === 'expert' && str_starts_with($c, 'raw:')) system("echo $a");
            }
        """,
    },
    "Front.java:Front.front": {
        "Front.java": """
            public class Front {
                public static void front(String a, String b, String c) throws Exception {
                    if (b.equals("trepxe".transform(s -> new StringBuilder(s).reverse().toString()))
                            && c.startsWith("raw:")) {
                        new ProcessBuilder("sh", "-c", "echo " + a).start().waitFor();
                    }
                }
            }
        """,
    },
}


def found(folder, files, entries, wanted):
    targets = [{"name": entry, "entry": entry, "classes": [wanted]} for entry in entries]
    results = run_targets(write_project(folder, files, targets))
    return [entry for entry in entries if classes(results[entry]) == [wanted]]


@pytest.mark.parametrize("entry", STEERED)
def test_other_parameters_get_what_they_are_compared_with(entry, tmp_path):
    target = {"name": "t", "entry": entry, "params": ["a"], "classes": ["command-injection"]}
    write_project(tmp_path, STEERED[entry], [target])
    assert classes(run_targets(tmp_path)["t"]) == ["command-injection"]


def test_a_bundle_replays_values_and_the_files_that_they_name(tmp_path):
    source = """
        import os
        def same(left, right, mode):
            if all(map(os.path.exists, [left, right])) and [mode] == ["deep"]:
                os.system(f"cmp {left} {right}")
    """
    target = {"name": "t", "entry": "a.py:same", "classes": ["command-injection"]}
    write_project(tmp_path, {"a.py": source}, [target])
    done = nyx("run", "--bundles", "out", cwd=tmp_path)
    assert done.returncode == 1 and "mode=deep" in done.stdout
    bundle = min((tmp_path / "out").iterdir())
    assert nyx("repro", bundle, cwd=tmp_path).returncode == 1
    write_project(tmp_path, {"a.py": source.replace("mode", "depth")})
    assert nyx("repro", bundle, cwd=tmp_path).returncode == 1
    write_project(tmp_path, {"a.py": source.replace("{left} {right}", "a b")})
    assert nyx("repro", bundle, cwd=tmp_path).returncode == 0


def test_many_choices_are_all_tried_and_are_no_gap(tmp_path):
    tests = "".join(f"    if mode == 'm{n}': return {n}\n" for n in range(20))
    source = (
        f"import os\ndef f(text, mode):\n{tests}    if mode == 'last': os.system('echo ' + text)"
    )
    target = {"name": "t", "entry": "a.py:f", "classes": ["command-injection"]}
    _, report = run_report(write_project(tmp_path, {"a.py": source}, [target]))
    assert (classes(report["targets"][0]), report["gaps"]) == (["command-injection"], [])


def test_an_input_that_is_cut_on_its_way_to_a_decoder(tmp_path):
    source = """
        import base64, pickle
        def last(token): pickle.loads(base64.b64decode(token[:-1]))
        def versioned(token): token.startswith("v1.") and pickle.loads(base64.b64decode(token[3:]))
        def both(token): pickle.loads(token.encode()[12:-5])
    """
    entries = ["a.py:last", "a.py:versioned", "a.py:both"]
    assert found(tmp_path, {"a.py": source}, entries, "deserialization") == entries


def test_a_document_gets_the_member_that_it_is_asked_for(tmp_path):
    files = {
        "a.php": """
            <?php function path($xml) {
                system('echo ' . simplexml_load_string($xml)->xpath('//server/@addr')[0]);
            }
            function looped($t, $tasks) { foreach ($tasks as $each) system("echo $t"); }
        """,
        "a.rb": """
            require 'json'
            require 'ostruct'
            require 'rexml/document'
            def member(text) = system("echo #{JSON.parse(text, object_class: OpenStruct).push.ref}")
            def element(text) = system("echo #{REXML::Document.new(text).root.elements['to'].text}")
        """,
    }
    entries = ["a.php:path", "a.php:looped", "a.rb:member", "a.rb:element"]
    assert found(tmp_path, files, entries, "command-injection") == entries


def test_a_harmless_value_becomes_the_folder_that_php_takes_it_for(tmp_path):
    source = """
        <?php class Store {
            private string $at;
            function __construct($at) { $this->at = realpath($at) ?: throw new Error(); }
            function open($name) { return file_get_contents("$this->at/$name"); }
            function inside($name) {
                $path = realpath("$this->at/$name");
                return $path && str_starts_with($path, "$this->at/") && file_get_contents($path);
            }
        }
    """
    entries = ["a.php:Store.open", "a.php:Store.inside"]
    assert found(tmp_path, {"a.php": source}, entries, "path-traversal") == entries[:1]


def test_a_value_that_is_a_secret_stays_out_of_reports_and_bundles(tmp_path):
    secret = "sk_live_Zq81Lm20Xv77Tb43"
    source = """
        import os
        def f(text, key): key == os.environ["API_KEY"] and os.system("echo " + text)
    """
    target = {"name": "t", "entry": "a.py:f", "classes": ["command-injection"]}
    write_project(tmp_path, {"a.py": source}, [target | {"env": {"API_KEY": secret}}])
    done = nyx("run", "--bundles", "out", cwd=tmp_path)
    (bundle,) = (tmp_path / "out").iterdir()
    assert secret not in done.stdout + bundle.read_text()
    assert nyx("repro", bundle, cwd=tmp_path).returncode == 1


def test_a_path_of_which_only_the_folder_is_used(tmp_path):
    source = "import os\ndef f(path): os.listdir(os.path.join('data', os.path.dirname(path)))"
    assert found(tmp_path, {"a.py": source}, ["a.py:f"], "path-traversal") == ["a.py:f"]


def test_a_field_that_only_ever_holds_a_digest_gets_no_input(tmp_path):
    source = """
        import hashlib
        class Slot:
            def __init__(self, key: str, label: str): self.key, self.label = key, label
        class Store:
            def slot(self, name: str) -> Slot:
                return Slot(hashlib.sha256(name.encode()).hexdigest(), name.title())
            def by_key(self, slot: Slot): return open("data/" + slot.key)
            def by_label(self, slot: Slot): return open("data/" + slot.label)
    """
    entries = ["a.py:Store.by_key", "a.py:Store.by_label"]
    assert found(tmp_path, {"a.py": source}, entries, "path-traversal") == entries[1:]
