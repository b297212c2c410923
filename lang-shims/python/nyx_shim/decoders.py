"""Hooks on decoders of objects: the data that they get, and the names that they agree to load."""

from __future__ import annotations

import sys

from . import calls, frames, patch
from .calls import Sink
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

# These load through pickle, so its hooks see them.
_ON_PICKLE = ("dill", "cloudpickle", "joblib", "numpy", "pandas")
# The audit event does not say which function was called, so each hook puts its name here.
_FIND_CLASS = Sink("pickle.loads", "resolve", _ON_PICKLE, "pickle")
_UNPICKLER = Sink("pickle.Unpickler.load", "decode", _ON_PICKLE, "pickle")
_OVERRIDE = Sink("pickle.Unpickler.load", "resolve", _ON_PICKLE, "pickle")
_YAML_CLASS = Sink("yaml.load", "resolve", (), "pyyaml")
_JSON_CLASS = Sink("jsonpickle.decode", "resolve", (), "jsonpickle")
# The modules of a find_class that nobody has overridden.
_STOCK = (None, "pickle")


def on_find_class(_event: str, frame: FrameType | None, module: str, name: str) -> None:
    if run.recording:
        _FIND_CLASS.write([f"{module}.{name}"], frame)


def _ask_override(find_class: Callable[[str, str], Any], module: str, name: str) -> Any:
    """Does an unpickler's own find_class refuse a name? Only a name that exists can show that."""
    if not run.marker or name != run.marker or module not in (name, *sys.modules):
        return find_class(module, name)
    home = sys.modules.setdefault(module, type(sys)(module))
    setattr(home, name, type(name, (), {"__module__": module}))
    try:
        return find_class(module, name)
    finally:
        delattr(home, name)
        sys.modules.pop(name, None)


def _note_file(frame: FrameType | None, unpickler: Any) -> None:
    # An unpickler keeps its file's methods, and the one in C shows them only to the collector.
    held = patch.library("gc").get_referents(unpickler)
    for each in [*getattr(unpickler, "__dict__", {}).values(), *held]:
        if type(each).__name__.endswith("method") and each.__name__ == "readline":
            data = calls.content(each.__self__)
            if data:
                _UNPICKLER.write([data], frame)
            return


def _load(real: Any, frame: FrameType | None, unpickler: Any, /) -> Any:
    if not run.recording:
        return real(unpickler)
    _FIND_CLASS.name = _UNPICKLER.name
    patch.guarded(_note_file, frame, unpickler)
    own = unpickler.find_class
    state = getattr(unpickler, "__dict__", None)
    if state is None or "find_class" in state or getattr(own, "__module__", None) in _STOCK:
        return real(unpickler)

    def find_class(module: str, name: str) -> Any:
        was_recording, run.recording = run.recording, run.recording and name != run.marker
        try:
            found = _ask_override(own, module, name)
        finally:
            run.recording = was_recording
        # An override may refuse by handing back a substitute.
        if run.marker and getattr(found, "__name__", None) == run.marker:
            _OVERRIDE.write([f"{module}.{name}"], frame)
        return found

    state["find_class"] = find_class
    try:
        return real(unpickler)
    finally:
        del state["find_class"]


def _note_pickle(name: str, keyword: str) -> patch.Hook:
    watch = calls.watching(Sink(name, "decode", _ON_PICKLE, "pickle"), 0, keyword)

    def hook(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
        if frame is not None and frames.module_of(frame).startswith("multiprocessing."):
            return real(*args, **kwargs)
        _FIND_CLASS.name = name
        return watch(real, frame, *args, **kwargs)

    return hook


def _note_instance(frame: FrameType | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    """Only a loader that has the tags for objects gets here. A safer one imports nothing."""
    name = args[1]
    if kwargs.get("unsafe") or (name.rpartition(".")[0] or "builtins") in sys.modules:
        _YAML_CLASS.write([name], frame)


HOOKS: dict[str, dict[str, patch.Hook]] = {
    "_pickle": {
        "loads": _note_pickle("pickle.loads", "data"),
        "load": _note_pickle("pickle.load", "file"),
        "Unpickler.load": _load,
    },
    "pickle": {"_Unpickler.load": _load},
    "yaml": {
        name: calls.watching(Sink(f"yaml.{name}", "decode", (), "pyyaml"), 0, "stream")
        for name in ("load", "load_all")
    },
    "yaml.constructor": {"FullConstructor.make_python_instance": calls.before(_note_instance)},
    "jsonpickle.unpickler": {
        "decode": calls.watching(
            Sink("jsonpickle.decode", "decode", (), "jsonpickle"), 0, "string"
        ),
        "loadclass": calls.watching(_JSON_CLASS, 0, "module_and_name"),
    },
    "jsonpickle.util": {"loadclass": calls.watching(_JSON_CLASS, 0, "module_and_name")},
}


def attach(name: str, module: Any) -> None:
    for path, hook in HOOKS[name].items():
        if name == "yaml.constructor" and not hasattr(module, "FullConstructor"):
            path = path.removeprefix("Full")  # Before PyYAML 5.
        patch.replace(module, path, hook)
