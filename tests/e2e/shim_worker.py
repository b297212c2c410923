"""Speak the shim protocol to a worker. There is no sandbox: give it only harmless code."""

import contextlib
import json
import os
import struct
import subprocess

from support import PROGRAM, ROOT

WORD = "nyxbcdfgh"


class Worker:
    def __init__(self, process, probes):
        self.process, self.probes = process, probes
        self.loaded, self.body, self.regions = {}, b"", []

    def receive(self):
        size, body_size = struct.unpack("<II", self.process.stdout.read(8))
        header = json.loads(self.process.stdout.read(size))
        self.body = self.process.stdout.read(body_size)
        return header

    def enqueue(self, body, **fields):
        header = json.dumps(fields).encode()
        self.process.stdin.write(struct.pack("<II", len(header), len(body)) + header + body)

    def ask(self, body=b"", **fields):
        self.enqueue(body, **fields)
        self.process.stdin.flush()
        return self.receive()

    def try_load(self, project, file, function, **settings):
        place = {"project": str(project), "file": str(project / file), "function": function}
        self.loaded = self.ask(type="load", **{"timeout_ms": 8000, **place, **settings})
        return self

    def load(self, project, file, function, **settings):
        self.try_load(project, file, function, **settings)
        assert self.loaded["type"] == "loaded", self.loaded
        return self

    def run(self, text=WORD, **fields):
        """`done`, with the input's `counters` and the records that were `written`."""
        os.truncate(self.probes, 0)
        if self.loaded.get("params"):
            fields.setdefault("param", self.loaded["params"][0])
        body = text if isinstance(text, bytes) else text.encode()
        done = self.ask(body, type="run", id="one", marker=WORD, **fields)
        self.regions += done.get("regions", [])
        assert len(self.body) == sum(size for _, size in self.regions)
        written = [json.loads(line) for line in self.probes.read_bytes().splitlines()]
        return {**done, "counters": self.body, "written": written}


@contextlib.contextmanager
def started(name, folder, *options, program=None):
    """Start a worker in `folder` as its language.json says, with `options` for the runtime."""
    text = (ROOT / "lang-shims" / name / "language.json").read_text()
    shim = (PROGRAM.parent if "built" in json.loads(text) else ROOT) / "lang-shims" / name
    language = json.loads(text.replace("{shim}", str(shim)))
    *flags, main = language["worker"]
    command = [program or language["programs"][0], *flags, *options, main]
    probes = folder / "probes.jsonl"
    probes.touch()
    places = {"NYX_PROBE_PATH": str(probes), "TMPDIR": str(folder), "HOME": str(folder)}
    with subprocess.Popen(
        ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", *command],
        cwd=folder,
        env={"PATH": os.environ["PATH"], **places, **language["env"]},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        worker = Worker(process, probes)
        assert worker.receive().items() >= {"type": "hello", "protocol": 1}.items()
        yield worker
