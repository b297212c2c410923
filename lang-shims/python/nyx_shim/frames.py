"""Whose code a frame runs, and the stack that a record carries."""

from __future__ import annotations

import os
import posix
import sys

from nyx_probe import MOST_FRAMES, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

SHIM_DIR = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
LIBRARY_DIR = os.path.dirname(os.__file__)

# The place of any other code is its file's absolute path, as JSON.
SHIM, LIBRARY, GENERATED = "shim", "library", "generated"

# Library modules that only pass a call on. A sink is not named after them.
DISPATCHERS = (
    *("threading", "concurrent.", "multiprocessing.", "asyncio.events", "asyncio.tasks"),
    *("sched", "contextlib", "functools"),
)
# Modules that run or import things for themselves, or for a call that has a record of its own kind.
ENGINES = ("werkzeug.routing", "yaml.constructor", "jsonpickle.", "dill.")
PUBLIC_MODULES = {"genericpath": "os.path", "posixpath": "os.path", "asyncio.subprocess": "asyncio"}

# By function name: given a library or shim frame, the stack that handed it its work, if known.
origins: dict[str, Callable[[FrameType], list[str] | None]] = {}
# Shim functions that answer for whatever the library does beneath them.
covering: set[CodeType] = set()

# The frame that calls the target. It and those beneath it are the worker's.
floor: FrameType | None = None

_places: dict[str, str] = {}
_names: dict[CodeType, str] = {}


def place(filename: str) -> str:
    known = _places.get(filename)
    if known is None:
        if filename.startswith(SHIM_DIR + "/"):
            known = SHIM
        elif filename.startswith(("<frozen ", LIBRARY_DIR + "/")) and "-packages/" not in filename:
            known = LIBRARY
        elif filename.startswith("/") or (
            "\0" not in filename and posix.access(filename, os.F_OK)  # Bypasses our own hook.
        ):
            known = quote(os.path.abspath(filename))
        else:
            known = GENERATED
        _places[filename] = known
    return known


def is_library(frame: FrameType) -> bool:
    return place(frame.f_code.co_filename) is LIBRARY


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def stack(frame: FrameType | None) -> list[str]:
    """The frames of a record as JSON, innermost first."""
    found: list[str] = []
    greenlet: Any = None
    while frame is not None and frame is not floor and len(found) < MOST_FRAMES:
        code = frame.f_code
        where = _places.get(code.co_filename) or place(code.co_filename)
        if where is SHIM or where is LIBRARY:
            origin = origins[code.co_name](frame) if code.co_name in origins else None
            if origin is not None:
                return (found + origin)[:MOST_FRAMES]
        elif where is not GENERATED:
            found.append(f"[{where},{frame.f_lineno or 0},{quote(code.co_name)}]")
        frame = frame.f_back
        if frame is None and "greenlet" in sys.modules:
            # A greenlet's frames stop short of the code that it works for.
            greenlet = (greenlet or sys.modules["greenlet"].getcurrent()).parent
            frame = greenlet.gr_frame if greenlet else None
    return found


def library_calls(frame: FrameType | None) -> list[FrameType] | None:
    """The library frames between a sink and the code that asked for it, innermost first.

    None if the work is an import's or an engine's, or part of a call that already has its record.
    """
    calls: list[FrameType] = []
    while frame is not None and frame is not floor:
        code = frame.f_code
        where = place(code.co_filename)
        if where is SHIM:
            if code in covering:
                return None
        elif where is not LIBRARY or module_of(frame).startswith(DISPATCHERS):
            return None if module_of(frame).startswith(ENGINES) else calls
        elif code.co_name == "_find_and_load":
            return None
        else:
            calls.append(frame)
        frame = frame.f_back
    return calls


def public_name(frame: FrameType) -> str:
    """The name under which people know the library function that `frame` runs."""
    code = frame.f_code
    if code not in _names:
        module = module_of(frame)
        parts = [PUBLIC_MODULES.get(module) or module.partition("._")[0]]
        for name, value in list(frame.f_globals.items()):
            if type(value) is not type and not issubclass(type(value), type):
                continue
            method = vars(value).get(code.co_name)
            if getattr(getattr(method, "__func__", method), "__code__", None) is code:
                parts.append(name.removesuffix("Base") if parts[0] == "pathlib" else name)
                break
        if not code.co_name.startswith("__"):
            parts.append(code.co_name.lstrip("_"))
        _names[code] = ".".join(parts)
    return _names[code]


def callee(calls: list[FrameType], direct: str) -> str:
    """The name that the caller used: the outermost library function's, or else `direct`."""
    return public_name(calls[-1]) if calls else direct


def spelling(frame: FrameType | None, usual: str, other: str) -> str:
    """Which of two C functions that share an audit event the caller names."""
    while frame is not None and place(frame.f_code.co_filename) is SHIM:
        frame = frame.f_back
    names = frame.f_code.co_names if frame else ()
    is_other = other.rpartition(".")[2] in names and usual.rpartition(".")[2] not in names
    return other if is_other else usual
