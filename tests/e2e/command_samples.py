"""The programs in targets/commands, built in a copy, and ways to name them as targets."""

import json
import shutil
import subprocess
from pathlib import Path

SOURCES = Path(__file__).parent / "targets" / "commands"
BUILDS = {
    "static": "cc -w -static -o static tool.c",
    "dynamic": "cc -w -g -o dynamic tool.c",
    "go": "env CGO_ENABLED=0 go build -o go tool.go",
    "rust": "rustc -o rust tool.rs",
}


def prepare(folder, *programs):
    shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
    for program in programs:
        subprocess.run(BUILDS[program].split(), cwd=folder, check=True)
    return folder


def command(line, **keys):
    return {"command": line.split(), **keys}


def write_manifest(folder, targets):
    named = [{"name": name, **target} for name, target in targets.items()]
    (folder / "nyx-dyn.json").write_text(json.dumps({"targets": named}))
    return folder


def one_payload(folder, **payload):
    """Arguments that replay one payload and its control, where a whole corpus would be slow."""
    payload = {"id": "only", "attack": "x; echo {marker}", "control": "x{marker}", **payload}
    corpus = {"class": "command-injection", "payloads": [payload]}
    (folder / "one.json").write_text(json.dumps(corpus))
    return "--corpus", "one.json"
