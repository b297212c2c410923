"""The shape of a parameter that declares none, read from what the function does with it.

A parameter becomes a list or a dictionary only on evidence. Passing one to code that expects text
would slip past its checks, and prove a flaw that no caller can reach.
"""

from __future__ import annotations

import _ast as ast

from .code import real_compile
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
    **dict.fromkeys(("join", "extend"), "list"),
    **dict.fromkeys(("quote", "match", "fullmatch", "search", "loads", "eval", "exec"), "text"),
}
# What being passed on under these keywords says. None stands for `**`.
OPTION_KINDS = {None: "dict", "env": "dict", "timeout": "int"}
OPTION_VALUES = {"encoding": "utf-8", "mode": "r", "cwd": "."}
PASS_THROUGH = {"sorted", "list", "tuple", "reversed", "dict", "map", "filter"}
CHARACTER_NAMES = {"c", "ch", "char", "character", "letter", "symbol"}
# When the evidence disagrees, the first of these wins.
PRECEDENCE = (
    *("cursor", "connection", "bytes", "path", "dict", "stream", "text", "callable", "object"),
    *("int", "list", "bool"),
)
_DEEPEST = 4
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def _walk(node: Any) -> list[Any]:
    """Every node under `node`, each given its `parent`."""
    nodes = [node]
    for parent in nodes:
        for field in parent._fields:
            value = getattr(parent, field, None)
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and child._fields:
                    child.parent = parent  # type: ignore[attr-defined]
                    nodes.append(child)
    return nodes


def _end(node: Any) -> tuple[int, int]:
    return node.end_lineno, node.end_col_offset


def _is_character(name: str, items: list[Any]) -> bool:
    """Is the variable of a loop over `name`, used at `items`, one character of a text?"""
    is_plural = name.endswith(("s", "list")) and not name.endswith(("ss", "us"))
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


def _constant(node: Any) -> Any:
    return node.value if isinstance(node, ast.Constant) else None


def _is_run_together(loop: Any) -> bool:
    """Is this the loop in `"".join(f(c) for c in text)`?"""
    call = getattr(loop.parent, "parent", None)
    return bool(_constant(getattr(getattr(call, "func", None), "value", None)) == "")


def _kind_of_literal(node: Any) -> str:
    if isinstance(node, ast.BinOp):
        return _kind_of_literal(node.left)
    if isinstance(node, (ast.List, ast.JoinedStr)):
        return "list" if isinstance(node, ast.List) else "text"
    return {str: "text", bytes: "bytes", int: "int", float: "int"}.get(type(_constant(node)), "any")


class Reader:
    """Reads the uses of parameters in one function, and in the helpers of its file."""

    def __init__(self, function: Any) -> None:
        code = function.__code__
        self.scope = function.__globals__
        with open(code.co_filename, "rb") as file:
            tree: Any = real_compile(file.read(), "", "exec", ast.PyCF_ONLY_AST, True)
        self.helpers: dict[str, Any] = {}
        self.function: Any = None
        self.owner: Any = None
        owners = [tree]
        for owner in owners:
            for node in owner.body:
                if isinstance(node, _FUNCTIONS[:2]):
                    self.helpers.setdefault(node.name, node)
                    first = min(each.lineno for each in (node, *node.decorator_list))
                    if first == code.co_firstlineno:
                        self.function, self.owner = node, owner
                elif isinstance(getattr(node, "body", None), list):
                    owners.append(node)

    def shape(self, name: str) -> Shape:
        shape = self._shape(self._uses(self.function, name) if self.function else [], name, 0)
        shape.is_inferred = shape.kind not in ("any", "text", "int", "bool")
        return shape

    def _uses(self, scope: Any, name: str, after: tuple[int, int] = (0, 0)) -> list[Any]:
        """Where a variable is read, up to a statement such as `data = json.loads(data)`."""
        nodes = [each for each in _walk(scope) if getattr(each, "id", None) == name]
        uses = [each for each in nodes if isinstance(each.ctx, ast.Load) and _end(each) > after]
        for node in sorted(nodes, key=_end):
            value = getattr(node.parent, "value", None) if node not in uses else None
            if isinstance(value, ast.AST) and any(each in uses for each in _walk(value)):
                return [each for each in uses if _end(each) <= _end(value)]
        return uses

    def _bound(self, target: Any) -> list[Any]:
        """The uses of the variable or attribute that `target` assigns."""
        if isinstance(target, ast.Attribute):
            found = [each for each in _walk(self.owner) if getattr(each, "attr", "") == target.attr]
            return [each for each in found if isinstance(each.ctx, ast.Load)]
        if not isinstance(target, ast.Name):
            return []
        binding = target.parent  # type: ignore[attr-defined]
        while isinstance(binding, (ast.Tuple, ast.List, ast.Starred)):
            binding = binding.parent  # type: ignore[union-attr]
        scope = binding
        if not isinstance(binding, ast.Assign):
            return self._uses(scope if isinstance(scope, ast.For) else scope.parent, target.id)
        while hasattr(scope, "parent") and not isinstance(scope, _FUNCTIONS):
            scope = scope.parent
        return self._uses(scope, target.id, _end(binding))

    def _aliases(self, node: Any) -> list[Any]:
        """Other expressions that have the value of `node`."""
        parent, outer = node.parent, getattr(node.parent, "parent", None)
        if isinstance(parent, ast.Assign):
            return self._bound(parent.targets[0])
        if isinstance(parent, ast.Tuple) and isinstance(outer, ast.Assign):
            targets = getattr(outer.targets[0], "elts", ())
            at = parent.elts.index(node)
            return self._bound(targets[at]) if at < len(targets) else []
        if isinstance(parent, ast.BoolOp) or (
            isinstance(parent, ast.IfExp) and parent.test != node
        ):
            return [parent]
        if isinstance(parent, ast.Call) and node in parent.args:
            called = getattr(parent.func, "id", None)
            if called in PASS_THROUGH:
                return [parent]
            is_method = getattr(getattr(parent.func, "value", None), "id", None) == "self"
            helper = self.helpers.get(
                getattr(parent.func, "attr", "") if is_method else called or ""
            )
            at = parent.args.index(node) + is_method
            if helper is not None and at < len(helper.args.args):
                return self._uses(helper, helper.args.args[at].arg)
        return []

    def _shape(self, uses: list[Any], name: str, depth: int) -> Shape:
        shape = Shape(name=name)
        if depth > _DEEPEST:
            return shape
        if uses and isinstance(uses[0], ast.Tuple):  # As in `for key, value in pairs`.
            shape.kind, shape.container = "list", tuple
            for at, target in enumerate(uses[0].elts):
                shape.fields[at] = self._shape(self._bound(target), "", depth + 1)
            return shape
        for node in uses:
            uses += [alias for alias in self._aliases(node) if alias not in uses]
        parts: dict[str, dict[Any, list[Any]]] = {}
        kinds = {self._read(node, shape, parts) for node in uses}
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
            part = self._shape(inner, key if isinstance(key, str) else "", depth + 1)
            if key is None:
                shape.item = part
            else:
                shape.fields[key] = part
        return shape

    def _read(self, node: Any, shape: Shape, parts: dict[str, dict[Any, list[Any]]]) -> str:
        """The kind that one use suggests. Uses of the value's parts are added to `parts`."""

        def part(kind: str, key: object, uses: list[Any]) -> str:
            parts.setdefault(kind, {}).setdefault(key, []).extend(uses)
            return kind

        parent = node.parent
        if isinstance(parent, ast.Attribute):
            call: Any = parent.parent  # type: ignore[attr-defined]
            first = call.args[0] if getattr(call, "func", None) is parent and call.args else None
            if parent.attr in ("get", "pop") and isinstance(_constant(first), str):
                return part("dict", _constant(first), [call])
            if parent.attr in ATTRIBUTES:
                return ATTRIBUTES[parent.attr]
            if hasattr(str, parent.attr) and getattr(call, "func", None) is parent:
                return "bytes" if isinstance(_constant(first), bytes) else "text"
            return part("object", parent.attr, [parent])
        if isinstance(parent, ast.Subscript):
            if parent.value is not node:
                self._choose(shape, parent.value)
            elif isinstance(_constant(parent.slice), str):
                return part("dict", _constant(parent.slice), [parent])
        elif isinstance(parent, (ast.For, ast.comprehension)) and parent.iter is node:
            if isinstance(parent.target, ast.Tuple):
                return part("list", None, [parent.target])
            items = self._bound(parent.target)
            if _is_character(shape.name, items) or _is_run_together(parent):
                return "text"
            return part("list", None, items)
        elif isinstance(parent, ast.Call):
            if parent.func is node:
                is_used = not isinstance(parent.parent, (ast.Expr, ast.Return))  # type: ignore[attr-defined]
                return part("callable", None, [parent]) if is_used else "callable"
            if getattr(parent.func, "id", "") == "open" and node in parent.args[1:2]:
                shape.choices.append("r")
            return self._as_argument(parent)
        elif isinstance(parent, ast.BinOp):
            return self._as_operand(node, parent)
        elif isinstance(parent, ast.Compare):
            other = parent.comparators[0] if parent.left is node else parent.left
            if isinstance(parent.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
                return _kind_of_literal(other)
            if parent.left is node or isinstance(parent.ops[0], ast.Eq):
                self._choose(shape, other)
        elif isinstance(parent, ast.FormattedValue):
            spec = [_constant(each) for each in getattr(parent.format_spec, "values", ())]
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

    def _as_argument(self, call: Any) -> str:
        called = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        if called == "isinstance":
            wanted = getattr(call.args[-1], "id", "")
            is_demand = isinstance(call.parent, (ast.UnaryOp, ast.Assert))
            return "text" if wanted == "str" else wanted if is_demand else "any"
        if called == "join" and not _constant(getattr(call.func, "value", None)):
            return "shown"  # os.path.join, or characters that are put back together.
        return "shown" if called in ("format", "str") else CONSUMERS.get(called, "any")

    def _as_operand(self, node: Any, operation: Any) -> str:
        other = _kind_of_literal(operation.right if operation.left is node else operation.left)
        if isinstance(operation.op, ast.Div) and operation.left is node and other != "int":
            return "path"
        if isinstance(operation.op, ast.Mod) and other == "text":
            return "int" if "%d" in str(_constant(operation.left)) else "shown"
        if isinstance(operation.op, ast.Mult) and other != "any":
            return "int"
        return other

    def _choose(self, shape: Shape, node: Any) -> None:
        """Note the constants that a value is compared with or looked up in."""
        found = [_constant(each) for each in getattr(node, "elts", getattr(node, "keys", [node]))]
        table = self.scope.get(getattr(node, "id", ""))
        if isinstance(table, (dict, list, tuple, set, frozenset)):
            found = sorted(table, key=repr) if isinstance(table, (set, frozenset)) else list(table)
        elif table is not None:
            found = [table]
        for value in found[:4]:
            if isinstance(value, (str, int)) and value != "" and value not in shape.choices:
                shape.choices.append(value)
