"""Speak the protocol to the PHP worker. It runs outside the sandbox, so only on harmless code."""

import contextlib
import json
import os
import struct
import subprocess

from support import ROOT

SHIM = ROOT / "lang-shims" / "php"


class Worker:
    def __init__(self, process, probes):
        self.process = process
        self.probes = probes
        self.regions = []

    def receive(self):
        size, body = struct.unpack("<II", self.process.stdout.read(8))
        return json.loads(self.process.stdout.read(size)), self.process.stdout.read(body)

    def ask(self, body=b"", **fields):
        header = json.dumps(fields).encode()
        self.process.stdin.write(struct.pack("<II", len(header), len(body)) + header + body)
        self.process.stdin.flush()
        return self.receive()

    def run(self, text, param="text", **fields):
        """Give `done`, with the input's `counters` and its `written` records."""
        os.truncate(self.probes, 0)
        done, counters = self.ask(
            text.encode(), type="run", id="one", marker="nyxbcdfgh", param=param, **fields
        )
        self.regions += done.get("regions", [])
        written = [json.loads(line) for line in self.probes.read_text().splitlines()]
        return {**done, "counters": counters, "written": written}


@contextlib.contextmanager
def php_worker(folder):
    language = json.loads((SHIM / "language.json").read_text().replace("{shim}", str(SHIM)))
    probes = folder / "probes.jsonl"
    probes.touch()
    with subprocess.Popen(
        ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", "php", *language["worker"]],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "NYX_PROBE_PATH": str(probes)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        worker = Worker(process, probes)
        assert worker.receive()[0] == {"type": "hello", "protocol": 1}
        yield worker
