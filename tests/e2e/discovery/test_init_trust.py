"""Which parameters a run with no manifest trusts: a library's, unless it is checked or filled."""

import json
import signal
import subprocess
import time

from support import PROGRAM, nyx, write_project

PYTHON = {
    "rules.py": 'FORBIDDEN = ("import", "open")\nHOSTS = {"vault.internal"}\n',
    "checked.py": r"""
        import os, re, urllib.parse, urllib.request
        from rules import FORBIDDEN, HOSTS

        def listed(source):
            if any(word in source for word in FORBIDDEN):
                raise ValueError("forbidden")
            return eval(source)

        def stripped(source):
            return eval(source.replace("__", ""))

        def matched(line):
            if not re.search(r"\b(reboot|halt)\b", line):
                os.system(line)

        def by_host(url):
            if urllib.parse.urlsplit(url).hostname not in HOSTS:
                urllib.request.urlopen(url)

        def not_local(url):
            if urllib.parse.urlsplit(url).hostname != "localhost":
                urllib.request.urlopen(url)

        def by_ending(path):
            if not path.endswith(".env"):
                open(path).close()
    """,
    "plain.py": """
        import functools, gzip, sys

        def logged(function):
            @functools.wraps(function)
            def inner(*args, **named):
                return function(*args, **named)
            return inner

        @logged
        def read(request):
            if request == "-":
                return sys.stdin.read()
            return (gzip.open if request.endswith(".gz") else open)(request).read()
    """,
    "filled.py": """
        import queues
        TOOLS = {}
        broker = queues.Broker()

        def tool(function):
            TOOLS[function.__name__] = function
            return function

        @tool
        def own_registry(a):
            open(a).close()

        @broker.task
        def decorated(a):
            open(a).close()

        def handed(a):
            open(a).close()

        broker.subscribe("files", handed)

        def by_signature(a, b):
            open(a["file"]).close()

        def by_field(a):
            open(a["pathParameters"]["file"]).close()

        def deployed(a):
            open(a["file"]).close()
    """,
    "serverless.yml": "\ufefffunctions:\r\n  get:\r\n    handler: filled.deployed\r\n",
    ".gitignore": "queues.py\n",
    "queues.py": """
        class Broker:
            def task(self, function):
                return function
            def subscribe(self, topic, function):
                pass
    """,
}

OTHERS = {
    "a.js": """
        const bus = require('bus');
        exports.plain = (event) => eval(event);
        exports.listed = (code) => ['require', 'exit'].some((w) => code.includes(w)) || eval(code);
        exports.event = ({ pathParameters }) => eval(pathParameters.code);
        function filled(code) { return eval(code); }
        bus.subscribe('jobs', filled);
        exports.filled = filled;
    """,
    "node_modules/bus/index.js": "exports.subscribe = () => {};",
    "a.rb": """
        require_relative 'vendor/jobs'
        def plain(code) = eval(code)
        def listed(code) = %w[system exit].any? { |word| code.include?(word) } || eval(code)
        class Job < Jobs::Base
          def filled(code) = eval(code)
        end
    """,
    "vendor/jobs.rb": "module Jobs\n  class Base; end\nend\n",
    "a.php": """
        <?php
        function plain($line) { return shell_exec($line); }
        function listed($line) { return preg_match('/reboot|halt/', $line) ?: shell_exec($line); }
        #[Tool]
        function filled($line) { return shell_exec($line); }
    """,
    "A.java": """
        public class A {
            @interface Listener { }
            public static void plain(String path) throws Exception {
                new java.io.FileReader(path).close();
            }
            public static void listed(String path) throws Exception {
                if (!path.contains("secret")) plain(path);
            }
            @Listener public static void filled(String path) throws Exception { plain(path); }
        }
    """,
}


def verdicts(folder, files):
    done = nyx("run", "--format", "json", cwd=write_project(folder, files), timeout=300)
    assert done.returncode == 1, done.stderr
    targets = json.loads(done.stdout)["targets"]
    trusted = {t["name"] for t in targets if t.get("trusted")}
    return trusted, {t["name"] for t in targets if t["findings"]}


def test_a_checked_or_filled_parameter_is_not_trusted(tmp_path):
    trusted, flawed = verdicts(tmp_path, PYTHON)
    checked = ("listed", "stripped", "matched", "by_host", "not_local", "by_ending")
    filled = ("own_registry", "decorated", "handed", "by_signature", "by_field", "deployed")
    assert flawed == {*(f"checked.py:{x}" for x in checked), *(f"filled.py:{x}" for x in filled)}
    assert trusted == {"plain.py:read"}


JOBS = {
    "wrapped.py": """
        def bracketed(text):
            return eval("(" + text + ")")

        def as_function(text):
            return eval(f"lambda row: ({text})")({})

        def quoted(text):
            return eval("('" + text + "')")

        def argument(text):
            return eval("abs(" + text + ")")

        def stripped(text):
            return eval("(" + text.replace("__", "") + ")")
    """,
    "paths.py": """
        import os, shutil

        def ancestor(path="docs/a"):
            os.listdir(os.path.dirname(path))

        def ancestor_below(path="docs/a"):
            os.listdir(os.path.join("data", os.path.dirname(path)))

        def resolved(path):
            if os.path.exists(path):
                open(os.path.realpath(path)).close()

        def copy(source, to):
            os.stat(source)
            os.path.exists(os.path.abspath(to))
            shutil.copyfile(source, to)
    """,
    "others.py": r"""
        import pickle, re, urllib.parse, urllib.request

        def own_format(data: bytes):
            if data.startswith(b"c\x01"):
                return pickle.loads(data[2:])

        def tagged(data: bytes):
            if data.startswith(b"c:"):
                return pickle.loads(data[2:])

        def fetch(url):
            host = urllib.parse.urlsplit(url).hostname or ""
            numeric = re.match(r"^(?:[0-9]{1,3}\.){3}\d+$", host)
            return numeric, urllib.request.urlopen(url)
    """,
}


def test_more_than_a_whole_argument_may_be_the_job(tmp_path):
    trusted, flawed = verdicts(tmp_path, JOBS)
    assert {name.split(":")[1] for name in trusted} == {
        *("bracketed", "as_function", "ancestor", "copy", "resolved", "own_format", "fetch")
    }
    assert {name.split(":")[1] for name in flawed} == {
        *("quoted", "argument", "stripped", "ancestor_below", "tagged")
    }


def test_a_body_among_a_clients_options_makes_no_handler(tmp_path):
    source = """
        exports.calculate = function (text, options = {}) {
          return [options.body, eval(text)];
        };
    """
    done = nyx("run", cwd=write_project(tmp_path, {"index.js": source}))
    assert done.returncode == 0 and "taken as trusted" in done.stdout


def test_a_file_left_behind_costs_no_fresh_process(tmp_path):
    """The count only gets that far in one process, and only while the lock is removed."""
    source = """
        import os, sqlite3
        calls = []
        def store(name):
            calls.append(name)
            os.mkdir("lock")
            sqlite3.connect(":memory:").execute(f"SELECT '{len(calls)}', ?", (name,))
    """
    write_project(tmp_path, {"m.py": source})
    done = nyx("run", "m.py:store", "--trace", cwd=tmp_path)
    assert "SELECT '20'" in done.stderr


def test_the_other_languages_tell_them_apart_too(tmp_path):
    trusted, flawed = verdicts(tmp_path, OTHERS)
    files = ("a.js", "a.rb", "a.php", "A.java")
    assert trusted == {f"{file}:plain" for file in files}
    expected = {f"{file}:{name}" for file in files for name in ("listed", "filled")}
    assert {name.replace("Job.", "") for name in flawed} == {*expected, "a.js:event"}


def test_an_interrupted_run_lists_no_trusted_parameter(tmp_path):
    """One function is through, and the other has findings but no trial yet."""
    source = """
        import time
        def read(path, other):
            if other != "1":
                time.sleep(600)
            open(path).close()
    """
    write_project(tmp_path, {"m.py": source, "a.py": "def read(path):\n    open(path)\n"})
    command = [PROGRAM, "run", "-j1", "--trace", "--timeout", "600000", "--format", "json"]
    with (tmp_path / "trace").open("w") as trace:
        run = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=trace)
        while run.poll() is None and "m.py:read" not in (tmp_path / "trace").read_text():
            time.sleep(0.05)
        time.sleep(0.5)
        run.send_signal(signal.SIGINT)
        targets = {t["name"]: t for t in json.loads(run.communicate()[0])["targets"]}
    assert [f for t in targets.values() for f in t["findings"]] == []
    assert targets["m.py:read"]["reason"] == "cancelled"
    assert targets["a.py:read"]["trusted"]
