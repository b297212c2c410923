"""The functions whose parameters a framework fills from outside."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from .graph import Graph
from .index import FUNCTIONS, Module, Unit, assignments, dotted, is_standard, text_of

SERVERS = ("http.server.", "socketserver.", "xmlrpc.server.", "wsgiref.", "asyncio.start_server")
# These give a function back to its caller, or fill it from the user's own command line.
# Any other package that is given a function is taken to call it.
_OWN_CALLERS = {
    *("typing_extensions", "deprecated", "deprecation", "tenacity", "backoff", "retry", "retrying"),
    *("wrapt", "decorator", "cachetools", "typeguard", "beartype", "pydantic", "numba", "six"),
    *("attr", "attrs", "toolz", "joblib", "numpy", "pandas", "click", "typer", "fire", "IPython"),
}
_KEEPING = ("append", "add", "setdefault", "insert", "register")


class Filled:
    def __init__(self, graph: Graph) -> None:
        self.index = graph.index
        self.units = {each for each in graph.units if self._is_filled(each)}
        self.classes: set[Unit] = set()
        for unit in graph.units:
            for given in self._handed_over(unit):
                (self.classes if given.is_class else self.units).add(given)

    def has(self, unit: Unit) -> bool:
        return unit in self.units or (unit.owner in self.classes and unit.name != "__init__")

    def _is_filled(self, unit: Unit) -> bool:
        registered = any(self._registers(unit.module, each) for each in unit.decorators())
        return unit.is_function and (registered or _takes_event(unit))

    def _is_framework(self, module: Module, name: str, hops: int = 0) -> bool:
        """Whether a name leads into a package or a server, also through a variable."""
        unit, full = self.index.resolve(module, name)
        if unit is None:
            top = full.partition(".")[0]
            is_imported = full != name or top in module.imports
            is_package = is_imported and not is_standard(top) and top not in _OWN_CALLERS
            return is_package or full.startswith(SERVERS)
        if unit.definition or not unit.name or hops > 3:
            return False
        makers = [_chain_start(each.func) for each in unit.values if isinstance(each, ast.Call)]
        return any(self._is_framework(unit.module, each, hops + 1) for each in makers if each)

    def _registers(self, module: Module, decorator: str) -> bool:
        unit, rest = self.index.resolve(module, decorator)
        for value in unit.values if unit and rest and not unit.definition else ():
            maker = self.index.resolve(module, dotted(getattr(value, "func", None)))[0]
            if maker and maker.is_class:
                unit, rest = self.index.member(maker, rest) or unit, ""
        if unit and unit.is_function and not rest:
            return _keeps_argument(unit)
        return bool(decorator) and self._is_framework(module, decorator)

    def _handed_over(self, unit: Unit) -> Iterator[Unit]:
        nodes = list(unit.nodes())
        made = {name: value for each in nodes for name, value in assignments(each)}
        for item in (each for each in nodes if isinstance(each, ast.withitem)):
            made[dotted(item.optional_vars)] = item.context_expr
        for call in (each for each in nodes if isinstance(each, ast.Call)):
            given = [*call.args, *(each.value for each in call.keywords)]
            own = [each for part in _parts(given) if (each := self._definition(unit, part))]
            callee = _chain_start(call.func)
            maker = _chain_start(getattr(made.get(callee.rpartition(".")[0]), "func", None))
            if own and callee and self._is_framework(unit.module, maker or callee):
                yield from own

    def _definition(self, user: Unit, node: Any) -> Unit | None:
        """The function or class that an argument is, or the class that it is an object of."""
        is_call = isinstance(node, ast.Call)
        name = dotted(node.func if is_call else node)
        if user.owner and name.startswith("self."):
            unit, rest = self.index.member(user.owner, name[5:]), ""
        else:
            unit, rest = self.index.resolve(user.module, name) if name else (None, "")
        if unit is None or rest or "property" in unit.decorators():
            return None
        return unit if unit.is_class or (unit.is_function and not is_call) else None


def fields_read(unit: Unit) -> list[str]:
    """What it looks up in its parameters, as in `event.headers.host`."""
    known = {each.arg: each.arg for each in unit.parameters()}
    nodes = list(unit.nodes())
    for name, value in (pair for each in nodes for pair in assignments(each)):
        known[name] = known.get(name) or _field(value, known)
    return sorted({path for each in nodes if "." in (path := _field(each, known))})


def _field(node: Any, known: dict[str, str]) -> str:
    if isinstance(node, ast.BoolOp):
        return _field(node.values[0], known)
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "get" and node.args:
        owner, key = getattr(node.func, "value", None), text_of(node.args[0])
    elif isinstance(node, ast.Subscript):
        owner, key = node.value, text_of(node.slice)
    elif isinstance(node, ast.Attribute):
        owner, key = node.value, node.attr
    else:
        return known.get(getattr(node, "id", ""), "")
    path = _field(owner, known)
    return path and f"{path}.{key or 0}"


def _chain_start(callee: Any) -> str:
    """Its name, or that of the first call in a chain such as `Worker().using(a).register`."""
    while not dotted(callee) and isinstance(callee, (ast.Attribute, ast.Call)):
        callee = callee.func if isinstance(callee, ast.Call) else callee.value
    return dotted(callee)


def _parts(values: list[Any]) -> Iterator[Any]:
    for value in values:
        yield value
        yield from _parts(value.values if isinstance(value, ast.Dict) else [])
        yield from _parts(getattr(value, "elts", []))


def _keeps_argument(decorator: Unit) -> bool:
    """Whether it stores the function that it hands back, as a registry does."""
    nodes = [decorator.definition, *decorator.nodes()]
    given = {arg.arg for each in nodes if isinstance(each, FUNCTIONS) for arg in each.args.args}
    kept: list[Any] = []
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
            kept.append(node.value)
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _KEEPING:
            kept += node.args
    returned = {dotted(each.value) for each in nodes if isinstance(each, ast.Return)}
    return any(dotted(each) in given & returned for each in _parts(kept))


def _takes_event(unit: Unit) -> bool:
    """A platform imposes its signature: a message to look into, and a context that goes unused."""
    names = [each.arg for each in unit.parameters()]
    args = unit.definition.args
    if len(names) != 2 or args.defaults or args.vararg or args.kwarg:
        return False
    nodes = list(unit.nodes())
    called = {each.func for each in nodes if isinstance(each, ast.Call)}
    is_read = any(_field(each, {names[0]: "_"}).count(".") for each in set(nodes) - called)
    return is_read and all(getattr(each, "id", "") != names[1] for each in nodes)
