"""The Python shim of nyx-dyn.

Its folder is read-only, so every start compiles what it imports. Modules for rarer work are
imported when first needed, and none imports a large part of the standard library at its top.

A target may replace built-ins, or functions such as `time.monotonic`. So the shim's modules get the
built-ins as they were at the start, and `import` gives them copies of the modules in COPIED.
"""

from __future__ import annotations

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COPIED = ("os", "posixpath", "posix", "time", "_thread")

_FUNCTION: Any = type(lambda: None)
_machinery: Any = sys.modules["_frozen_importlib_external"]
_real_import = builtins.__import__


def _import(
    name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0
) -> Any:
    if name in copies and not level:
        return copies[name]
    return _real_import(name, scope, local, names, level)


_builtins = {**vars(builtins), "__import__": _import}


def _copy(name: str) -> Any:
    """Its functions look for names in the copy."""
    original, module = vars(_real_import(name)), type(sys)(name)
    scope = vars(module)
    scope.update(original, __builtins__=_builtins)
    for key, value in original.items():
        if type(value) is _FUNCTION and value.__globals__ is original:
            scope[key] = _FUNCTION(
                value.__code__, scope, key, value.__defaults__, value.__closure__
            )
            scope[key].__kwdefaults__ = value.__kwdefaults__
    return module


copies: dict[str, Any] = {}
copies.update({name: _copy(name) for name in COPIED})
copies["os"].path, copies["posixpath"].os = copies["posixpath"], copies["os"]


class _Loader(_machinery.SourceFileLoader):  # type: ignore[misc]
    def create_module(self, spec: Any) -> Any:
        if not spec.name.startswith("nyx_"):
            return None
        module = type(sys)(spec.name)
        vars(module)["__builtins__"] = _builtins
        for folder in spec.submodule_search_locations or ():
            _load_from(folder)
        return module


def _load_from(folder: str) -> None:
    sys.path_importer_cache[folder] = _machinery.FileFinder(folder, (_Loader, [".py"]))


_load_from(__path__[0])
_load_from(__path__[0].rpartition("/")[0])
