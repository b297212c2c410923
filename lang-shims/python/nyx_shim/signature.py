"""Read a callable's parameters, without the cost of importing inspect."""

from __future__ import annotations

from . import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

POSITIONAL, EITHER, KEYWORD, REST, KEYWORDS = range(5)
MISSING: Any = object()
_HAS_REST, _HAS_KEYWORDS = 0x04, 0x08
_FUNCTION = type(lambda: None)
_MOST_LAYERS = 20


class Parameter:
    def __init__(self, name: str, kind: int, default: Any = MISSING, hint: Any = MISSING) -> None:
        self.name, self.kind, self.default, self.hint = name, kind, default, hint


def _inner(function: Any) -> Any:
    """The function that a decorator or a callable object passes its arguments on to, if any."""
    if not isinstance(function, _FUNCTION):
        for name in ("__wrapped__", "__func__", "func"):
            if callable(getattr(function, name, None)):
                return getattr(function, name)
        return None
    if not function.__code__.co_flags & (_HAS_REST | _HAS_KEYWORDS):
        return None
    if hasattr(function, "__wrapped__"):
        return function.__wrapped__
    for cell in function.__closure__ or ():
        try:
            held = cell.cell_contents
        except ValueError:
            continue  # The cell is empty.
        # A decorated function has lost its name to the wrapper; a helper has not.
        core = getattr(held, "__wrapped__", held) if callable(held) else None
        if isinstance(core, _FUNCTION) and held is not function and core.__name__ != "<lambda>":
            if core.__globals__.get(core.__name__) is not held:
                return held
    return None


def unwrap(function: Any) -> tuple[Any, int]:
    """The Python function that gives `function` its parameters, and how many are already bound."""
    bound = 0
    for _ in range(_MOST_LAYERS):
        inner = None
        if isinstance(function, type):
            maker = function.__init__  # type: ignore[misc]
            inner, bound = maker if isinstance(maker, _FUNCTION) else function.__new__, bound + 1
        elif hasattr(function, "__func__") and hasattr(function, "__self__"):
            inner, bound = function.__func__, bound + 1
        elif type(function).__name__ == "partial":
            inner, bound = function.func, bound + len(function.args)
        else:
            inner = _inner(function)
            if inner is None and isinstance(type(function).__call__, _FUNCTION):
                inner = function.__call__
        if inner is None:
            break
        function = inner
    return (function if isinstance(function, _FUNCTION) else None), bound


def hints_of(function: Any) -> dict[str, Any]:
    try:
        return dict(function.__annotations__)
    except NameError:  # From Python 3.14 they are evaluated here.
        return {}


def parameters(function: Any, bound: int) -> list[Parameter]:
    code = function.__code__
    names, count = code.co_varnames, code.co_argcount
    defaults = dict(zip(reversed(names[:count]), reversed(function.__defaults__ or ())))
    defaults.update(function.__kwdefaults__ or {})
    kinds = [POSITIONAL] * code.co_posonlyargcount + [EITHER] * (count - code.co_posonlyargcount)
    kinds += [KEYWORD] * code.co_kwonlyargcount
    kinds += [REST] * bool(code.co_flags & _HAS_REST)
    kinds += [KEYWORDS] * bool(code.co_flags & _HAS_KEYWORDS)
    hints = hints_of(function)
    found = [
        Parameter(name, kind, defaults.get(name, MISSING), hints.get(name, MISSING))
        for name, kind in zip(names, kinds)
    ]
    return found[min(bound, count) :]


def location(function: Any) -> dict[str, object]:
    """The `file` and `line` of a function, beneath any decorators."""
    for _ in range(_MOST_LAYERS):
        function = getattr(function, "__wrapped__", function)
    code = getattr(function, "__code__", None)
    if code is None or not frames.place(code.co_filename).startswith('"'):
        return {}
    return {"file": code.co_filename, "line": code.co_firstlineno}
