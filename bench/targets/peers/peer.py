"""Drives a function of guarded.py with Atheris, or with a fork for each input.

Usage: peer.py rate|first|fork FUNCTION SECONDS [QUEUE]
"""

import json
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

mode, name, seconds = sys.argv[1], sys.argv[2], float(sys.argv[3])
started = time.monotonic()
if mode == "fork":
    import guarded
else:
    import atheris

    atheris.enabled_hooks.add("str")
    with atheris.instrument_imports():
        import guarded

records = os.open(os.environ["TMPDIR"] + "/records", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
database, function = guarded.db, getattr(guarded, name)
count = 0


def finish(figure):
    print("figure", figure, flush=True)
    os._exit(0)


def record(*args):
    """Atheris has no oracle for injection, so merely getting to a sink counts as its finding."""
    if mode == "first":
        finish(time.monotonic() - started)
    caller = sys._getframe(2)
    line = {"args": args, "stack": [[caller.f_code.co_filename, caller.f_lineno]]}
    os.write(records, json.dumps(line).encode() + b"\n")


def execute(*args):
    record(*args)
    return database.execute(*args)


guarded.db = SimpleNamespace(execute=execute)
guarded.os = SimpleNamespace(system=record, path=os.path)
guarded.open = guarded.eval = record


def call(data):
    try:
        function(data.decode(errors="replace"))
    except Exception:
        pass


def count_one():
    global count, began
    count += 1
    if count == 1:
        began = time.monotonic()
    if count % 256 == 0 and time.monotonic() - began > seconds:
        finish("inf" if mode == "first" else count / (time.monotonic() - began))


def test_one_input(data):
    count_one()
    call(data)


if mode == "fork":
    inputs = [path.read_bytes() for path in Path(sys.argv[4]).glob("id*")]
    while True:
        count_one()
        if os.fork() == 0:
            call(inputs[count % len(inputs)])
            os._exit(0)
        os.wait()
atheris.Setup([sys.argv[0], "-verbosity=0"], test_one_input)
atheris.Fuzz()
