"""Values that would pass the tests that a function makes of a parameter."""

from __future__ import annotations

import _ast as ast

from . import flow
from .flow import constant
from .shapes import FILE, FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .shapes import Shape

# A test of the result of these is as good as a test of the text itself.
TIDYING = {"lower", "upper", "casefold", "strip"}
WANTS_PATH = {
    **dict.fromkeys(("isfile", "exists", "is_file", "getsize", "read_text", "read_bytes"), FILE),
    **dict.fromkeys(("isdir", "is_dir", "listdir", "iterdir", "chdir"), FOLDER),
}
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_MOST_VALUES = 4


def values_of(node: Any) -> list[Any]:
    """The constants that an expression is, or holds."""
    table = flow.value_of(node)
    if isinstance(table, (set, frozenset)):
        return sorted(table, key=repr)
    if isinstance(table, (dict, list, tuple)):
        return list(table)
    if table is not None:
        return [table]
    return [constant(each) for each in getattr(node, "elts", getattr(node, "keys", [node]))]


def _choose(shape: Shape, values: list[Any]) -> None:
    for value in values[:_MOST_VALUES]:
        if isinstance(value, (str, int)) and value != "" and value not in shape.choices:
            shape.choices.append(value)


def _suggest(shape: Shape, value: object, is_needed: bool) -> None:
    if value not in shape.examples and len(shape.examples) <= _MOST_VALUES:
        shape.examples.insert(shape.examples.index(None) if is_needed else _MOST_VALUES, value)


def _cross(shape: Shape, test: Any, limit: Any, is_minimum: bool, is_strict: bool) -> None:
    """Suggest the nearest number on the other side of a limit from the usual one, which is 1."""
    inward = 1 if is_minimum else -1
    inside = limit + inward * is_strict
    holds = inside <= 1 if is_minimum else inside >= 1
    _suggest(shape, inside - inward if holds else inside, holds != _is_demanded(test))


def _compared(shape: Shape, node: Any, test: Any, affixes: dict[str, str]) -> None:
    operands = [test.left, *test.comparators]
    for operator, left, right in zip(test.ops, operands, operands[1:]):
        if node is not left and node is not right:
            continue
        values = values_of(right if node is left else left)
        if isinstance(operator, _ORDERINGS):
            if values and type(values[0]) in (int, float):
                is_minimum = isinstance(operator, (ast.Gt, ast.GtE)) == (node is left)
                _cross(shape, test, values[0], is_minimum, isinstance(operator, (ast.Gt, ast.Lt)))
        elif node is left or isinstance(operator, (ast.Eq, ast.NotEq)):
            _choose(shape, values)
        elif type(constant(left)) is str and _is_demanded(test, isinstance(operator, ast.NotIn)):
            affixes.setdefault("part", constant(left))


def _is_demanded(test: Any, is_negated: bool = False) -> bool:
    """False for a test that refuses what it matches: a harmless value must not match that."""
    while isinstance(test.parent, (ast.UnaryOp, ast.BoolOp)):
        test, is_negated = test.parent, is_negated != isinstance(test.parent, ast.UnaryOp)
    leaves = isinstance(test.parent, ast.If) and isinstance(test.parent.body[-1], ast.Raise)
    return is_negated or not leaves


def note(shape: Shape, uses: list[Any]) -> None:
    """Give `shape` the constants that it is compared with, and examples of what else it needs."""
    affixes: dict[str, str] = {}
    queue = list(uses)
    for node in queue:
        parent: Any = node.parent
        call: Any = getattr(parent, "parent", None) if type(parent) is ast.Attribute else parent
        action = flow.called_name(call) if node is not getattr(call, "func", None) else ""
        if type(node).__name__ == "MatchValue":
            _choose(shape, values_of(node.value))
        elif isinstance(parent, ast.Compare):
            _compared(shape, node, parent, affixes)
        elif isinstance(parent, ast.Subscript) and parent.value is not node:
            _choose(shape, values_of(parent.value))
        elif type(parent).__name__ == "Match":
            patterns = [each for case in parent.cases for each in flow.walk(case.pattern)]
            _choose(shape, [each.value for each in patterns if isinstance(each, ast.Constant)])
        elif action in WANTS_PATH:
            _suggest(shape, WANTS_PATH[action], action != "exists" and _is_demanded(call))
        elif call is parent:
            if action == "get" and call.args[0] is node and hasattr(call.func, "value"):
                table = flow.value_of(call.func.value)
                for key in list(table)[:2] if type(table) is dict else ():
                    _suggest(shape, key, is_needed=True)
        elif getattr(call, "func", None) is not parent:
            continue
        elif action in TIDYING:
            queue += [each for each in (call, *flow.aliases(call)) if each not in queue]
        elif action in ("startswith", "endswith") and call.args and _is_demanded(call):
            wanted = values_of(call.args[0])
            if wanted and type(wanted[0]) is str:
                affixes.setdefault(action, wanted[0])
    if affixes:
        start, part = affixes.get("startswith", ""), affixes.get("part", "")
        middle = "a.test" if start.endswith("//") else "1"
        if part:
            middle += part + ("a.test" if part.endswith(("@", "//")) else "1")
        _suggest(shape, start + middle + affixes.get("endswith", ""), is_needed=True)
