"""What an object holds when its method is called: the constructor's texts, and stored items."""

from __future__ import annotations

import _ast as ast

from .. import flow, signature
from ..arguments import Arguments
from ..record import limit, run
from .ducks import member

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_FILLERS = ("add", "put", "set", "append", "push", "insert", "store", "save", "__setitem__")
# What these return is no text, whatever they are given.
_NO_TEXT = ("connect", "open", "dict", "int", "float", "bool", "len")


def _names(code: Any) -> list[str]:
    inner = [each for each in code.co_consts if type(each) is type(code)]
    return [*code.co_names, *(name for each in inner for name in _names(each))]


def _reads(function: Any, cls: type) -> list[str]:
    """The names that a method reads, also through properties and methods that take nothing."""
    found = _names(function.__code__)
    for name in found:
        held = member(cls, name)
        helper, _ = signature.unwrap(held.fget if isinstance(held, property) else held)
        if helper and helper.__code__.co_argcount == 1:
            found += [each for each in _names(helper.__code__) if each not in found]
    return found


def _sources(value: Any) -> set[str]:
    """The variables and attributes whose text an expression may hold."""
    called = flow.called_name(value)
    if called in _NO_TEXT or called[:1].isupper() or isinstance(value, (ast.Dict, ast.Compare)):
        return set()
    found = {getattr(value, "id", None) or getattr(value, "attr", "")} - {"", "self"}
    for field in value._fields:
        child = getattr(value, field, None)
        for each in child if isinstance(child, list) else [child]:
            found |= _sources(each) if isinstance(each, ast.AST) else set()
    return found


def _assignments(cls: type) -> list[tuple[str, set[str]]]:
    """What each constructor of the class assigns, and from what."""
    found = []
    for base in cls.__mro__:
        function, _ = signature.unwrap(vars(base).get("__init__"))
        tree = flow.definition(function) if function else None
        for node in flow.walk(tree) if tree else ():
            if isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)) and node.value:
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                names = [name for each in targets for name in _sources(each)]
                found += [(name, _sources(node.value)) for name in names]
    return found


def read_by(function: Any, cls: type, constructor: Arguments) -> list[str]:
    """The constructor's parameters whose text a method may read, under any name."""
    read = _reads(function, cls)
    assignments = _assignments(cls)
    for name in read:
        bare = name.removeprefix(f"_{cls.__name__}")
        for target, sources in assignments:
            read += sorted(sources.difference(read)) if target in (name, bare) else []
    # An object may work out `table_quoted` from its `table` when it is asked.
    is_computed = member(cls, "__getattr__") is not None
    return [
        name
        for name in constructor.inputs()
        if constructor.shapes[name].kind in ("any", "text", "list")
        and any(each.lstrip("_") == name or (is_computed and name in each) for each in read)
    ]


def filler(cls: type, method: str) -> Callable[[Any], object] | None:
    """Stores one harmless item in an object by its own method, for code that skips an empty one."""
    name = next((each for each in _FILLERS if signature.unwrap(member(cls, each))[0]), method)
    if name == method:
        return None
    arguments = Arguments(signature.unwrap(member(cls, name))[0], 1, {})

    def fill(instance: Any) -> None:
        was_recording, run.recording = run.recording, False
        try:
            args, kwargs = arguments.make(0, None)
            getattr(instance, name)(*args, **kwargs)
            limit(f"The object was also tried after a call of {name}() with harmless values.")
        except Exception:
            return  # The method is then tried on the object as it is.
        finally:
            run.recording = was_recording

    return fill
