"""Answer `discover`."""

from __future__ import annotations

import gc
import importlib.metadata
import json
import os
import sys
import time
from collections.abc import Iterator
from importlib.machinery import PathFinder
from typing import Any

from . import scripts
from .apps import Web
from .filled import Filled, fields_read
from .graph import Graph
from .index import Index, Module, Unit, parse
from .seeds import Seeds
from .surface import Door, Surface, is_private, is_property
from .uncovered import Missed, Uncovered, missed

Target = dict[str, Any]

# The share of the time that goes to reading files. Following their calls takes about as long.
_READING_SHARE = 0.4
_MOST_CALLERS, _MOST_EXPORTS = 3, 300
# In a large library nearly every function leads to some sink, so the near ones come first.
_LARGE, _NEAR_STEPS = 100, 3
_UNREADABLE = (OSError, SyntaxError, ValueError, RecursionError, MemoryError)
_NOT_EXPORTED = {"test", "tests", "testing", "vendor", "externals", "__pycache__"}


class Search:
    def __init__(self, request: dict[str, Any]) -> None:
        self.project = request["project"]
        self.deadline = time.monotonic() + request.get("timeout_ms", 60000) / 1000 * _READING_SHARE
        self.notes: list[str] = []
        self.missed: list[Missed] = []
        self.graph = self._read(self.project, request.get("files", []))
        self.index, self.surface = self.graph.index, Surface(self.graph)
        self.web = Web(self.graph)
        self.settings = self.web.django_settings()
        self.filled = Filled(self.graph)
        self.seeds = Seeds()
        for file in request.get("tests", []):
            try:
                if time.monotonic() < self.deadline:
                    self.seeds.read_test(parse(os.path.join(self.project, file)))
            except _UNREADABLE:
                continue  # A test only lends seeds, and may be broken on purpose.
        # A name is given by the file that defines it, unless only a package makes it public.
        modules = sorted(self.index.modules.values(), key=lambda each: each.is_package)
        self.doors = [
            each for each in self.surface.doors(modules) if each.unit not in self.web.inside
        ]

    def _read(self, root: str, files: list[str]) -> Graph:
        index = Index()
        for file in files:
            path = os.path.join(root, file)
            where = {"file": os.path.relpath(path, self.project)}
            if time.monotonic() > self.deadline:
                self.missed.append({"cause": "late", **where})
                continue
            try:
                index.add(file, parse(path))
            except _UNREADABLE as error:
                detail, line = getattr(error, "msg", str(error)), getattr(error, "lineno", 0)
                cause = "unreadable" if isinstance(error, OSError) else "unparsed"
                self.missed.append({"cause": cause, **where, "line": line, "detail": detail})
        return Graph(index)

    def _entry(self, door: Door, why: str) -> Target:
        target: Target = {"entry": f"{door.module.file}:{door.path}", "about": {"why": why}}
        target["about"]["handler"] = self.filled.has(door.unit) or door.unit in self.web.handlers
        target["about"]["reads"] = fields_read(door.unit)
        target["seeds"] = self.seeds.of(door.unit)
        if self.settings:
            target["env"] = {"DJANGO_SETTINGS_MODULE": self.settings}
        return target

    def _app(self, unit: Unit) -> Target:
        why = f"{self.web.apps[unit]} application"
        return {"app": f"{unit.module.file}:{unit.name}", "about": {"why": why}}

    def _commands(self, name: str, start: list[str], main: Unit, why: str) -> Iterator[Target]:
        lines = list(scripts.command_lines(self.graph, main).items())
        if len(lines) > scripts.MOST_LINES and main in self.graph.why:
            detail = f"only {scripts.MOST_LINES} of the {len(lines)} arguments of {name} are tried"
            self.missed.append(missed("bound", main, detail))
        for label, words in lines[: scripts.MOST_LINES]:
            command = ["python3", *start, *words]
            yield {"name": f"{name} {label}".strip(), "command": command, "about": {"why": why}}

    def _scripts(self) -> Iterator[tuple[Unit, Target]]:
        for name, (origin, path) in scripts.declared(self.project).items():
            module = self.index.find(origin)
            main = self.index.resolve(module, path)[0] if module else None
            if module is None or main is None:
                self.notes.append(f"the script {name} names {origin}:{path}, which was not found")
                continue
            root = module.name.removesuffix(origin).replace(".", "/")
            steps = ["import sys", *([f"sys.path.insert(0, {root[:-1]!r})"] if root else [])]
            steps += [f"from {origin} import {path.partition('.')[0]}", f"sys.exit({path}())"]
            for target in self._commands(name, ["-c", "; ".join(steps)], main, "console script"):
                yield main, target

    def _is_top_package(self, module: Module) -> bool:
        above = os.path.join(os.path.dirname(os.path.dirname(module.file)), "__init__.py")
        return module.is_package and above not in self.index.modules

    def _near(self, graph: Graph, doors: list[Door]) -> tuple[list[Door], list[Door]]:
        """Those to offer, nearest to a sink first, and the rest that surely lead to one."""
        steps = graph.steps()
        # An export that shows no sink may pick one as it runs.
        ranked = sorted(doors, key=lambda each: steps.get(each.unit, _NEAR_STEPS))
        near = [each for each in ranked if steps.get(each.unit, 0) <= _NEAR_STEPS]
        count = max(len(near), _LARGE)
        reaching = set(graph.users(graph.sure, only_sure=True))
        far = [each for each in ranked[count:] if each.unit in reaching]
        room = max(_MOST_EXPORTS - count, 0)
        return ranked[:count] + far[:room], far[room:]

    def everything(self) -> list[Target]:
        why = self.graph.why
        found = [self._app(each) for each in self.web.apps]
        commands = [(main, target) for main, target in self._scripts() if main in why]
        mains = {main for main, _ in commands}
        packages = [each for each in self.index.modules.values() if self._is_top_package(each)]
        why = {**_exported(self.surface, packages), **why}
        doors = [each for each in self.doors if each.unit in why and each.unit not in mains]
        doors, far = self._near(self.graph, doors)
        found += [self._entry(each, why[each.unit]) for each in doors]
        for door in far:
            detail = f"{door.path} is more than {_NEAR_STEPS} calls from its sink"
            self.missed.append(missed("bound", door.unit, detail))
        for unit in self.web.unmade:
            detail = f'{unit.name} makes an application from arguments: list it with "args"'
            self.missed.append(missed("handler", unit, detail))
        offered = [*mains, *(each.unit for each in doors)]
        self.missed += Uncovered(self.graph, self.web, self.filled, offered).everything()
        return found + [target for _, target in commands]

    def around(self, places: list[tuple[str, int]]) -> list[Target]:
        found: dict[str, Target] = {}
        doors: dict[Unit, Door] = {}
        for door in self.doors:
            doors.setdefault(door.unit, door)
        commands = list(self._scripts())
        for number, (file, line) in enumerate(places):
            module = self.index.modules.get(file)
            targets = self._leading_to(_enclosing(module, line), doors, commands) if module else []
            if module and not targets:
                self.notes.append(f"nothing that takes an input leads to {file}:{line}")
            for target in targets:
                key = target.get("entry") or target.get("app") or target["name"]
                listed = found.setdefault(key, target)["about"].setdefault("places", [])
                listed += [number] * (number not in listed)
        return list(found.values())

    def _leading_to(
        self, unit: Unit, doors: dict[Unit, Door], commands: list[tuple[Unit, Target]]
    ) -> list[Target]:
        users = self.graph.users([unit])
        found = [self._app(each) for each in self.web.serving(users)]
        callers = [doors[each] for each in users[1:] if each in doors][:_MOST_CALLERS]
        found += [self._entry(each, f"calls {unit.path}") for each in callers]
        sure = self.graph.users([unit], only_sure=True)
        found += [target for main, target in commands if main in sure]
        if not found:
            for top in [each for each in sure if not each.name][:1]:
                found += self._as_script(top)
        # A function that takes nothing itself is run through the nearest helper that does.
        for each in sure if not found else [unit]:
            door = doors.get(each) or self.surface.door_to(each)
            if door and each not in self.web.inside:
                why = "holds the line" if each is unit else f"calls {unit.path}"
                for way in filter(None, (door, self.surface.door_by_heir(each))):
                    found.append(self._entry(way, why))
                    found[-1]["about"]["private"] = not self._is_public(way, doors)
                break
        return found

    def _is_public(self, door: Door, doors: dict[Unit, Door]) -> bool:
        """A property is not among the doors, so its names decide."""
        is_hidden = is_private(f"{door.module.name}.{door.path}")
        return door.unit in doors or (is_property(door.unit) and not is_hidden)

    def _as_script(self, top: Unit) -> Iterator[Target]:
        module = top.module
        names = {name for each in self.graph.used(top) for name in self.graph.outside[each]}
        if any(each.startswith(("sys.argv", "argparse.", "optparse.")) for each in names):
            start = [module.file]
            if any(getattr(each, "level", 0) for each in module.tree.body):
                start = ["-m", module.name]
            yield from self._commands(module.file, start, top, "script")

    def exports(self, name: str) -> list[Target]:
        located = _locate(name)
        if located is None:
            self.notes.append(f"no package of Python source is installed as {name}")
            return []
        name, root, files = located
        graph = self._read(root, files)
        modules = [
            each for each in graph.index.modules.values() if f"{each.name}.".startswith(f"{name}.")
        ]
        modules = [each for each in modules if not each.name.endswith("__main__")]
        modules.sort(key=lambda each: each.name.count("."))
        surface = Surface(graph)
        why = {**_exported(surface, modules[:1]), **graph.why}
        doors = [each for each in surface.doors(modules) if each.unit in why]
        doors, far = self._near(graph, doors)
        if left := len(far) + len(doors[_MOST_EXPORTS:]):
            detail = f"{left} of its exports that may reach a sink were left out"
            self.missed.append({"cause": "bound", "detail": detail})
        filled = Filled(graph)
        return [
            {
                "name": f"{door.module.name}.{door.path}",
                "language": "python",
                "module": door.module.name,
                "call": f"lib.{door.path}",
                "seeds": self.seeds.of(door.unit),
                "about": {
                    "why": why[door.unit],
                    "handler": filled.has(door.unit),
                    "reads": fields_read(door.unit),
                },
            }
            for door in doors[:_MOST_EXPORTS]
        ]


def _exported(surface: Surface, packages: list[Module]) -> dict[Unit, str]:
    """These are tried even if no sink is in sight: a library often picks its code as it runs."""
    units = [unit for each in packages for unit in surface.names(each).values()]
    return {each: "exported function" for each in units if each.is_function}


def _enclosing(module: Module, line: int) -> Unit:
    """The innermost definition around a line. A nested function is a part of its parent."""
    found = module.top
    for unit in module.top.everything():
        nodes = [unit.definition, *unit.values] if unit.is_function else unit.values
        is_attribute = unit.owner and not unit.is_function and found.is_function
        if unit.name and not is_attribute:
            if any(each.lineno <= line <= each.end_lineno for each in nodes):
                found = unit
    return found


def _locate(name: str) -> tuple[str, str, list[str]] | None:
    """A package's name for importing, the folder that holds it, and its files from there."""
    names = [name, name.replace("-", "_")]
    try:
        files = importlib.metadata.files(name) or []
        names += sorted(
            {each.parts[0].removesuffix(".py") for each in files if each.suffix == ".py"},
            key=is_private,
        )
    except (importlib.metadata.PackageNotFoundError, ValueError):
        pass
    for each in names:
        top = each.partition(".")[0]
        spec = PathFinder.find_spec(top, sys.path) if top.isidentifier() else None
        if spec and spec.submodule_search_locations:
            folder = next(iter(spec.submodule_search_locations))
            return each, os.path.dirname(folder), _sources(folder)
        if spec and spec.origin and spec.origin.endswith(".py"):
            return each, os.path.dirname(spec.origin), [os.path.basename(spec.origin)]
    return None


def _sources(package: str) -> list[str]:
    found = []
    for folder, folders, files in os.walk(package):
        folders[:] = sorted(set(folders) - _NOT_EXPORTED)
        found += [os.path.join(folder, each) for each in sorted(files) if each.endswith(".py")]
    return [os.path.relpath(each, os.path.dirname(package)) for each in found]


def answer(request: dict[str, Any]) -> str:
    gc.disable()  # Every tree is kept, so looking for garbage among them is time lost.
    search = Search(request)
    places = request.get("places")
    targets = search.around(places) if places else search.everything()
    for name in request.get("modules", []):
        targets += search.exports(name)
    said = {"targets": targets, "notes": search.notes, "missed": search.missed}
    return json.dumps({"type": "discovered", **said})
