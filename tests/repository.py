"""A Git repository for a test, whatever the machine's own Git settings are."""

import json
import os
import subprocess

from support import nyx, write_project

GIT_ENV = {
    **{name: value for name, value in os.environ.items() if not name.startswith("GIT_")},
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}
OPTIONS = ["user.name=Ada", "user.email=ada@example.test", "protocol.file.allow=always"]


def git(folder, *args):
    settings = [word for option in OPTIONS for word in ("-c", option)]
    done = subprocess.run(
        ["git", *settings, *map(str, args)], cwd=folder, env=GIT_ENV, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, files=None, targets=None, message="Change"):
    """Write the files, commit everything, and return the commit's id."""
    write_project(folder, files or {}, targets)
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def start(folder, files, targets=None):
    """Commit the files to main, and switch to a new branch."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--initial-branch", "main")
    commit(folder, files, targets, "Start")
    git(folder, "switch", "--create", "topic")
    return folder


def gate(folder, *args, since="main"):
    """The exit status and the JSON report of a run with --since."""
    done = nyx("run", "--since", since, "--format", "json", *args, cwd=folder)
    assert done.returncode in (0, 1, 3), done.stderr
    return done.returncode, json.loads(done.stdout)


def findings(report):
    return [finding for target in report["targets"] for finding in target["findings"]]
