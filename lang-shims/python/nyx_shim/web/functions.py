"""Find the function that an author wrote, behind what a framework holds as a handler."""

from __future__ import annotations

import functools
import inspect
from types import FunctionType
from typing import Any

from .. import frames

_MOST_WRAPPERS = 16

# For each function whose code entrance.py has replaced, a copy as it was.
originals: dict[FunctionType, FunctionType] = {}


def _unwrapped(handler: Any) -> FunctionType | None:
    for _ in range(_MOST_WRAPPERS):
        if isinstance(handler, FunctionType):
            inner = getattr(handler, "__wrapped__", None)
            if inner is None:
                return handler
        elif isinstance(handler, functools.partial):
            inner = handler.func
        elif handler is None or isinstance(handler, type):
            return None
        else:
            inner = getattr(handler, "__func__", None) or getattr(type(handler), "__call__", None)  # noqa: B004
        handler = inner
    return None


def function_of(handler: Any) -> FunctionType | None:
    """The function under those decorators that say what they wrap, for reading its code."""
    function = _unwrapped(handler)
    return function and originals.get(function, function)


def enclosed(function: FunctionType) -> dict[str, Any]:
    """The variables of a function's closure that have a value."""
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:
            found[name] = cell.cell_contents
        except ValueError:
            continue
    return found


def _decorated(wrapper: FunctionType) -> FunctionType | None:
    """The one function from elsewhere that `wrapper` holds and could pass its own arguments to."""
    code = wrapper.__code__
    takes_any = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    held = [
        inner
        for name, value in enclosed(wrapper).items()
        # A helper beside it goes by its own name; a decorator's parameter does not.
        if inspect.isroutine(value) and getattr(value, "__name__", name) != name
        if (inner := _unwrapped(value)) and inner is not wrapper
        if takes_any or inner.__code__.co_argcount >= code.co_argcount
    ]
    own = [each for each in held if is_own(each)]
    named = [each for each in own if each.__name__ != "<lambda>"] or own
    return named[0] if len(named) == 1 else None


def innermost(handler: Any) -> FunctionType | None:
    """The function under all decorators, also those that do not use functools.wraps."""
    function = _unwrapped(handler)
    for _ in range(_MOST_WRAPPERS):
        inner = function and _decorated(function)
        if inner is None:
            break
        function = inner
    return function


def is_own(handler: Any) -> bool:
    """Is it the project's code, and not that of an installed package?"""
    function = function_of(handler)
    where = frames.place(function.__code__.co_filename) if function else ""
    return where.startswith('"') and "-packages/" not in where
