"""Put counters and watches into a module's syntax tree.

Only the bodies of functions change. New code adds no variable and takes the position of the code
beside it. The names that it uses are builtins, so a module's own stay as they were.
"""

from __future__ import annotations

import _ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ast: Any = _ast

COUNTERS, NEXT, STORE = "__nyx_counters__", "__nyx_next__", "__nyx_store__"
CAUGHT, LEARNING, WATCH = "__nyx_caught__", "__nyx_learning__", "__nyx_watch__"

OPERATORS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn)
# Which operand is fixed, as far as the source shows.
UNKNOWN, LEFT, RIGHT = range(3)
# By the name of a method or function: the test that it makes of a string.
TESTS = {
    **dict.fromkeys(("startswith", "removeprefix"), "prefix"),
    **dict.fromkeys(("endswith", "removesuffix"), "suffix"),
    **dict.fromkeys(("find", "rfind", "index", "rindex", "count", "replace"), "part"),
    **dict.fromkeys(("split", "rsplit", "partition", "rpartition"), "split"),
}
MATCHERS = {
    *("match", "prefixmatch", "fullmatch", "search", "findall", "finditer"),
    *("split", "sub", "subn"),
}
LOOKUPS = {"get", "getlist", "find", "findall", "findtext", "iter", "iterfind", "has_section"}
_WATCHED_CALLS = {*TESTS, *MATCHERS, *LOOKUPS, "pop", "getattr", "hasattr", "compare_digest"}

# Each watch doubles the code of its operands.
_DEEPEST_WATCH = 4
_LOAD, _STORE, _OR = ast.Load(), ast.Store(), ast.Or()
# Annotations may be kept as text, and a pattern allows no other expression.
_LEFT_ALONE = {
    *("ctx", "op", "ops", "annotation", "returns", "type_params", "pattern"),
    *("id", "attr", "arg", "name", "names", "type_comment"),
}
_LEAVES = {ast.Name, ast.Constant, str, int, type(None)}
_fields: dict[type, list[str]] = {}


def _position(node: Any) -> dict[str, int]:
    return {
        "lineno": node.lineno,
        "col_offset": node.col_offset,
        "end_lineno": node.end_lineno,
        "end_col_offset": node.end_col_offset,
    }


def _is_fixed(node: Any) -> bool:
    kind = type(node)
    if kind is ast.Name or kind is ast.Attribute:
        return bool((node.id if kind is ast.Name else node.attr).isupper())
    if kind in (ast.Tuple, ast.List, ast.Set):
        return all(map(_is_fixed, node.elts))
    return _is_fixed(node.operand) if kind is ast.UnaryOp else kind is ast.Constant


def _side(left: Any, right: Any) -> int:
    return RIGHT if _is_fixed(right) else LEFT if _is_fixed(left) else UNKNOWN


def _literals(pattern: Any, into: list[object], keys: list[object]) -> None:
    """Collect the values and the keys that a pattern of a `match` statement asks for."""
    if isinstance(getattr(pattern, "value", None), ast.Constant):
        into.append(pattern.value.value)
    keys += [each.value for each in getattr(pattern, "keys", ()) if type(each) is ast.Constant]
    inner = [*getattr(pattern, "patterns", ()), *getattr(pattern, "kwd_patterns", ())]
    for each in (*inner, getattr(pattern, "pattern", None)):
        if each is not None:
            _literals(each, into, keys)


class Rewriter:
    """Rewrites one module. Its counters are those from `first` up to `next_counter`."""

    last_site = 0

    def __init__(self, first: int, is_own: bool) -> None:
        self.next_counter = first
        self.sign = 1 if is_own else -1  # A package's sites are negative.
        self.in_function = False
        self.watch_depth = 0

    def visit(self, node: Any) -> Any:
        kind = type(node)
        if kind in _LEAVES:
            return node
        special = (_IN_FUNCTION if self.in_function else _SCOPES).get(kind.__name__)
        return special(self, node) if special else self._descend(node)

    def _descend(self, node: Any) -> Any:
        names = _fields.get(type(node))
        if names is None:
            names = _fields[type(node)] = [each for each in node._fields if each not in _LEFT_ALONE]
        for name in names:
            value = getattr(node, name, None)
            if type(value) is list:
                value[:] = map(self.visit, value)
            elif type(value) not in _LEAVES:
                setattr(node, name, self.visit(value))
        return node

    def _counter(self, at: dict[str, int]) -> tuple[Any, Any, Any]:
        """The array, a new index, and the value that follows the one stored there."""
        array, index = ast.Name(COUNTERS, _LOAD, **at), ast.Constant(self.next_counter, **at)
        self.next_counter += 1
        now = ast.Subscript(array, index, _LOAD, **at)
        return array, index, ast.Subscript(ast.Name(NEXT, _LOAD, **at), now, _LOAD, **at)

    def _count(self, block: list[Any], owner: Any, start: int = 0) -> None:
        at = _position(block[start] if start < len(block) else owner)
        array, index, value = self._counter(at)
        block.insert(start, ast.Assign([ast.Subscript(array, index, _STORE, **at)], value, **at))

    def _counted(self, node: Any, only_once: bool = False) -> Any:
        at = _position(node)
        array, index, value = self._counter(at)
        arguments = [array, index, ast.Constant(1, **at) if only_once else value]
        store = ast.Call(ast.Name(STORE, _LOAD, **at), arguments, [], **at)
        return ast.BoolOp(_OR, [store, node], **at)

    def _scope(self, node: Any) -> Any:
        # A class body looks names up in a mapping of its metaclass's choice.
        outer, self.in_function = self.in_function, type(node) is not ast.ClassDef
        if type(node) is ast.Lambda:
            node.body = self._counted(self.visit(node.body))
        else:
            node.body[:] = map(self.visit, node.body)
            if self.in_function:
                first = node.body[0]
                has_doc = type(first) is ast.Expr and type(first.value) is ast.Constant
                self._count(node.body, first, has_doc)
        self.in_function = outer
        return node

    def _branches(self, node: Any) -> Any:
        head = getattr(node, "test", None) or node.iter
        self._descend(node)
        self._count(node.body, head)
        # The branches of an `elif` say that it was reached.
        if len(node.orelse) != 1 or type(node.orelse[0]) is not ast.If:
            self._count(node.orelse, head)
        return node

    def _try(self, node: Any) -> Any:
        self._descend(node)
        for handler in node.handlers:
            self._count(handler.body, handler)
            at = _position(handler.body[0])
            call = ast.Call(ast.Name(CAUGHT, _LOAD, **at), [], [], **at)
            handler.body.insert(0, ast.Expr(call, **at))
        if node.handlers:
            self._count(node.orelse, node.body[-1])
        return node

    def _match(self, node: Any) -> Any:
        self._descend(node)
        values: list[object] = []
        keys: list[object] = []
        for case in node.cases:
            self._count(case.body, node)
            _literals(case.pattern, values, keys)
        subject = node.subject
        watched = self._call("cases", subject, tuple(values), tuple(keys), subject)
        node.subject = self._either(watched, subject)
        return node

    def _choice(self, node: Any) -> Any:
        self._descend(node)
        node.body, node.orelse = self._counted(node.body), self._counted(node.orelse)
        return node

    def _shortcut(self, node: Any) -> Any:
        self._descend(node)
        node.values[1:] = [self._counted(each, only_once=True) for each in node.values[1:]]
        return node

    def _comprehension(self, node: Any) -> Any:
        self._descend(node)
        for loop in node.generators:
            # A further condition that always holds, before the others and after each.
            tests, loop.ifs = loop.ifs, []
            for test in (None, *tests):
                passed = self._counted(ast.Constant(True, **_position(test or loop.target)))
                loop.ifs += [test, passed] if test else [passed]
        return node

    def _call(self, name: str, origin: Any, *arguments: Any) -> Any:
        """A call of a function in `compares`. Its first argument stands for this place."""
        Rewriter.last_site += 1
        at = _position(origin)
        nodes = [
            each if isinstance(each, ast.AST) else ast.Constant(each, **at)
            for each in (self.sign * Rewriter.last_site, *arguments)
        ]
        function = ast.Attribute(ast.Name(WATCH, _LOAD, **at), name, _LOAD, **at)
        return ast.Call(function, nodes, [], **at)

    def _either(self, watched: Any, plain: Any) -> Any:
        at = _position(plain)
        return ast.IfExp(ast.Name(LEARNING, _LOAD, **at), watched, plain, **at)

    def _operands(self, node: Any) -> bool:
        """Rewrite the parts of `node`. False if it lies too deep to be watched itself."""
        self.watch_depth += 1
        self._descend(node)
        self.watch_depth -= 1
        return self.watch_depth < _DEEPEST_WATCH

    def _compare(self, node: Any) -> Any:
        kinds = [type(each) for each in node.ops]
        # A watch evaluates all operands at once, which a chain does not.
        is_eager = all(type(each) is ast.Name or _is_fixed(each) for each in node.comparators[1:])
        if not is_eager or ast.Is in kinds or ast.IsNot in kinds:
            return self._descend(node)
        operands = [node.left, *node.comparators]
        steps = tuple(zip(map(OPERATORS.index, kinds), map(_side, operands, operands[1:])))
        if not self._operands(node):
            return node
        return self._either(self._call("compare", node, steps, node.left, *node.comparators), node)

    def _subscript(self, node: Any) -> Any:
        key = node.slice
        is_name = type(key) is ast.Constant and type(key.value) is str
        is_lookup = type(key) in (ast.Name, ast.Attribute, ast.Call, ast.Subscript)
        if type(node.ctx) is not ast.Load or not (is_name or is_lookup):
            return self._descend(node)
        side = _side(key, node.value)
        if not self._operands(node):
            return node
        return self._either(self._call("item", node, side, node.value, node.slice), node)

    def _invocation(self, node: Any) -> Any:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
        if name not in _WATCHED_CALLS or not node.args:
            return self._descend(node)
        side = _side(node.args[0], getattr(node.func, "value", None))
        if not self._operands(node):
            return node
        function = self._call("function", node.func, side, node.func)
        return self._either(ast.Call(function, node.args, node.keywords, **_position(node)), node)


_SCOPES: dict[str, Callable[[Rewriter, Any], Any]] = dict.fromkeys(
    ("FunctionDef", "AsyncFunctionDef", "Lambda", "ClassDef"), Rewriter._scope
)
_IN_FUNCTION: dict[str, Callable[[Rewriter, Any], Any]] = {
    **_SCOPES,
    **dict.fromkeys(("If", "While", "For", "AsyncFor"), Rewriter._branches),
    **dict.fromkeys(("Try", "TryStar"), Rewriter._try),
    **dict.fromkeys(("ListComp", "SetComp", "DictComp", "GeneratorExp"), Rewriter._comprehension),
    "Match": Rewriter._match,
    "IfExp": Rewriter._choice,
    "BoolOp": Rewriter._shortcut,
    "Compare": Rewriter._compare,
    "Subscript": Rewriter._subscript,
    "Call": Rewriter._invocation,
}
