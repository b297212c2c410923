"""Speak the shim protocol to the Python worker. There is no sandbox: give it only harmless code."""

import contextlib
import json
import os
import struct
import subprocess
import sys

from support import ROOT

SHIM = ROOT / "lang-shims" / "python"


class Worker:
    def __init__(self, process, probes):
        self.process, self.probes = process, probes
        self.loaded, self.counters = {}, b""

    def receive(self):
        size, body = struct.unpack("<II", self.process.stdout.read(8))
        header = json.loads(self.process.stdout.read(size))
        self.counters = self.process.stdout.read(body)
        return header

    def ask(self, body=b"", **fields):
        header = json.dumps(fields).encode()
        self.process.stdin.write(struct.pack("<II", len(header), len(body)) + header + body)
        self.process.stdin.flush()
        return self.receive()

    def run(self, text, **fields):
        """`done`, with the input's `counters` and the records that were `written`."""
        os.truncate(self.probes, 0)
        fields.setdefault("param", self.loaded["params"][0])
        body = text if isinstance(text, bytes) else text.encode()
        done = self.ask(body, type="run", id="one", marker="nyxbcdfgh", **fields)
        written = [json.loads(line) for line in self.probes.read_bytes().splitlines()]
        return {**done, "counters": self.counters, "written": written}


@contextlib.contextmanager
def started(project, python=sys.executable):
    language = json.loads((SHIM / "language.json").read_text().replace("{shim}", str(SHIM)))
    probes = project / ".probes.jsonl"
    probes.touch()
    env = {"PATH": os.environ["PATH"], "NYX_PROBE_PATH": str(probes), "TMPDIR": str(project)}
    with subprocess.Popen(
        ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", python, *language["worker"]],
        cwd=project,
        env={**env, **language["env"]},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        worker = Worker(process, probes)
        assert worker.receive() == {"type": "hello", "protocol": 1}
        yield worker


@contextlib.contextmanager
def loaded(project, file, function, python=sys.executable, **settings):
    with started(project, python) as worker:
        place = {"project": str(project), "file": str(project / file), "function": function}
        worker.loaded = worker.ask(type="load", timeout_ms=8000, **place, **settings)
        assert worker.loaded["type"] == "loaded", worker.loaded
        yield worker
