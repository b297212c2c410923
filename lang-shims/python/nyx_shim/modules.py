"""Hooks on the functions that load a module by a computed name or path."""

from __future__ import annotations

import os

from . import code, files, frames, patch
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any


def _note_name(callee: str, frame: FrameType | None, name: object, package: object) -> None:
    if isinstance(name, str) and not (frame and name in frame.f_code.co_consts):
        if name.startswith(".") and isinstance(package, str):
            name = package + name
        code.note_module(callee, frame, name)


def _by_name(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
    if run.recording:
        name = args[0] if args else kwargs.get("name", kwargs.get("mod_name"))
        package = args[1] if len(args) > 1 else kwargs.get("package")
        patch.guarded(_note_name, f"{real.__module__}.{real.__name__}", frame, name, package)
    return real(*args, **kwargs)


def _note_location(frame: FrameType | None, location: object) -> None:
    if isinstance(location, (str, os.PathLike)) and frames.library_calls(frame) == []:
        # The loader will read the file, which is no second sink.
        run.seen.update(("located", spell(location)) for spell in (os.fspath, _absolute))
        files.note("importlib.util.spec_from_file_location", "path", [location], frame)


def _absolute(location: str | os.PathLike[str]) -> str:
    return os.path.join(os.getcwd(), location)


def _by_location(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
    if run.recording:
        patch.guarded(_note_location, frame, args[1] if len(args) > 1 else kwargs.get("location"))
    return real(*args, **kwargs)


HOOKS = {
    "importlib": ("import_module", _by_name),
    "importlib.util": ("spec_from_file_location", _by_location),
    "runpy": ("run_module", _by_name),
}


def attach(name: str, module: Any) -> None:
    patch.replace(module, *HOOKS[name])
