"""The shape of a parameter that declares none, read from what the function does with it.

A parameter becomes a list or a dictionary only on evidence. Passing one to code that expects text
would slip past its checks, and prove a flaw that no caller can reach.
"""

from __future__ import annotations

import _ast as ast

from . import flow, guards
from .flow import constant
from .shapes import Shape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What calling or reading an attribute says about its owner. The rest of str's say "text".
ATTRIBUTES = {
    **dict.fromkeys(("decode", "hex"), "bytes"),
    **dict.fromkeys(("items", "keys", "values", "get", "setdefault", "update"), "dict"),
    **dict.fromkeys(("append", "extend", "insert", "sort"), "list"),
    **dict.fromkeys(("execute", "executemany", "executescript", "cursor", "commit"), "connection"),
    **dict.fromkeys(("fetchone", "fetchall", "fetchmany", "lastrowid"), "cursor"),
    **dict.fromkeys(("read", "readline", "readlines", "write"), "stream"),
    **dict.fromkeys(("read_text", "read_bytes", "write_text", "write_bytes", "iterdir"), "path"),
    **dict.fromkeys(("resolve", "joinpath", "is_file", "is_dir", "mkdir", "with_suffix"), "path"),
    **dict.fromkeys(("pop", "copy", "count", "index"), "any"),
}
# What being an argument of these functions says.
CONSUMERS = {
    **dict.fromkeys(("range", "sleep", "round"), "int"),
    **dict.fromkeys(("int", "float"), "converted"),
    **dict.fromkeys(("join", "extend"), "list"),
    **dict.fromkeys(("BytesIO", "decompress"), "bytes"),
    **dict.fromkeys(("quote", "match", "fullmatch", "search", "loads", "eval", "exec"), "text"),
}
# What being passed on under these keywords says. None stands for `**`.
OPTION_KINDS = {None: "dict", "env": "dict", "timeout": "int"}
OPTION_VALUES = {"encoding": "utf-8", "mode": "r", "cwd": "."}
CHARACTER_NAMES = {"c", "ch", "char", "character", "letter", "symbol"}
# When the evidence disagrees, the first of these wins.
PRECEDENCE = (
    *("cursor", "connection", "bytes", "path", "dict", "stream", "text", "callable", "object"),
    *("int", "list", "bool"),
)
_DEEPEST, _MOST_ITEMS = 4, 8


def _is_plural(name: str) -> bool:
    return name.endswith(("s", "list", "argv")) and not name.endswith(("ss", "us")) and name != "s"


def _template_fields(template: Any, opening: str, closings: str) -> list[str]:
    """The names between `{` and `}`, or between `%(` and `)`, in a text that is to be filled in."""
    text = constant(template) or flow.value_of(template)
    pieces = text.split(opening)[1:] if type(text) is str else []
    for closing in closings:
        pieces = [each.partition(closing)[0] for each in pieces]
    return [each for each in pieces if each.isidentifier()]


def _filled(node: Any) -> list[str]:
    """The keys that a template asks of `node`."""
    parent = node.parent
    if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mod) and parent.right is node:
        return _template_fields(parent.left, "%(", ")")
    is_spread = isinstance(parent, ast.keyword) and parent.arg is None
    call = parent.parent if is_spread else parent
    if flow.called_name(call) == ("format" if is_spread else "format_map"):
        return _template_fields(getattr(call.func, "value", None), "{", "}:!")
    return []


def _matched(match: Any) -> list[tuple[str, list[Any]]]:
    """Each key in the mapping patterns of a `match` statement, and the uses of its value."""
    cases = match.cases if type(match).__name__ == "Match" else []
    return [
        (constant(key), flow.uses_of(case, getattr(value, "name", None) or "") or [value])
        for case in cases
        for key, value in zip(
            getattr(case.pattern, "keys", ()), getattr(case.pattern, "patterns", ())
        )
        if isinstance(constant(key), str)
    ]


def _is_character(name: str, items: list[Any]) -> bool:
    """Is the variable of a loop over `name`, used at `items`, one character of a text?"""
    is_plural = _is_plural(name)
    for item in items:
        if item.id in CHARACTER_NAMES and not (is_plural and name.startswith(item.id)):
            return True
        parent = item.parent
        called = getattr(parent, "func", parent)
        action = getattr(called, "attr", None) or getattr(called, "id", "")
        is_tested = isinstance(parent, (ast.Compare, ast.Subscript)) or action.startswith("is")
        if not is_plural and (is_tested or action in ("ord", "get")):
            return True
    return False


def _is_run_together(loop: Any) -> bool:
    """Is this the loop in `"".join(f(c) for c in text)`?"""
    call = getattr(loop.parent, "parent", None)
    return bool(constant(getattr(getattr(call, "func", None), "value", None)) == "")


def _kind_of_literal(node: Any) -> str:
    if isinstance(node, ast.BinOp):
        return _kind_of_literal(node.left)
    if isinstance(node, (ast.List, ast.JoinedStr)):
        return "list" if isinstance(node, ast.List) else "text"
    return {str: "text", bytes: "bytes", int: "int", float: "int"}.get(type(constant(node)), "any")


def shape_of(function: Any, name: str) -> Shape:
    node = flow.definition(function)
    shape = _shape(flow.uses_of(node, name) if node else [], name, 0)
    shape.is_inferred = shape.kind not in ("any", "text", "int", "bool")
    return shape


def _shape(uses: list[Any], name: str, depth: int) -> Shape:
    shape = Shape(name=name)
    if depth > _DEEPEST:
        return shape
    if uses and isinstance(uses[0], ast.Tuple):  # As in `for key, value in pairs`.
        shape.kind, shape.container = "list", tuple
        for at, target in enumerate(uses[0].elts):
            shape.fields[at] = _shape(flow.bound(target), "", depth + 1)
        return shape
    uses = flow.with_aliases(uses)
    parts: dict[str, dict[Any, list[Any]]] = {}
    guards.note(shape, uses)
    kinds = {_read(node, shape, parts) for node in uses}
    if depth and kinds - {"bool"} == {"converted"}:
        kinds = {"int"}  # The input in this field would be refused before the others are used.
    if "shown" in kinds:
        kinds.discard("list")  # Text can be looped over too.
    if shape.choices or kinds != {"bool"}:
        kinds.discard("bool")
    shape.kind = next((kind for kind in PRECEDENCE if kind in kinds), "any")
    if shape.kind == "any" and "shown" in kinds:
        shape.kind = "text"
    if shape.kind == "text" and shape.choices:
        shape.kind = "any"
    for key, inner in parts.get(shape.kind, {}).items():
        part = _shape(inner, key if isinstance(key, str) else "", depth + 1)
        if key is None:
            shape.item = part
        else:
            shape.fields[key] = part
    if shape.kind == "list" and shape.fields:
        positions = range(max(shape.fields) + 1)
        shape.fields = {at: shape.fields.get(at, shape.item or Shape()) for at in positions}
    return shape


def _read(node: Any, shape: Shape, parts: dict[str, dict[Any, list[Any]]]) -> str:
    """The kind that one use suggests. Uses of the value's parts are added to `parts`."""

    def part(kind: str, key: object, uses: list[Any]) -> str:
        parts.setdefault(kind, {}).setdefault(key, []).extend(uses)
        return kind

    parent = node.parent
    if keys := _filled(node):
        return [part("dict", key, []) for key in keys][-1]
    if cases := _matched(parent):
        return [part("dict", key, uses) for key, uses in cases][-1]
    if isinstance(parent, ast.Attribute):
        call: Any = parent.parent  # type: ignore[attr-defined]
        first = call.args[0] if getattr(call, "func", None) is parent and call.args else None
        if parent.attr in ("get", "pop") and isinstance(constant(first), str):
            return part("dict", constant(first), [call])
        if parent.attr in ATTRIBUTES:
            return ATTRIBUTES[parent.attr]
        if hasattr(str, parent.attr) and getattr(call, "func", None) is parent:
            return "bytes" if isinstance(constant(first), bytes) else "text"
        return part("object", parent.attr, [parent])
    if isinstance(parent, ast.Subscript):
        key = constant(parent.slice) if parent.value is node else None
        if isinstance(key, str):
            return part("dict", key, [parent])
        if type(key) is int and key < _MOST_ITEMS and _is_plural(shape.name):
            return part("list", key, [parent])
    elif isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple):
        for at, target in enumerate(parent.targets[0].elts):
            part("list", at, flow.bound(target))
        return "list"
    elif isinstance(parent, (ast.For, ast.comprehension)) and parent.iter is node:
        if isinstance(parent.target, ast.Tuple):
            return part("list", None, [parent.target])
        items = flow.bound(parent.target)
        if _is_character(shape.name, items) or _is_run_together(parent):
            return "text"
        return part("list", None, items)
    elif isinstance(parent, ast.Call):
        if parent.func is node:
            is_used = not isinstance(parent.parent, (ast.Expr, ast.Return))  # type: ignore[attr-defined]
            return part("callable", None, [parent]) if is_used else "callable"
        if getattr(parent.func, "id", "") == "open" and node in parent.args[1:2]:
            shape.choices.append("r")
        name = getattr(parent.func, "id", "") if parent.args[0] is node else ""
        if name == "getattr" and parent.args[1:] and isinstance(constant(parent.args[1]), str):
            attribute = constant(parent.args[1])
            return "any" if hasattr(str, attribute) else part("object", attribute, [parent])
        pair: Any = getattr(getattr(getattr(parent, "parent", None), "target", None), "elts", ())
        if name == "enumerate" and len(pair) == 2 and _is_plural(shape.name):
            items = [pair[1]] if isinstance(pair[1], ast.Tuple) else flow.bound(pair[1])
            return part("list", None, items)
        return _as_argument(parent)
    elif isinstance(parent, ast.BinOp):
        return _as_operand(node, parent)
    elif isinstance(parent, ast.Compare):
        other = parent.comparators[0] if parent.left is node else parent.left
        if isinstance(parent.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
            return _kind_of_literal(other)
    elif isinstance(parent, ast.FormattedValue):
        spec = [constant(each) for each in getattr(parent.format_spec, "values", ())]
        return "int" if spec and str(spec[-1]).endswith(("d", "f", "x")) else "shown"
    elif isinstance(parent, ast.keyword):
        if parent.arg in OPTION_VALUES:
            shape.choices.append(OPTION_VALUES[parent.arg])
        return OPTION_KINDS.get(parent.arg, "any")
    elif isinstance(parent, ast.Starred):
        return "list"
    elif getattr(parent, "test", None) is node or isinstance(parent, ast.UnaryOp):
        return "bool"
    return "any"


def _as_argument(call: Any) -> str:
    called = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    if called == "isinstance":
        wanted = getattr(call.args[-1], "id", "")
        is_demand = isinstance(call.parent, (ast.UnaryOp, ast.Assert))
        return "text" if wanted == "str" else wanted if is_demand else "any"
    if called == "join" and not constant(getattr(call.func, "value", None)):
        return "shown"  # os.path.join, or characters that are put back together.
    return "shown" if called in ("format", "str") else CONSUMERS.get(called, "any")


def _as_operand(node: Any, operation: Any) -> str:
    other = _kind_of_literal(operation.right if operation.left is node else operation.left)
    if isinstance(operation.op, ast.Div) and operation.left is node and other != "int":
        return "path"
    if isinstance(operation.op, ast.Mod) and other == "text":
        return "int" if "%d" in str(constant(operation.left)) else "shown"
    if isinstance(operation.op, ast.Mult) and other != "any":
        return "int"
    return other
