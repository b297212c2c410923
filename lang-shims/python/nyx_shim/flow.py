"""Follow a value through the syntax trees of a function and of the helpers that it is given to."""

from __future__ import annotations

import _ast as ast

from . import frames, signature
from .code import real_compile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PASS_THROUGH = {"sorted", "list", "tuple", "set", "reversed", "dict", "map", "filter"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_MOST_FILES = 8

# By file: its functions, by the line that their code starts at.
_files: dict[str, dict[int, Any]] = {}


def walk(node: Any) -> list[Any]:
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


def constant(node: Any) -> Any:
    return node.value if isinstance(node, ast.Constant) else None


def called_name(call: Any) -> str:
    function = getattr(call, "func", None)
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def definition(function: Any) -> Any:
    """The `def` statement of a function, or None if there is none to read."""
    code = function.__code__
    if code.co_filename not in _files:
        found = _files[code.co_filename] = {}
        try:
            with open(code.co_filename, "rb") as file:
                tree: Any = real_compile(file.read(), "", "exec", ast.PyCF_ONLY_AST, True)
        except (OSError, SyntaxError, ValueError):
            return None
        tree.scope = function.__globals__
        owners = [tree]
        for owner in owners:
            for node in owner.body:
                node.parent = owner
                if isinstance(node, _FUNCTIONS[:2]):
                    found[min(each.lineno for each in (node, *node.decorator_list))] = node
                elif isinstance(getattr(node, "body", None), list):
                    owners.append(node)
    return _files[code.co_filename].get(code.co_firstlineno)


def _around(node: Any, kinds: Any) -> Any:
    """The nearest node of these kinds above `node`, or else its module."""
    while hasattr(node, "parent") and not isinstance(node, kinds):
        node = node.parent
    return node


def value_of(node: Any) -> Any:
    """What a global name, or an attribute of a module or class, holds. No code is run to tell."""
    if isinstance(node, ast.Name):
        is_self = node.id in ("self", "cls")
        name = getattr(_around(node, ast.ClassDef), "name", "") if is_self else node.id
        return _around(node, ()).scope.get(name)
    owner: Any = value_of(node.value) if isinstance(node, ast.Attribute) else None
    if issubclass(type(owner), type):
        return next((vars(c)[node.attr] for c in owner.__mro__ if node.attr in vars(c)), None)
    return vars(owner).get(node.attr) if type(owner) is type(ast) else None


def uses_of(scope: Any, name: str, after: tuple[int, int] = (0, 0)) -> list[Any]:
    """Where a variable is read, up to a statement such as `data = json.loads(data)`."""
    nodes = [each for each in walk(scope) if getattr(each, "id", None) == name]
    uses = [each for each in nodes if isinstance(each.ctx, ast.Load) and _end(each) > after]
    for node in sorted(nodes, key=_end):
        value = getattr(node.parent, "value", None) if node not in uses else None
        if isinstance(value, ast.AST) and any(each in uses for each in walk(value)):
            return [each for each in uses if _end(each) <= _end(value)]
    return uses


def bound(target: Any) -> list[Any]:
    """The uses of the variable or attribute that `target` assigns."""
    if isinstance(target, ast.Attribute):
        nodes = walk(_around(target, ast.ClassDef))
        found = [each for each in nodes if getattr(each, "attr", "") == target.attr]
        return [each for each in found if isinstance(each.ctx, ast.Load)]
    if not isinstance(target, ast.Name):
        return []
    binding = target.parent  # type: ignore[attr-defined]
    while isinstance(binding, (ast.Tuple, ast.List, ast.Starred)):
        binding = binding.parent  # type: ignore[union-attr]
    if not isinstance(binding, ast.Assign):
        return uses_of(binding if isinstance(binding, ast.For) else binding.parent, target.id)
    return uses_of(_around(binding, _FUNCTIONS), target.id, _end(binding))


def _in_helper(call: Any, where: int | str) -> list[Any]:
    """The uses of an argument, given by position or by name, inside the function that is called."""
    held = value_of(call.func)
    is_method = getattr(getattr(call.func, "value", None), "id", None) == "self"
    skipped = type(held) is classmethod or (is_method and type(held) is not staticmethod)
    held = held.__func__ if type(held) in (classmethod, staticmethod) else held
    helper, given = signature.unwrap(held) if _is_code(held) else (None, 0)
    file = helper.__code__.co_filename if helper else ""
    # A library accepts more kinds of value than its caller means to pass.
    is_own = file and frames.place(file).startswith('"') and "-packages/" not in file
    node = definition(helper) if file in _files or (is_own and len(_files) < _MOST_FILES) else None
    if node is None:
        return []
    if isinstance(where, int):
        names = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
        where = "".join(names[where + given + skipped :][:1])
    elif all(each.arg != where for each in (*node.args.args, *node.args.kwonlyargs)):
        return []
    return uses_of(node, where)


def _is_code(value: object) -> bool:
    """A class, or a function under any decorator. Asking another object might run its code."""
    is_cached = type(value).__name__ == "_lru_cache_wrapper"
    return is_cached or issubclass(type(value), (type, type(_is_code)))


def aliases(node: Any) -> list[Any]:
    """Other expressions that have the value of `node`."""
    parent, outer = node.parent, getattr(node.parent, "parent", None)
    if isinstance(parent, ast.Assign):
        return bound(parent.targets[0])
    if isinstance(parent, ast.Tuple) and isinstance(outer, ast.Assign):
        targets = getattr(outer.targets[0], "elts", ())
        at = parent.elts.index(node)
        return bound(targets[at]) if at < len(targets) else []
    if isinstance(parent, ast.BoolOp) or (isinstance(parent, ast.IfExp) and parent.test != node):
        return [parent]
    if isinstance(parent, ast.keyword) and parent.arg and isinstance(outer, ast.Call):
        return _in_helper(outer, parent.arg)
    if isinstance(parent, ast.Call) and node in parent.args:
        if getattr(parent.func, "id", None) in PASS_THROUGH:
            return [parent]
        return _in_helper(parent, parent.args.index(node))
    return []


def with_aliases(uses: list[Any]) -> list[Any]:
    found = list(uses)
    for node in found:
        found += [alias for alias in aliases(node) if alias not in found]
    return found
