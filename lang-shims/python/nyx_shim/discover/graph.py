"""Which definitions use which, and what they use outside the project."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable
from typing import Any

from .index import Index, Unit, dotted
from .sinks import LEAD_METHODS, LEADS

# A method with one of these names is nearly always a built-in type's.
_EVERYDAY = {name for kind in (str, bytes, list, dict, set) for name in dir(kind)} - {"__call__"}
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__call__", "__enter__", "__aenter__")
_SELVES = ("self", "cls")


class Graph:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.uses: dict[Unit, dict[Unit, bool]] = {}  # True where it is more than a guess by name.
        self.outside: dict[Unit, dict[str, bool]] = {}  # Full names, and whether each is called.
        self.doubts: dict[Unit, str] = {}  # A method that is a sink on some objects.
        self._named: dict[Unit, dict[str, bool]] = {}  # Methods of unknown objects, as `outside`.
        self._own: dict[Unit, set[str]] = {}  # Members that an heir may fill in.
        self._lineage = functools.cache(index.lineage)

    @property
    def units(self) -> list[Unit]:
        return list(self.uses)

    def read(self, roots: Iterable[Unit]) -> None:
        """Take in `roots` and all that they surely use, which may lie in files not yet parsed."""
        queue = list(roots)
        for unit in queue:
            if unit not in self.uses:
                self._read(unit)
                queue += self.uses[unit]

    def guess(self) -> list[Unit]:
        """Link names to the methods that have them, in the files parsed. Returns the unread."""
        methods: dict[str, list[Unit]] = {}
        heirs: dict[Unit | None, list[Unit]] = {}
        for unit in list(self.index.units()):
            if unit.owner and unit.is_function:
                methods.setdefault(unit.name, []).append(unit)
            for base in self._lineage(unit)[0][1:] if unit.is_class else ():
                heirs.setdefault(base, []).append(unit)
        for unit in self.uses:
            for name, is_called in self._named[unit].items():
                namesakes = methods.get(name, [])
                self._use(unit, namesakes if is_called or len(namesakes) == 1 else (), False)
            for name in sorted(self._own[unit]):
                self._use(unit, (x.members.get(name) for x in heirs.get(unit.owner, ())), False)
        return [each for used in self.uses.values() for each in used if each not in self.uses]

    def _read(self, unit: Unit) -> None:
        self.uses[unit], self.outside[unit] = {}, {}
        self._named[unit], self._own[unit] = {}, set()
        if unit.is_class:
            self._use(unit, (self.index.member(unit, name) for name in _CONSTRUCTORS))
            self.outside[unit] = dict.fromkeys(self._lineage(unit)[1], True)
            return
        nodes = list(unit.nodes())
        called = {each.func for each in nodes if isinstance(each, ast.Call)}
        inner = {each.value for each in nodes if isinstance(each, ast.Attribute)}
        inner.update(part for each in nodes for part in _mere_types(each))
        local = {each.arg for each in unit.parameters()}
        if unit.is_function:
            stored = (each for each in nodes if isinstance(getattr(each, "ctx", 0), ast.Store))
            local.update(getattr(each, "id", "") for each in stored)
            local.difference_update(*(each.names for each in nodes if type(each) is ast.Global))
        for node in nodes:
            is_name = isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load)
            if is_name and (node not in inner or node in called):
                self._follow(unit, node, local, node in called)
            elif isinstance(node, ast.Call):
                self._follow_computed(unit, node)
        wrappers = (self.index.resolve(unit.module, name)[0] for name in unit.decorators())
        self._use(unit, (each for each in wrappers if each and each.definition))
        if unit.name and not unit.is_function and not any(type(x) is ast.Lambda for x in nodes):
            # What made a variable's value has run before anything reads it.
            makers = {self.index.resolve(unit.module, dotted(each))[0] for each in called}
            self.uses[unit].update((x, False) for x in self.uses[unit] if x in makers or unit.owner)

    def _use(self, unit: Unit, used: Iterable[Unit | None], is_sure: bool = True) -> None:
        for each in filter(None, used):
            self.uses[unit][each] = is_sure or self.uses[unit].get(each, False)

    def _follow(self, unit: Unit, node: Any, local: set[str], is_called: bool) -> None:
        name, method = dotted(node), getattr(node, "attr", "")
        first, _, rest = name.partition(".")
        is_super = dotted(getattr(getattr(node, "value", None), "func", None)) == "super"
        if unit.owner and (first in _SELVES or is_super):
            is_known = self._follow_member(unit, method if is_super else rest, is_super, is_called)
        else:
            is_known = (
                bool(name) and first not in local and self._follow_name(unit, name, is_called)
            )
        if is_known:
            return
        # The object's type is unknown, so the method's name is all there is to go by.
        if method in LEAD_METHODS and (is_called or "_" in method or method.startswith("exec")):
            self.doubts.setdefault(unit, f"{method}()")
        if method not in _EVERYDAY or (is_called and any(x.is_class for x in self.uses[unit])):
            self._named[unit][method] = is_called or self._named[unit].get(method, False)

    def _follow_member(self, unit: Unit, path: str, is_super: bool, is_called: bool) -> bool:
        """True if `path` leads from the unit's own object to a definition, and no further."""
        assert unit.owner is not None
        attribute, _, rest = path.partition(".")
        bases, others = self._lineage(unit.owner)
        family = bases[1:] if is_super else bases
        members = [each.members[attribute] for each in family if attribute in each.members]
        if is_called or not rest:
            self._use(unit, members if attribute or not is_called else [unit.owner])
            self._own[unit].update(() if is_super else [attribute])
        if attribute and not members and is_called:
            self.outside[unit].update((f"{each}.{attribute}", True) for each in others)
        return bool(members) and not rest

    def _follow_name(self, unit: Unit, name: str, is_called: bool) -> bool:
        """True if nothing of a dotted name is left to guess at."""
        found, rest = self.index.resolve(unit.module, name)
        if found is not None:
            self._use(unit, [found] if found.name and (is_called or not rest) else [])
            return not rest
        is_imported = rest != name or name.partition(".")[0] in unit.module.imports
        if is_imported or name in LEADS:
            self.outside[unit][rest] = is_called or self.outside[unit].get(rest, False)
        return is_imported

    def _follow_computed(self, unit: Unit, call: ast.Call) -> None:
        """A function that is looked up by a computed name may be any of its neighbours."""
        name, scope = dotted(call.func), None
        if dotted(getattr(call.func, "func", None)) == "getattr":
            self.doubts.setdefault(unit, "getattr()")
        if name == "globals":
            scope = unit.module.top
        elif name == "getattr" and call.args[1:] and not isinstance(call.args[1], ast.Constant):
            holder = dotted(call.args[0])
            scope = unit.owner if holder in _SELVES else self.index.resolve(unit.module, holder)[0]
        if scope:
            self._use(unit, (x for x in scope.members.values() if x.is_function), is_sure=False)

    def used(self, *start: Unit) -> list[Unit]:
        """`start` and all that it surely uses."""
        queue, seen = list(start), set(start)
        for unit in queue:
            more = [each for each, sure in self.uses[unit].items() if sure and each not in seen]
            seen.update(more)
            queue += more
        return queue


def _mere_types(node: Any) -> list[Any]:
    """The expressions under `node` that name a type and make no object of it."""
    named = getattr(node, "annotation", None)
    if isinstance(node, ast.ExceptHandler):
        named = node.type
    elif isinstance(node, ast.Call) and dotted(node.func) in ("isinstance", "issubclass"):
        named = node.args[-1] if node.args else None
    return list(ast.walk(named)) if named else []
