"""The sink calls that the Ruby, PHP and Java shims list are those that give a record."""

import json

import pytest
from support import nyx, run_report, write_project

# A line that ends in "ran" or "idle" is a sink call. No other is.
RUBY = {
    "lib/notes.rb": """
        require_relative 'shelf'
        TITLE = File.read(ENV.fetch('ABSENT') { |name| __FILE__ })
        def open(name) = name
        def note(text)
          size = text.size + TITLE.size
          fixed = File.join(__dir__, 'shelf.rb')
          File.read(fixed) if $never
          File.exist?("a#{size}")
          open("a#{size}")
          instance_eval { size }
          eval("#{size} + 1") # ran
          $db&.execute('select ?', [size])
          $db&.execute("select #{size}") # idle
          Shelf.new.keep(size)
        end
    """,
    "lib/shelf.rb": """
        class Shelf
          def keep(size)
            File.write(File::NULL, size)
            File.write("#{ENV['TMPDIR']}/a#{size}", '') # ran
            `echo #{size}` if $never # idle
          end

          def drop(name) = File.delete(name)
        end
    """,
}
PHP = {
    "notes.php": """
        <?php
        require __DIR__ . '/Shelf.php';
        function note($text, ?PDO $db = null) {
            $size = strlen($text);
            $fixed = __DIR__ . '/Shelf.php';
            PHP_INT_SIZE || readfile($fixed);
            is_file("a$size");
            fopen("php://temp/maxmemory:$size", 'w');
            eval("return $size;"); // ran
            PHP_INT_SIZE || $db->prepare('select ?')->execute([$size]);
            PHP_INT_SIZE || $db->query("select $size"); // idle
            (new Shelf())->keep($size);
        }
    """,
    "Shelf.php": """
        <?php
        class Shelf {
            function keep($size) {
                file_put_contents('/dev/null', $size);
                touch(sys_get_temp_dir() . "/a$size"); // ran
                PHP_INT_SIZE || `echo $size`; // idle
            }
            function drop($name) { unlink($name); }
        }
    """,
}
JAVA = {
    "Notes.java": """
        import java.nio.file.*;
        public class Notes {
            static java.sql.Connection db;
            public static void note(String text) throws Exception {
                int size = text.length();
                Path fixed = Path.of("Shelf.java");
                Files.exists(Path.of("a" + size));
                if (db != null) {
                    Files.readString(fixed);
                    db.prepareStatement("select ?").executeQuery();
                    db.createStatement().execute("select " + size); // idle
                }
                Shelf.keep(size);
            }
        }
    """,
    "Shelf.java": """
        class Shelf {
            static void keep(int size) throws Exception {
                new java.io.File("absent" + size).delete(); // ran
                if (Notes.db != null) {
                    new ProcessBuilder("true").start();
                    ProcessBuilder builder = new ProcessBuilder("echo");
                    builder.command().add("" + size);
                    builder.start(); // idle
                }
            }
            static void drop(String name) { new java.io.File(name).delete(); }
        }
    """,
}


def marked(folder, files, word):
    return sorted(
        (name, number)
        for name in files
        for number, line in enumerate((folder / name).read_text().splitlines(), 1)
        if line.endswith(word)
    )


@pytest.mark.parametrize("files", [RUBY, PHP, JAVA], ids=["ruby", "php", "java"])
def test_only_a_listed_call_that_never_ran_is_a_gap(files, tmp_path):
    target = {"entry": f"{next(iter(files))}:note", "classes": ["sql-injection"]}
    status, report = run_report(write_project(tmp_path, files, [target]))
    ran, idle = marked(tmp_path, files, "ran"), marked(tmp_path, files, "idle")
    assert sorted((gap["file"], gap["line"]) for gap in report["gaps"]) == idle
    assert (report["coverage"]["ran"], report["coverage"]["sinks"]) == (len(ran), len(ran + idle))
    assert status == 3


HELPERS = {
    "tool.rb": """
        class Tool
          def show(name) = run("echo #{name}")
          private def run(line) = system(line) # alert
        end
    """,
    "site/index.php": """
        <?php
        function run($line) { system($line); } // alert
        run('echo ' . $_GET['name']);
    """,
    "Tool.java": """
        public class Tool {
            public static void show(String name) throws Exception { run("echo " + name); }
            private static void run(String line) throws Exception {
                new ProcessBuilder("sh", "-c", line).start().waitFor(); // alert
            }
        }
    """,
}


def test_an_alert_in_a_helper_is_run_through_its_caller_or_its_site(tmp_path):
    places = [
        {"physicalLocation": {"artifactLocation": {"uri": name}, "region": {"startLine": line}}}
        for name, line in marked(write_project(tmp_path, HELPERS), HELPERS, "alert")
    ]
    results = [{"ruleId": "R", "message": {"text": "x"}, "locations": [at]} for at in places]
    rules = [{"id": "R", "properties": {"tags": ["external/cwe/cwe-78"]}}]
    run = {"tool": {"driver": {"name": "scanner", "rules": rules}}, "results": results}
    (tmp_path / "alerts.sarif").write_text(json.dumps({"version": "2.1.0", "runs": [run]}))
    done = nyx("verify", "alerts.sarif", "--format", "json", cwd=tmp_path)
    alerts = json.loads(done.stdout)["targets"]
    assert [each["status"] for each in alerts] == ["confirmed"] * len(HELPERS), done.stdout
