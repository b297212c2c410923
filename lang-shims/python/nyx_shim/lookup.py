"""Find what an `entry` names in a module, and choose the kind of target that calls it."""

from __future__ import annotations

from . import patch
from .entry import Entry
from .errors import UsageError
from .signature import MISSING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .commands import Command


def _find(module: Any, path: str) -> tuple[Any, Any]:
    """The object that `path` names, and the one that holds it."""
    owner, found = None, module
    for name in path.split("."):
        owner = found
        if isinstance(owner, type) and name.startswith("__") and not name.endswith("__"):
            name = f"_{owner.__name__.lstrip('_')}{name}"
        found = getattr(owner, name, MISSING)
        if found is MISSING:
            names = [key for key, value in vars(owner).items() if callable(value) and key[0] != "_"]
            near = patch.library("difflib").get_close_matches(name, names)
            advice = f"; did you mean {near[0]}?" if near else ""
            raise UsageError(f"{module.__file__.rpartition('/')[2]} has no {path}{advice}")
    if isinstance(owner, type) and type(found).__name__.endswith("property"):
        found = getattr(found, "fget", None) or getattr(found, "func", None)
    if not callable(found):
        raise UsageError(f"{path} is not a function")
    return owner, found


def entry_for(module: Any, path: str, request: dict[str, Any]) -> Entry | Command:
    owner, found = _find(module, path)
    fixed = request.get("args") or {}
    if hasattr(found, "make_context") and callable(found.callback):
        from .commands import Command

        return Command(found, module, fixed, request.get("params", []))
    if request.get("places"):
        from .aimed.entry import AimedEntry

        return AimedEntry(owner, found, path, fixed, request)
    return Entry(owner, found, path, fixed)
