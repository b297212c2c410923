"""Which of the project's classes a parameter stands for, going by the attributes that are used."""

from __future__ import annotations

import _ast as ast

from .. import flow
from ..usage import ATTRIBUTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

    from .project import Project

_COMMON = {*ATTRIBUTES, *dir(str), *dir(list), *dir(dict), "close", "rollback"}


def member(cls: type, name: str) -> Any:
    """As the class defines it. No code is run to tell."""
    return next((vars(each)[name] for each in cls.__mro__ if name in vars(each)), None)


def attributes(function: Any, name: str) -> set[str]:
    """Those of a parameter that the function, and the helpers that it calls, use."""
    node = flow.definition(function)
    uses = flow.with_aliases(flow.uses_of(node, name)) if node else []
    return {each.parent.attr for each in uses if isinstance(each.parent, ast.Attribute)}


def _fits(cls: type, used: set[str], name: str) -> bool:
    methods = {each for each in used if isinstance(member(cls, each), type(member))}
    stored = getattr(getattr(member(cls, "__init__"), "__code__", None), "co_names", ())
    lacking = used.difference(stored, *map(vars, cls.__mro__))
    is_named = name.strip("_").replace("_", "") in cls.__name__.lower()
    if lacking:
        return is_named and bool(methods) and member(cls, "__getattr__") is not None
    return bool(methods - _COMMON) or (is_named and bool(methods))


def class_with(used: set[str], name: str, project: Project) -> type | None:
    """None unless just one class fits, with its subclasses."""
    if used <= _COMMON:
        return None
    found = project.definitions(*(f"def {each}(" for each in used))
    fitting = [each for each in found if isinstance(each, type) and _fits(each, used, name)]
    roots = [each for each in fitting if not any(base in fitting for base in each.__mro__[1:])]
    return roots[0] if len(roots) == 1 else None


def is_served(used: set[str], instance: Any, given: Container[str]) -> bool:
    """False if a text is read that no input would get into: a made-up object does better there."""
    held = getattr(instance, "__dict__", {})
    texts = [each for each in used if type(held.get(each, 0)) in (str, type(None), list, dict)]
    return all(each.lstrip("_") in given for each in texts)
