"""Speak to the Java worker outside the sandbox: for harmless code, and for discovery."""

import contextlib
import json
import os
import struct
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from support import PROGRAM, ROOT

Ask = Callable[..., tuple[dict[str, Any], bytes]]


@contextlib.contextmanager
def worker(scratch: Path, *options: str, java: str = "java") -> Iterator[Ask]:
    """Yield a function that sends a message and returns the answer's header and body."""
    text = (ROOT / "lang-shims" / "java" / "language.json").read_text()
    language = json.loads(text.replace("{shim}", str(PROGRAM.parent / "lang-shims" / "java")))
    *flags, main = language["worker"]
    places = {"NYX_PROBE_PATH": scratch / "probes.jsonl", "TMPDIR": scratch, "HOME": scratch}
    process = subprocess.Popen(
        ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", java, *flags, *options, main],
        cwd=scratch,
        env={"PATH": os.environ["PATH"], **{name: str(path) for name, path in places.items()}},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    requests, replies = process.stdin, process.stdout
    assert requests is not None
    assert replies is not None

    def receive() -> tuple[dict[str, Any], bytes]:
        header, body = struct.unpack("<II", replies.read(8))
        return json.loads(replies.read(header)), replies.read(body)

    def ask(body: bytes = b"", **fields: object) -> tuple[dict[str, Any], bytes]:
        header = json.dumps(fields).encode()
        requests.write(struct.pack("<II", len(header), len(body)) + header + body)
        requests.flush()
        return receive()

    with process:
        assert receive()[0] == {"type": "hello", "protocol": 1}
        yield ask
