"""Values for a function's parameters that take each branch on the way to a line."""

from __future__ import annotations

import _ast as ast

from .. import flow
from ..arguments import is_protection
from ..guards import values_of
from ..signature import MISSING, REST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..arguments import Arguments

_LEAVING = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_MOST_AIMS = 3


def _tests(body: list[Any], line: int) -> Iterator[tuple[Any, bool]]:
    """Each `if` on the way to a line, with the outcome that leads there."""
    for node in body:
        if node.end_lineno < line:
            if isinstance(node, ast.If) and isinstance(node.body[-1], _LEAVING):
                yield node.test, False
            continue
        for field in ("body", "orelse", "handlers", "finalbody"):
            block = getattr(node, field, None)
            if block and block[0].lineno <= line <= block[-1].end_lineno:
                if isinstance(node, ast.If):
                    yield node.test, field == "body"
                yield from _tests(block, line)
        return


def _demands(test: Any, outcome: bool) -> Iterator[tuple[str, Any]]:
    """Variables, each with a value that gives a test its outcome."""
    if isinstance(test, ast.Name):
        yield test.id, outcome
    elif isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from _demands(test.operand, not outcome)
    elif isinstance(test, ast.BoolOp):
        needs_all = isinstance(test.op, ast.And) == outcome
        for each in test.values if needs_all else test.values[:1]:
            yield from _demands(each, outcome)
    elif isinstance(test, ast.Compare) and isinstance(test.left, ast.Name):
        other = test.comparators[0]
        wanted = (ast.Eq, ast.Is, ast.In) if outcome else (ast.NotEq, ast.IsNot, ast.NotIn)
        if isinstance(test.ops[0], wanted):
            for value in values_of(other)[:1]:
                is_none = value is None and isinstance(other, ast.Constant)
                if is_none or isinstance(value, (str, int)):
                    yield test.left.id, value


def _varied(arguments: Arguments, name: str, variant: int) -> Any:
    """The plain value that a parameter has in one of the usual variants."""
    shape = arguments.shapes[name]
    default = next(each.default for each in arguments.params if each.name == name)
    if default is not MISSING and not variant:
        return default
    is_plain = shape.choices or shape.kind == "bool"
    return shape.make(variant - (default is not MISSING)) if is_plain else MISSING


def aims(arguments: Arguments, lines: list[int], variants: int) -> list[dict[str, Any]]:
    """For the lines whose branches none of the first `variants` takes all at once."""
    tree = flow.definition(arguments.function)
    if tree is None:
        return []
    flow.walk(tree)
    free = {each.name for each in arguments.free() if each.kind < REST and not is_protection(each)}
    found: list[dict[str, Any]] = []
    for line in (each for each in lines if tree.lineno <= each <= tree.end_lineno):
        aim = {
            name: value
            for test in _tests(tree.body, line)
            for name, value in _demands(*test)
            if name in free and (type(value) is not bool or arguments.shapes[name].kind == "bool")
        }
        is_taken = any(
            all(_varied(arguments, name, variant) == aim[name] for name in aim)
            for variant in range(variants)
        )
        if not is_taken and aim not in found:
            found.append(aim)
    return found[:_MOST_AIMS]
