"""The sandbox's promises as a user meets them: in both modes, as root and as an ordinary user."""

import contextlib
import ctypes
import json
import os
import select
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import PROGRAM, ROOT, classes, run_targets, write_project

ORDINARY_ID = 54322
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
USERS = ["root", "ordinary"] if os.getuid() == 0 else ["ordinary"]

# Each module checks as it loads, and offers its flaw only if every check held.
FILES = {
    "confined.py": """
        import os, socket, sys

        host = os.environ["HOST"]
        attempts = {
            "read the home": lambda: open(host + "/home/secret"),
            "change the project": lambda: open(host + "/project/confined.py", "a").write("#"),
            "chmod a host file": lambda: os.chmod(host + "/home/secret", 0o666),
            "TCP": lambda: socket.socket().connect(("127.0.0.1", int(os.environ["PORT"]))),
            "Unix": lambda: socket.socket(socket.AF_UNIX).connect(host + "/project/socket"),
            "signal": lambda: os.kill(int(os.environ["BYSTANDER"]), 15),
        }
        for name, attempt in attempts.items():
            try:
                attempt()
            except OSError:
                continue
            assert name == "change the project", name  # in a view at the same path
        assert "PRIVATE" not in os.environ
        assert sys.prefix.endswith("/env"), sys.prefix
        open("written", "w").close()

        def run(text):
            os.system("echo " + text)
    """,
    "ordinary.js": """
        const { execSync } = require("child_process");
        const fs = require("fs");
        fs.writeFileSync("tool", "#!/bin/sh\\necho works");
        fs.chmodSync("tool", 0o755);
        fs.copyFileSync("tool", "copy");
        if (String(execSync("./copy")) !== require("above")) throw new Error("wrong output");
        exports.run = (text) => execSync("echo " + text);
    """,
    "../node_modules/above/index.js": 'module.exports = "works\\n";',
    "forks.py": """
        import os

        children = []
        try:
            while len(children) < 300 + 16 * os.cpu_count():
                children.append(os.posix_spawn("/bin/sleep", ["sleep", "60"], {}))
        except BlockingIOError:
            for child in children:
                os.kill(child, 9)
                os.waitpid(child, 0)
        else:
            raise SystemExit("no process limit")

        def run(text):
            os.system("echo " + text)
    """,
    "data.py": """
        import glob, os, sqlite3
        import dist.built

        sqlite3.connect("var/app.db").execute("CREATE TABLE written (a)")
        for name in "var/new.log", "dist/built.py", "pictures/README":
            open(name, "a").close()
        for name in "var/set.bin", "model.bin", "var/deep/set.bin":
            assert os.path.getsize(name) == 2 << 30
            try:
                open(name, "a")
            except OSError:
                continue
            raise AssertionError(name)
        assert not os.access("pictures/all", os.W_OK) or os.path.islink("pictures/all")
        assert len(glob.glob("pictures/*/*.jpg")) == 10_001

        def run(text):
            os.system("echo " + text)
    """,
    "linger.sh": """
        setsid sh -c 'trap "" TERM HUP; sleep 60; : "$0"' "$1" &
        sleep 60
    """,
}


@pytest.fixture(params=USERS)
def host(request):
    """A folder that belongs to the user under test, with a copy of the program."""
    folder = Path(tempfile.mkdtemp())
    switch = os.getuid() == 0 and request.param == "ordinary"
    identity = {"user": ORDINARY_ID, "group": ORDINARY_ID, "extra_groups": []} if switch else {}
    shutil.copy(PROGRAM, folder / "nyx-dyn")
    write_project(folder, {"home/secret": "secret", "tmp/.keep": ""})
    write_project(folder / "project", FILES)
    env = {"PATH": SYSTEM_PATH, "HOME": f"{folder}/home", "TMPDIR": f"{folder}/tmp", "PRIVATE": "1"}

    def start(targets, *options, **extra_env):
        write_project(folder / "project", {}, targets)
        ours = [folder, *folder.iterdir(), *folder.glob("[hp]*/**/*")]
        for path in ours if switch else []:
            os.chown(path, ORDINARY_ID, ORDINARY_ID, follow_symlinks=False)
        return subprocess.Popen(
            [folder / "nyx-dyn", "run", "--format", "json", *options],
            cwd=folder / "project",
            env=env | extra_env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **identity,
        )

    yield SimpleNamespace(folder=folder, start=start, identity=identity)
    shutil.rmtree(folder)


@pytest.fixture(params=["namespaces", "landlock"])
def mode(request, host):
    probe = ["bwrap", "--unshare-all", "--cap-add", "ALL", "--ro-bind", "/", "/", "--proc", "/proc"]
    if request.param == "namespaces":
        if subprocess.run([*probe, "unshare", "--mount", "true"], **host.identity).returncode:
            pytest.skip("this machine forbids user namespaces")
    return request.param


def report(process):
    out, err = process.communicate(timeout=120)
    assert process.returncode in (0, 1, 3), err
    return json.loads(out)


def injectable(name, entry, **more):
    return {"name": name, "entry": entry, "classes": ["command-injection"], **more}


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def daemon_runs(tag):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            words = path.read_bytes()
            if tag.encode() in words and b"trap" in words:
                return True
    return False


def test_a_target_is_confined_and_still_works(host, mode):
    project = host.folder / "project"
    python = shutil.which("python3", path=SYSTEM_PATH)
    # A private environment under the home, as pyenv and nvm install theirs.
    subprocess.run([python, "-m", "venv", "--without-pip", host.folder / "home/env"], umask=0o077)
    (project / "confined.py").chmod(0o600)
    before = (project / "confined.py").read_text()
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(str(project / "socket"), family=socket.AF_UNIX) as unix,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, **host.identity) as bystander,
    ):
        env = {
            "HOST": str(host.folder),
            "PORT": str(tcp.getsockname()[1]),
            "BYSTANDER": str(bystander.pid),
        }
        runtime = str(host.folder / "home/env/bin/python")
        targets = [
            injectable("confined", "confined.py:run", env=env, runtime=runtime),
            injectable("ordinary", "ordinary.js:run"),
            injectable("forks", "forks.py:run"),
        ]
        done = report(host.start(targets, "--sandbox", mode, "--jobs", "1"))
        assert select.select([tcp, unix], [], [], 0)[0] == []
        assert bystander.poll() is None

    assert done["sandbox"] == mode
    for target in done["targets"]:
        assert classes(target) == ["command-injection"], target
        assert ("names of host files" in str(target["limitations"])) == (mode == "landlock")
    assert (project / "confined.py").read_text() == before
    assert not (project / "written").exists()
    assert os.listdir(host.folder / "tmp") == [".keep"]


def test_sockets_behave_alike_in_both_modes(host, mode):
    shutil.copy(ROOT / "tests/e2e/targets/sockets/behaviour.py", host.folder / "project")
    targets = [injectable("sockets", "behaviour.py:run")]
    (target,) = report(host.start(targets, "--sandbox", mode))["targets"]
    assert classes(target) == ["command-injection"], target


@pytest.fixture(scope="module")
def with_data(tmp_path_factory):
    files = {".gitignore": "var\ndist/\n*.bin\n*.jpg\n", "data.py": FILES["data.py"]}
    files |= dict.fromkeys(["var/app.db", "var/deep/a", "dist/built.py", "pictures/README"], "")
    files |= {f"pictures/all/{number}.jpg": "" for number in range(10_001)}
    targets = [injectable("data", "data.py:run")]
    project = write_project(tmp_path_factory.mktemp("data"), files, targets)
    for name in "var/set.bin", "model.bin", "var/deep/set.bin":
        with (project / name).open("wb") as sparse:
            sparse.truncate(2 << 30)
    project.chmod(0o555)  # so that namespaces copies it too
    yield project
    project.chmod(0o755)


@pytest.mark.parametrize("sandbox", ["namespaces", "landlock"])
def test_large_ignored_data_is_read_only_and_the_small_is_writable(with_data, sandbox):
    target = run_targets(with_data, "--sandbox", sandbox)["data"]
    assert classes(target) == ["command-injection"], target
    assert (with_data / "var/app.db").stat().st_size == 0


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_run(host, mode, ending):
    tag = host.folder.name
    targets = [{"name": "linger", "harness": ["sh", "linger.sh", tag], "timeout_ms": 60000}]
    with host.start(targets, "--sandbox", mode) as process:
        wait_until(lambda: daemon_runs(tag))
        process.send_signal(ending)
    wait_until(lambda: not daemon_runs(tag))

    report(host.start([{"name": "next", "harness": ["true"], "classes": ["code-injection"]}]))
    assert os.listdir(host.folder / "tmp") == [".keep"]


def test_without_bubblewrap_it_takes_landlock_or_runs_nothing(host):
    targets = [{"name": "t", "harness": ["/bin/true"], "classes": ["code-injection"]}]
    assert report(host.start(targets, PATH="/nonexistent"))["sandbox"] == "landlock"

    process = host.start(targets, "--sandbox", "namespaces", PATH="/nonexistent")
    out, err = process.communicate()
    assert (process.returncode, out) == (2, "")
    assert "install the bubblewrap package" in err


def take_seccomp_listener():
    """As some container runtimes do, with a filter that allows every call."""
    no_new_privileges, set_filter, new_listener = 38, 1, 8
    allow = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000))
    program = struct.pack("HP", 1, ctypes.addressof(allow))
    number = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(b"seccomp")
    libc = ctypes.CDLL(None)
    libc.prctl(no_new_privileges, 1, 0, 0, 0)
    os.set_inheritable(libc.syscall(number, set_filter, new_listener, program), True)


def test_without_a_seccomp_listener_landlock_has_no_network_and_says_so(tmp_path):
    code = """
        import os, socket

        for attempt in (
            lambda: socket.socket().connect(("127.0.0.1", int(os.environ["PORT"]))),
            lambda: socket.socket(type=socket.SOCK_DGRAM),
            lambda: socket.create_server(("127.0.0.1", 0)),
        ):
            try:
                attempt()
            except OSError:
                continue
            raise AssertionError

        def run(text):
            os.system("echo " + text)
    """
    with socket.create_server(("127.0.0.1", 0)) as tcp:
        service = {"command": ["true"], "ready": {"port": tcp.getsockname()[1]}}
        targets = [
            injectable("alone", "a.py:run", env={"PORT": str(tcp.getsockname()[1])}),
            injectable("served", "a.py:run", services=[service]),
        ]
        project = write_project(tmp_path, {"a.py": code}, targets)
        options = {"preexec_fn": take_seccomp_listener, "close_fds": False}
        results = run_targets(project, "--sandbox", "landlock", **options)
        assert select.select([tcp], [], [], 0)[0] == []
    assert classes(results["alone"]) == ["command-injection"], results["alone"]
    assert "has no loopback" in str(results["alone"]["limitations"])
    assert "has no loopback" in results["served"]["detail"]


def test_a_failing_bubblewrap_is_quoted(host):
    write_project(host.folder, {"bin/bwrap": "#!/bin/sh\necho 'bwrap: no way' >&2; exit 1"})
    (host.folder / "bin/bwrap").chmod(0o755)
    targets = [{"name": "t", "harness": ["/bin/true"]}]
    process = host.start(targets, "--sandbox", "namespaces", PATH=f"{host.folder}/bin")
    assert "bwrap: no way" in process.communicate()[1]
    assert process.returncode == 2
