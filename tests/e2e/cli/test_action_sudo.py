"""The Action on a runner that blocks user namespaces and has sudo. test_install.py has the rest."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import PROGRAM, ROOT, classes, write_project

USER = 54323
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
# The user keeps just the right to change ids, which the stand-in for sudo uses.
AS_USER = (
    f"setpriv --reuid={USER} --regid={USER} --clear-groups "
    "--inh-caps=+setuid,+setgid --ambient-caps=+setuid,+setgid"
).split()
TOOLS = {
    "bin/sudo": f"""
        #!/bin/sh
        shift
        exec setpriv --reuid=0 --regid=0 --clear-groups \\
            env -i PATH={SYSTEM_PATH} SUDO_UID={USER} "$@"
    """,
    "bin/bwrap": f"""
        #!/bin/sh
        [ "$(id -u)" = 0 ] && exec {shutil.which("bwrap")} "$@"
        exit 1
    """,
}
APP = """
    import os

    assert os.environ["FROM_JOB"] == "two 'lines\\n$(here)"

    def ping(host):
        os.system("echo " + host)
"""

pytestmark = pytest.mark.skipif(os.getuid() != 0, reason="only root can stand in for sudo")


@pytest.mark.parametrize(("asked", "used"), [("auto", "namespaces"), ("landlock", "landlock")])
def test_sudo_gives_the_stronger_sandbox_and_leaves_no_file_of_roots(asked, used):
    with tempfile.TemporaryDirectory() as folder:
        home = write_project(Path(folder), TOOLS | {"build/.keep": "", "tmp/.keep": ""})
        for name in TOOLS:
            (home / name).chmod(0o755)
        shutil.copy(PROGRAM, home / "build/nyx-dyn")
        shutil.copy(ROOT / "packaging/action/gate.sh", home)
        target = {"entry": "app.py:ping", "pass_env": ["FROM_JOB"]}
        project = home / "project"
        write_project(project, {"app.py": "def ping(host):\n    pass\n"}, [target])
        git = ["git", "-C", project, "-c", "user.name=Test", "-c", "user.email=a@example.test"]
        for words in (["init"], ["add", "."], ["commit", "-m", "Base"]):
            subprocess.run([*git, *words], check=True, capture_output=True)
        write_project(project, {"app.py": APP})
        subprocess.run(["chown", "-R", f"{USER}:{USER}", home], check=True)

        env = {f"INPUT_{name}": "" for name in "CONFIG BASELINE SHARD ALLOW_INCONCLUSIVE".split()}
        env |= {"INPUT_SANDBOX": asked, "INPUT_SINCE": "HEAD", "FROM_JOB": "two 'lines\n$(here)"}
        env |= {"PATH": f"{home}/bin:{SYSTEM_PATH}", "HOME": folder, "GITHUB_ACTION_PATH": folder}
        env |= {"GITHUB_OUTPUT": f"{home}/output", "GITHUB_STEP_SUMMARY": f"{home}/summary"}
        env |= dict.fromkeys(["RUNNER_TEMP", "TMPDIR"], f"{home}/tmp")
        command = [*AS_USER, "bash", home / "gate.sh"]
        done = subprocess.run(command, cwd=project, env=env, capture_output=True, timeout=300)

        assert done.returncode == 1, done
        (path,) = home.glob("tmp/*/nyx-dyn.json")
        report = json.loads(path.read_text())
        assert (report["sandbox"], classes(report["targets"][0])) == (used, ["command-injection"])
        assert [each for each in home.rglob("*") if each.lstat().st_uid != USER] == []
