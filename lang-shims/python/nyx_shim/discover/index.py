"""What each file defines, and which definition a name stands for."""

from __future__ import annotations

import ast
import builtins
import functools
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from importlib.machinery import PathFinder
from typing import Any

from ..frames import LIBRARY_DIR

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_MOST_HOPS = 12


def dotted(node: Any) -> str:
    """`a.b.c`, or nothing if the expression is not a name and its attributes."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def text_of(node: Any) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def parse(path: str) -> ast.Module:
    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(file.read(), path)


def is_main_guard(node: Any) -> bool:
    sides = getattr(getattr(node, "test", None), "comparators", ())
    return isinstance(node, ast.If) and any(text_of(each) == "__main__" for each in sides)


def statements(body: list[Any]) -> Iterator[Any]:
    """Those of one scope, also under `if`, `try` and `with`, that run when it is imported."""
    for node in body:
        yield node
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef)) and not is_main_guard(node):
            for field in ("body", "handlers", "orelse", "finalbody"):
                yield from statements(getattr(node, field, []))


def assignments(node: Any) -> list[tuple[str, Any]]:
    """The dotted names that a statement sets, each with the expression that it gets."""
    if not isinstance(node, (ast.Assign, ast.AnnAssign)) or node.value is None:
        return []
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    parts = [part for each in targets for part in getattr(each, "elts", [each])]
    wholes = [each.value if isinstance(each, ast.Subscript) else each for each in parts]
    return [(dotted(each), node.value) for each in wholes]


class Unit:
    """A function, a class, a variable, or a file's own statements."""

    def __init__(self, module: Module, name: str, owner: Unit | None = None) -> None:
        self.module, self.name, self.owner = module, name, owner
        self.path: str = f"{owner.path}.{name}" if owner else name
        self.definition: Any = None  # Its `def` or `class` statement.
        self.values: list[Any] = []  # What is assigned to it.
        self.members: dict[str, Unit] = {}

    @property
    def is_function(self) -> bool:
        return isinstance(self.definition, FUNCTIONS)

    @property
    def is_class(self) -> bool:
        return isinstance(self.definition, ast.ClassDef)

    def member(self, name: str) -> Unit:
        if name not in self.members:
            self.members[name] = Unit(self.module, name, self if self.is_class else None)
        return self.members[name]

    def decorators(self) -> list[str]:
        listed = getattr(self.definition, "decorator_list", ())
        return [dotted(getattr(each, "func", each)) for each in listed]

    def parameters(self) -> list[ast.arg]:
        """Without the one that stands for the object or the class."""
        if not self.is_function:
            return []
        args = self.definition.args
        is_bound = self.owner is not None and "staticmethod" not in self.decorators()
        named = [*args.posonlyargs, *args.args][is_bound:]
        return [each for each in (*named, args.vararg, *args.kwonlyargs, args.kwarg) if each]

    def nodes(self) -> Iterator[Any]:
        """Its code. A class has none but its members'."""
        roots = list(self.values)
        if self.is_function:
            args = self.definition.args
            roots += [*self.definition.body, *args.defaults, *filter(None, args.kw_defaults)]
        for root in roots:
            yield from ast.walk(root)

    def everything(self) -> Iterator[Unit]:
        yield self
        for each in self.members.values():
            yield from each.everything()


class Module:
    def __init__(self, file: str, name: str, tree: ast.Module) -> None:
        self.file, self.name, self.tree = file, name, tree
        self.is_package = os.path.basename(file) == "__init__.py"
        self.imports: dict[str, str] = {}  # By the name that each is bound to, in any scope.
        self.stars: list[str] = []
        self.top = Unit(self, "")
        self.top.values = [
            each for each in tree.body if not isinstance(each, (*FUNCTIONS, ast.ClassDef))
        ]
        self._define(self.top, tree.body)
        for node in ast.walk(tree):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                self._import(node)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                first = alias.name.partition(".")[0]
                self.imports[alias.asname or first] = alias.name if alias.asname else first
                continue
            parts = self.name.split(".") + [""] * self.is_package
            base = parts[: -node.level] if node.level else []
            origin = ".".join(filter(None, [*base, node.module]))
            if alias.name == "*":
                self.stars.append(origin)
            else:
                self.imports[alias.asname or alias.name] = f"{origin}.{alias.name}".lstrip(".")

    def _define(self, scope: Unit, body: list[Any]) -> None:
        for node in statements(body):
            for name, value in assignments(node):
                if name.isidentifier():
                    scope.member(name).values.append(value)
            if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                continue
            unit = scope.member(node.name)
            if unit.is_function:  # Another branch's version, or a property's getter.
                unit.values.append(unit.definition)
            unit.definition = node
            if isinstance(node, ast.ClassDef):
                self._define(unit, node.body)
            elif scope.is_class:
                for name, value in (pair for each in ast.walk(node) for pair in assignments(each)):
                    if name.startswith("self.") and name.count(".") == 1:
                        scope.member(name[5:]).values.append(value)


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


class Index:
    """Modules are named by their whole path, and found by any end of it, as on some `sys.path`."""

    def __init__(self, root: str, files: list[str], parser: Callable[[str], ast.Module | None]):
        self.root, self.files, self._parser = root, dict.fromkeys(files), parser
        self.modules: dict[str, Module] = {}  # By file. Each is parsed when it is first asked for.
        self._failed: set[str] = set()
        self._by_end: dict[str, list[str]] = {}
        for file in files:
            parts = module_name(file).split(".")
            for at in range(len(parts)):
                self._by_end.setdefault(".".join(parts[at:]), []).append(file)

    def load(self, file: str) -> Module | None:
        if file not in self.modules and file not in self._failed:
            if tree := self._parser(os.path.join(self.root, file)):
                self.modules[file] = Module(file, module_name(file), tree)
            else:
                self._failed.add(file)
        return self.modules.get(file)

    def units(self) -> Iterator[Unit]:
        for module in self.modules.values():
            yield from module.top.everything()

    def find(self, name: str, asker: Module | None = None) -> Module | None:
        """The module that importing `name` gives, the nearest to `asker` if there are several."""
        near = asker.file if asker else ""
        found = [
            file
            for file in self._by_end.get(name, ())
            # A module inside a package is not on the path, so it hides no other of its name.
            if module_name(file)[: -len(name)].replace(".", "/") + "__init__.py" not in self.files
            or module_name(file) == name
            or (asker and file != near and _is_beside(file, asker, name))
        ]
        best = max(found, key=lambda file: len(os.path.commonpath([file, near])), default=None)
        return self.load(best) if best else None

    def resolve(self, module: Module, name: str, hops: int = 0) -> tuple[Unit | None, str]:
        """The definition that a dotted name starts with and the rest, or else its full name."""
        first, _, rest = name.partition(".")
        unit = module.top.members.get(first)
        # An import that may fail is often followed by a stand-in, such as None.
        if unit is not None and (unit.definition or first not in module.imports):
            while rest and (inner := self.member(unit, rest.partition(".")[0], hops)):
                unit, rest = inner, rest.partition(".")[2]
            return unit, rest
        if hops > _MOST_HOPS:
            return None, name
        if first in module.imports:
            return self.absolute(f"{module.imports[first]}.{rest}".rstrip("."), module, hops + 1)
        outside = name
        for origin in module.stars:
            if source := self.find(origin, module):
                if first in source.top.members or first in source.imports or source.stars:
                    found = self.resolve(source, name, hops + 4)
                    if found != (None, name):
                        return found
            elif not hasattr(builtins, first):
                outside = f"{origin}.{name}"
        return None, outside

    def absolute(self, name: str, asker: Module | None, hops: int = 0) -> tuple[Unit | None, str]:
        parts = name.split(".")
        for end in range(len(parts), 0, -1):
            source = self.find(".".join(parts[:end]), asker)
            if source is None:
                continue
            if end == len(parts):
                # A package may bind the name of its module to a function from it.
                parent = self.find(".".join(parts[:-1]), asker)
                inner = f"{source.name}.{parts[-1]}"
                if parent and parent.imports.get(parts[-1], "").endswith(inner[-len(name) :]):
                    return source.top.members.get(parts[-1], source.top), ""
                return source.top, ""
            unit, rest = self.resolve(source, ".".join(parts[end:]), hops)
            is_known = unit or parts[end] in source.imports or source.stars
            return (unit, rest) if is_known else (source.top, rest)
        return None, name

    def lineage(self, cls: Unit, hops: int = 0) -> tuple[list[Unit], list[str]]:
        """A class and its bases, nearest first: the project's own, and the names of the others."""
        own, others = [cls], []
        for each in own:
            for base in each.definition.bases if hops <= _MOST_HOPS else ():
                name = dotted(base.value if isinstance(base, ast.Subscript) else base)
                if name == each.name and name in each.module.imports:  # class A(A)
                    unit, full = self.absolute(each.module.imports[name], each.module, hops + 1)
                else:
                    unit, full = self.resolve(each.module, name, hops + 4)
                if unit is None:
                    others.append(full)
                elif unit.is_class and unit not in own:
                    own.append(unit)
        return own, others

    def member(self, cls: Unit, name: str, hops: int = 0) -> Unit | None:
        if not cls.is_class or name in cls.members:
            return cls.members.get(name)
        lineage = self.lineage(cls, hops)[0]
        return next((each.members[name] for each in lineage if name in each.members), None)


def _is_beside(file: str, asker: Module, name: str) -> bool:
    """A script can import the files beside it, even in a folder that is a package too."""
    is_beside = os.path.dirname(file) == os.path.dirname(asker.file)
    return is_beside and not is_standard(name) and any(map(is_main_guard, asker.tree.body))


@functools.cache
def is_standard(name: str) -> bool:
    top = name.partition(".")[0]
    if top in getattr(sys, "stdlib_module_names", sys.builtin_module_names):
        return True
    folders = [
        each for each in sys.path if each.startswith(LIBRARY_DIR) and "-packages" not in each
    ]
    return bool(top) and PathFinder.find_spec(top, folders) is not None
