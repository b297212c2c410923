"""Hand-placed probes for nyx-dyn. This file stands alone, so a project may copy it.

    import nyx_probe
    nyx_probe.probe("sql", statement)

Importing it also makes `__nyx_probe` a builtin. Outside nyx-dyn a probe does nothing.
"""

from __future__ import annotations

import builtins
import os
import sys
import time
from _json import encode_basestring as quote_raw
from _json import encode_basestring_ascii as quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import CodeType, FrameType

__all__ = ["probe", "quote"]

NAME = "__nyx_probe"
MOST_FRAMES = 32


def encode(value: object) -> str:
    """One argument in the wire format."""
    if not isinstance(value, str):
        if isinstance(value, os.PathLike):
            return encode(os.fspath(value))
        if isinstance(value, (bytes, bytearray, memoryview)):
            return f'{{"kind":"Bytes","value":[{",".join(map(str, bytes(value)))}]}}'
        if isinstance(value, int) and not isinstance(value, bool) and -(2**63) <= value < 2**63:
            return f'{{"kind":"Int","value":{int(value)}}}'
        value = str(value)
    return f'{{"kind":"String","value":{quote_raw(value)}}}'


def line(callee: str, args: Iterable[object], payload_id: str, fields: str) -> bytes:
    """One record. `fields` is JSON text, each member after a comma."""
    return (
        f'{{"sink_callee":{quote_raw(callee)},"args":[{",".join(map(encode, args))}],'
        f'"captured_at_ns":{time.time_ns()},"payload_id":{quote_raw(payload_id)}{fields}}}\n'
    ).encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape


def append(path: str, record: bytes) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        os.write(descriptor, record)
    finally:
        os.close(descriptor)


def _callers(frame: FrameType | None) -> list[FrameType]:
    frames = []
    while frame is not None:
        frames.append(frame)
        frame = frame.f_back
    return [each for each in frames if not each.f_code.co_filename.startswith("<")]


def _write_alone(callee: str, args: Iterable[object], frame: FrameType) -> None:
    path = os.environ.get("NYX_PROBE_PATH")
    if path:
        stack = ",".join(
            f"[{quote(os.path.abspath(each.f_code.co_filename))},{each.f_lineno or 0},"
            f"{quote(each.f_code.co_name)}]"
            for each in _callers(frame)[:MOST_FRAMES]
        )
        payload_id = os.environ.get("NYX_PAYLOAD_ID", "")
        append(path, line(callee, args, payload_id, f',"stack":[{stack}]'))


# The worker puts its own writer here.
writer: Callable[[str, Iterable[object], FrameType], None] = _write_alone


def probe(callee: str, *args: object) -> None:
    """Record that the sink `callee` is about to be called with `args`."""
    writer(str(callee), args, sys._getframe(1))


def expose(code: CodeType) -> None:
    """Define the names that the compiler makes of `__nyx_probe` inside the classes of `code`."""
    for name in code.co_names:
        if name.endswith(NAME):
            setattr(builtins, name, probe)
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            expose(constant)


globals()[NAME] = vars(builtins)[NAME] = probe
if "nyx_shim" not in sys.modules:
    for _importer in _callers(sys._getframe().f_back):
        expose(_importer.f_code)
