"""Hooks on eval, exec and __import__. Source counts when it is run, not when it is compiled."""

from __future__ import annotations

import builtins
import sys

import nyx_probe

from . import frames, patch, record
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

real_compile, real_eval = compile, eval

# Library modules that run or import what their caller gives them. The rest work for themselves.
RUNNERS = {"timeit", "code", "bdb", "pdb", "cProfile", "profile", "trace", "doctest"}
# These run code that they made from a template, but may open any file that they are given.
GENERATORS = {"jinja2.environment", "jinja2.debug", "mako.template"}
IMPORTERS = {"pydoc", "pkgutil", "logging.config"}

_MACHINERY = vars(sys.modules["_frozen_importlib"])
_FUTURE_FLAGS = 0x1FE0000
_MOST_SOURCES = 256
_sources: dict[CodeType, object] = {}


def _note(name: str, frame: FrameType | None, source: object, failed: bool) -> None:
    calls = frames.library_calls(frame)
    if calls is None or (calls and frames.module_of(calls[0]) not in RUNNERS):
        return
    if frame is not None and frames.module_of(frame) in GENERATORS:
        return
    if not isinstance(source, (str, bytes, bytearray, memoryview)):
        source = patch.library("ast").unparse(source)
    fields = ',"kind":"code","grammar":"python"' + (',"failed":true' if failed else "")
    record.write(frames.callee(calls, name), [source], frame, fields)


def _futures(frame: FrameType | None) -> int:
    """The `from __future__` flags that compiling would inherit from `frame` and not from us."""
    return frame.f_code.co_flags & _FUTURE_FLAGS if frame else 0


def _compile(
    real: Any,
    frame: FrameType | None,
    /,
    source: Any,
    filename: Any,
    mode: str,
    flags: int = 0,
    dont_inherit: bool = False,
    *args: Any,
    **kwargs: Any,
) -> Any:
    flags |= 0 if dont_inherit else _futures(frame)
    code = real(source, filename, mode, flags, True, *args, **kwargs)
    if run.recording and hasattr(code, "co_code"):
        if len(_sources) >= _MOST_SOURCES:
            del _sources[next(iter(_sources))]
        _sources[code] = source
    return code


def _run(
    real: Any,
    frame: FrameType | None,
    source: Any,
    /,
    globals: Any = None,
    locals: Any = None,
    **kwargs: Any,
) -> Any:
    name, code = real.__name__, source
    if globals is None and frame is not None:
        globals = frame.f_globals
        if locals is None:
            # From Python 3.13 a function's f_locals writes through, which exec must not do.
            locals = frame.f_locals
            locals = dict(locals) if type(locals).__name__ == "FrameLocalsProxy" else locals
    if isinstance(globals, dict):  # It would otherwise be given the shim's.
        dict.setdefault(globals, "__builtins__", frame.f_builtins if frame else vars(builtins))
    if isinstance(source, (str, bytes, bytearray)):
        text = source
        if name == "eval":
            text = source.lstrip(" \t") if isinstance(source, str) else source.lstrip(b" \t")
        try:
            code = real_compile(text, "<string>", name, _futures(frame), True)
        finally:
            if run.recording:
                patch.guarded(_note, name, frame, source, code is source)
    elif run.recording and hasattr(code, "co_code") and code in _sources:
        patch.guarded(_note, name, frame, _sources[code], False)
    return real(code, globals, locals, **kwargs)


def _on_function(_event: str, frame: FrameType | None, code: CodeType) -> None:
    if run.recording and code in _sources:
        _note("types.FunctionType", frame, _sources[code], False)


def _on_exec(_event: str, _frame: FrameType | None, code: CodeType) -> None:
    file = getattr(code, "co_filename", "")
    if frames.place(file).startswith('"') and "-packages/" not in file:
        nyx_probe.expose(code)


def _on_import(_event: str, frame: FrameType | None, name: str, *_rest: object) -> None:
    if not run.recording or frame is None:
        return
    if frame.f_code.co_name == "_find_and_load_unlocked":
        # From Python 3.15 the event comes from there, and first for the packages above a module.
        while frame.f_back and frame.f_globals is _MACHINERY:
            name = frame.f_locals["name"] if frame.f_code.co_name == "_find_and_load" else name
            frame = frame.f_back
        if (name, frame.f_code, frame.f_lasti) in run.seen:
            return
        run.seen.add((name, frame.f_code, frame.f_lasti))
    code = frame.f_code
    if frames.place(code.co_filename) is frames.SHIM:
        return
    if "__import__" in code.co_names and name not in code.co_names + code.co_consts:
        note_module("__import__", frame, name)


def note_module(direct: str, frame: FrameType | None, name: str) -> None:
    calls = frames.library_calls(frame)
    if calls is not None and (not calls or frames.module_of(calls[0]) in IMPORTERS):
        record.write(frames.callee(calls, direct), [name], frame, ',"kind":"module"')


def install() -> None:
    # To show a syntax error's line, the compiler tries to open the source's file name.
    frames.covering.update((_compile.__code__, _run.__code__))
    # Imports keep the real functions: a frame of ours would show in their warnings and tracebacks.
    for name in ("_frozen_importlib", "_frozen_importlib_external"):
        vars(sys.modules[name]).update(exec=exec, compile=compile)
    patch.replace(builtins, "compile", _compile)
    patch.replace(builtins, "eval", _run)
    patch.replace(builtins, "exec", _run)


EVENTS: dict[str, Callable[..., object]] = {
    "exec": _on_exec,
    "function.__new__": _on_function,
    "import": _on_import,
}
