"""The public interface of a project: what can be called from outside, and by which name."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator
from typing import NamedTuple

from .graph import Graph
from .index import FUNCTIONS, Module, Unit, dotted, statements

# Importing these does their work.
_TOOL_FILES = {"setup.py", "noxfile.py", "manage.py"}
_SPECIAL = ("__init__", "__call__", "__getitem__")
_NOT_CALLED = ("abstractmethod", "overload", "fixture")
_ACCESSORS = ("property", "setter", "deleter")


class Door(NamedTuple):
    """A way to call `unit`: by `path` from the top of `module`."""

    module: Module
    path: str
    unit: Unit
    via: tuple[Unit, ...] = ()  # For an inherited method: the steps that this class fills in.


def is_private(name: str) -> bool:
    return any(each.startswith("_") and not each.endswith("__") for each in name.split("."))


def is_property(unit: Unit) -> bool:
    return any(each.endswith(_ACCESSORS) for each in unit.decorators())


class Surface:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.index = graph, graph.index

    def names(self, module: Module, seen: tuple[Module, ...] = ()) -> dict[str, Unit]:
        """A module's public names. A package's include those that it imports from its parts."""
        found = {}
        for origin in module.stars if module.is_package or seen else ():
            source = self.index.find(origin, module)
            if source and source not in seen:
                found.update(self.names(source, (*seen, module)))
        bound = [
            alias.asname or alias.name
            for node in statements(module.tree.body)
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
        ]
        for name in (*(bound if module.is_package else ()), *module.top.members):
            unit, rest = self.index.resolve(module, name)
            if unit and unit.name and not rest and not name.startswith("_"):
                found[name] = unit
        return found

    def doors(self, modules: list[Module]) -> list[Door]:
        """One for each thing that can be called, from the first of `modules` that offers it."""
        taken: set[Unit] = set()
        found: list[Door] = []
        for module in modules:
            if is_private(module.name) or os.path.basename(module.file) in _TOOL_FILES:
                continue
            for name, unit in self.names(module).items():
                if unit not in taken:
                    taken.add(unit)
                    found += self._through(module, name, unit)
        return found

    def _through(self, module: Module, path: str, unit: Unit) -> Iterator[Door]:
        if unit.is_class:
            if not self.is_abstract(unit):
                yield from self._methods(module, path, unit)
        elif unit.is_function:
            if self.takes_input(unit):
                yield Door(module, path, unit)
        elif unit.values:
            yield from self._made(module, path, unit)

    def _made(self, module: Module, path: str, unit: Unit) -> Iterator[Door]:
        """A variable that holds a function, or an object whose class is not public."""
        value = unit.values[-1]
        is_call = isinstance(value, ast.Call)
        source, rest = self.index.resolve(unit.module, dotted(value.func if is_call else value))
        if isinstance(value, ast.Lambda) or (is_call and rest == "functools.partial"):
            yield Door(module, path, unit)
        elif source is None or not source.definition or rest:
            return
        elif not is_call and is_private(source.path):
            yield from self._through(module, path, source)
        elif is_call and source.is_class and is_private(source.path):
            doors = self._methods(module, path, source)
            yield from (
                each for each in doors if each.unit.parameters() and each.unit.name != "__init__"
            )
        elif is_call and source.is_function:
            inner = {each.name for each in source.nodes() if isinstance(each, FUNCTIONS)}
            results = [each.value for each in source.nodes() if isinstance(each, ast.Return)]
            if any(isinstance(each, ast.Lambda) or dotted(each) in inner for each in results):
                yield Door(module, path, unit)

    def _methods(self, module: Module, path: str, cls: Unit) -> Iterator[Door]:
        seen = set()
        for base in self.index.lineage(cls)[0]:
            is_hidden = is_private(f"{base.module.name}.{base.path}") or self.is_abstract(base)
            for name, member in base.members.items():
                if name in seen or (name.startswith("_") and name not in _SPECIAL):
                    continue
                seen.add(name)
                if member.is_class and base is cls:
                    yield from self._through(module, f"{path}.{name}", member)
                elif self.takes_input(member, cls) and not is_property(member):
                    if base is cls or is_hidden:
                        yield Door(module, f"{path}.{name}", member)
                    elif steps := tuple(x for x in self.graph.uses[member] if x.owner is cls):
                        yield Door(module, f"{path}.{name}", member, steps)

    def is_abstract(self, cls: Unit) -> bool:
        members: dict[str, Unit] = {}
        for base in reversed(self.index.lineage(cls)[0]):
            members.update(base.members)
        marks = [name for each in members.values() for name in each.decorators()]
        return any(each.endswith("abstractmethod") for each in marks)

    def takes_input(self, unit: Unit, cls: Unit | None = None) -> bool:
        marks = unit.decorators()
        if not unit.is_function or any(each.endswith(_NOT_CALLED) for each in marks):
            return False
        cls = cls or unit.owner
        own = [] if is_property(unit) else unit.parameters()
        if own or cls is None or {"staticmethod", "classmethod"}.intersection(marks):
            return bool(own)
        # A method without parameters works on what its object was given.
        maker = self.index.member(cls, "__init__")
        if maker:
            return bool(maker.parameters())
        return any(isinstance(each, ast.AnnAssign) for each in cls.definition.body) and bool(
            cls.decorators() or cls.definition.bases
        )

    def door_by_heir(self, unit: Unit) -> Door | None:
        """A method as a subclass has it, if that fills in a step of it in its own way."""
        for step in self.graph.uses[unit]:
            heir = step.owner
            is_heir = heir and heir is not unit.owner and self.index.member(heir, unit.name) is unit
            if heir and is_heir and not self.is_abstract(heir) and self.takes_input(unit, heir):
                return Door(heir.module, f"{heir.path}.{unit.name}", unit)
        return None

    def door_to(self, unit: Unit) -> Door | None:
        """A way to call a function that need not be public."""
        owners = [unit.owner]
        if unit.owner and self.is_abstract(unit.owner):
            classes = (each for each in self.graph.units if each.is_class)
            owners = [
                each
                for each in classes
                if self.index.member(each, unit.name) is unit and not self.is_abstract(each)
            ]
        for owner in owners:
            if self.takes_input(unit, owner):
                path = f"{owner.path}.{unit.name}" if owner else unit.name
                return Door((owner or unit).module, path, unit)
        return None
