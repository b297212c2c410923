"""Tell that a handler does nothing with any input, so that it needs no test."""

from __future__ import annotations

import ast
import functools
from types import FunctionType, ModuleType
from typing import Any

from ..code import real_compile
from .functions import enclosed, function_of, innermost, is_own

_FRAMEWORKS = {
    "flask",
    "flask_login",
    "werkzeug",
    "django",
    "rest_framework",
    "starlette",
    "fastapi",
}
# The pages of these hold none of the project's logic.
_STOCK_PAGES = ("django.contrib.", "allauth.")
_DEEPEST = 4


@functools.cache
def _definitions(file: str) -> dict[int, Any]:
    """A file's functions by their first line, which is that of their first decorator."""
    with open(file, "rb") as source:
        tree: Any = real_compile(source.read(), file, "exec", ast.PyCF_ONLY_AST, True)
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
    return {
        min(each.lineno for each in (node, *node.decorator_list)): node
        for node in ast.walk(tree)
        if isinstance(node, kinds)
    }


def _chain(node: ast.expr) -> list[str]:
    """The names in `a.b.c`, or none for any other expression."""
    if isinstance(node, ast.Attribute):
        owner = _chain(node.value)
        return owner and [*owner, node.attr]
    return [node.id] if isinstance(node, ast.Name) else []


class _Reader:
    """Looks for a value that is not constant in a call or an answer, and for unknown callees."""

    def __init__(self, function: FunctionType, depth: int) -> None:
        self.names = {**function.__globals__, **enclosed(function)}
        self.parameters = function.__code__.co_varnames
        self.depth = depth

    def _is_harmless(self, chain: list[str], is_used: bool) -> bool:
        """`is_used` if its result is: a request or a session gives what a client chose."""
        if not chain or any(word in chain[-1].lower() for word in ("render", "template")):
            return False  # A template can read the request.
        if chain[0] in self.parameters:
            return not is_used and chain[1:-1] == ["session"]
        value, rest = self.names.get(chain[0]), chain[1:]
        while rest and type(value) is ModuleType:
            value, rest = vars(value).get(rest[0]), rest[1:]
        if type(value) is FunctionType and is_own(value):
            return not rest and _is_inert(value, self.depth + 1)
        owner = value if issubclass(type(value), (type, FunctionType)) else type(value)
        return str(owner.__module__).partition(".")[0] in _FRAMEWORKS and not (rest and is_used)

    def _is_call(self, node: ast.expr, is_used: bool = False) -> bool:
        node = node.value if isinstance(node, ast.Await) else node
        if not isinstance(node, ast.Call) or not self._is_harmless(_chain(node.func), is_used):
            return False
        given = [*node.args, *(each.value for each in node.keywords)]
        return all(
            self._is_fixed(each) or (not is_used and _chain(each) == ["request"]) for each in given
        )

    def _is_fixed(self, node: Any) -> bool:
        if isinstance(node, (ast.Tuple, ast.List, ast.Dict)):
            parts = [*node.keys, *node.values] if isinstance(node, ast.Dict) else node.elts
            return all(map(self._is_fixed, parts))
        return isinstance(node, ast.Constant) or self._is_call(node, True)

    def is_inert(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.If):
            calls = [each for each in ast.walk(node.test) if isinstance(each, ast.Call)]
            branches = (*node.body, *node.orelse)
            return all(map(self._is_call, calls)) and all(map(self.is_inert, branches))
        if isinstance(node, ast.Expr):
            return isinstance(node.value, ast.Constant) or self._is_call(node.value)
        if isinstance(node, (ast.Return, ast.Raise)):
            value = node.value if isinstance(node, ast.Return) else node.exc
            return value is None or self._is_fixed(value)
        return isinstance(node, ast.Pass)


def _is_inert(function: FunctionType, depth: int) -> bool:
    code = function.__code__
    try:
        definition = _definitions(code.co_filename).get(code.co_firstlineno)
    except (OSError, SyntaxError, ValueError):
        return False
    if definition is None or definition.name != code.co_name or depth > _DEEPEST:
        return False
    return all(map(_Reader(function, depth).is_inert, definition.body))


def is_inert(handler: Any, owner: type | None) -> bool:
    """False when in doubt. `owner` is a method's class."""
    function = function_of(innermost(handler))
    if function is None:
        return False
    if is_own(function):
        return _is_inert(function, 0)
    return str((owner or function).__module__).startswith(_STOCK_PAGES)
