"""Code that takes input from outside, in a way that no target stands for."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from .apps import ROUTING, UNLISTED, Web
from .filled import SERVERS, Filled
from .graph import Graph
from .index import FUNCTIONS, Unit, assignments, dotted
from .sinks import LEAD_METHODS, builds, is_lead

Missed = dict[str, Any]

_INPUTS = (
    *("sys.argv", "sys.stdin", "argparse.", "optparse.", "getopt.", "fileinput.", "cgi."),
    *("click.", "typer.", "fire.", "docopt."),
)
# To open the file that it is given is a script's job. These are worth a look whatever they get.
_RUNNING = (
    *("os.system", "os.popen", "os.exec", "os.spawn", "subprocess.", "pty.", "eval", "exec"),
    *("asyncio.create_subprocess", "pickle.load"),
)
_SERVING = (*SERVERS, *(f"{each}." for each in UNLISTED))


def missed(cause: str, unit: Unit, detail: str, **conditions: Any) -> Missed:
    line = getattr(unit.definition, "lineno", 0)
    return {"cause": cause, "file": unit.module.file, "line": line, "detail": detail, **conditions}


class Uncovered:
    def __init__(self, graph: Graph, web: Web, filled: Filled) -> None:
        self.graph, self.index, self.web, self.filled = graph, graph.index, web, filled
        self._risky: dict[Unit, list[tuple[ast.Call, Unit | None]]] = {}

    def everything(self) -> Iterator[Missed]:
        for unit in self.graph.units:
            if not unit.name:
                yield from self._script(unit)
            elif unit.is_function and unit not in self.web.factories:
                item = missed(
                    "handler", unit, unit.path, runs=[unit], surely=True, unless_served=True
                )
                if self._is_served(unit) or self._registers_inner(unit):
                    yield item
                elif unit in self.filled.units and unit.parameters():
                    yield {**item, "unless_run": unit}

    def _is_served(self, unit: Unit) -> bool:
        bases = self.index.lineage(unit.owner)[1] if unit.owner else []
        imports = (f"{each}." for each in unit.module.imports.values())
        is_route = unit in self.filled.units and any(each.startswith(_SERVING) for each in imports)
        return is_route or unit in self.web.handlers or any(x.startswith(_SERVING) for x in bases)

    def _registers_inner(self, unit: Unit) -> bool:
        """As with `@server.tool()` on a nested function, which no target can name."""
        for node in unit.nodes():
            for each in node.decorator_list if isinstance(node, FUNCTIONS) else ():
                owner, _, method = dotted(getattr(each, "func", each)).rpartition(".")
                is_served = self.web.apps and method in ROUTING
                is_object = owner and owner.partition(".")[0] not in unit.module.imports
                if is_object and node.args.args and not is_served and isinstance(each, ast.Call):
                    return True
        return False

    def _script(self, top: Unit) -> Iterator[Missed]:
        own = [each for each in self.graph.used(top) if each.module is top.module]
        if not any(each.startswith(_INPUTS) for unit in own for each in self.graph.outside[unit]):
            return
        for unit in self.graph.used(top):
            if unit not in self._risky:
                self._risky[unit] = list(self._risky_calls(unit))
            for call, callee in self._risky[unit]:
                item = missed("script", top, f"it calls {dotted(call.func) or 'a sink'}")
                item["line"] = call.lineno if unit.module is top.module else 0
                yield {**item, "runs": [callee or unit], "surely": bool(callee), "unless_run": unit}

    def _risky_calls(self, unit: Unit) -> Iterator[tuple[ast.Call, Unit | None]]:
        """Each with the project's own function that it calls, if any."""
        nodes = list(unit.nodes())
        built = {name for each in nodes for name, value in assignments(each) if _builds(value)}
        for call in (each for each in nodes if isinstance(each, ast.Call)):
            own, full = self.index.resolve(unit.module, dotted(call.func))
            given = [*call.args, *(each.value for each in call.keywords)]
            names = {dotted(part) for each in given for part in ast.walk(each)}
            is_own = own is not None and not full
            leads = is_own or is_lead(full)
            leads = leads or getattr(call.func, "attr", "") in LEAD_METHODS
            takes_text = any(map(_builds, given)) or names & built
            runs = not is_own and full.startswith(_RUNNING) and call.args and _varies(call.args[0])
            if leads and (takes_text or runs):
                yield call, own if is_own else None


def _varies(node: Any) -> bool:
    return any(isinstance(each, ast.Name) and each.id != "__file__" for each in ast.walk(node))


def _builds(node: Any) -> bool:
    return builds(node) and _varies(node)
