"""The console scripts that a project declares, and command lines that they would accept."""

from __future__ import annotations

import ast
import os
import re
from typing import Any

from .graph import Graph
from .index import Unit, assignments, dotted, text_of

INPUT = "{input}"
MOST_LINES = 12
_TARGET = r"""["']?([\w.-]+)["']?\s*=\s*["']?([\w.]+)\s*:\s*([\w.]+)"""
# By file: the part of it that lists scripts. Python 3.9 has no parser of TOML.
_LISTS = {
    "pyproject.toml": r"^\[(?:project|tool\.poetry|tool\.flit)\.scripts\](.*?)(?=^\[|\Z)",
    "setup.cfg": r"^console_scripts\s*=(.*?)(?=^\S|\Z)",
    "setup.py": r"""console_scripts(?:["']\s*:|\s*=|\])(.*?)(?:\]|\)|\}|\Z)""",
}
_NO_VALUE = ("store_true", "store_false", "store_const", "append_const", "count", "help", "version")


def declared(project: str) -> dict[str, tuple[str, str]]:
    """By the name of each script: its module and its function."""
    found = {}
    for file, pattern in _LISTS.items():
        path = os.path.join(project, file)
        if not os.path.isfile(path):
            continue
        try:
            with open(path, encoding="utf-8", errors="replace") as source:
                text = re.sub(r"(?m)^\s*#.*", "", source.read())
        except OSError:
            continue
        for part in re.findall(pattern, text, re.MULTILINE | re.DOTALL):
            found.update({name: (module, main) for name, module, main in re.findall(_TARGET, part)})
    return found


class Argument:
    """One call of `add_argument`."""

    def __init__(self, call: ast.Call) -> None:
        options: dict[Any, Any] = {each.arg: each.value for each in call.keywords}
        name = max(map(text_of, call.args), key=len)
        self.name, self.is_option = name, name.startswith("-")
        action = options.get("action")
        self.takes_value = text_of(action) not in _NO_VALUE and "Boolean" not in dotted(action)
        choices = getattr(options.get("choices"), "elts", [])
        self.harmless = str(getattr(choices[0], "value", "1")) if choices else "1"
        is_number = dotted(options.get("type")) in ("int", "float")
        self.takes_text = self.takes_value and "choices" not in options and not is_number
        self.is_needed = not self.is_option or getattr(options.get("required"), "value", 0) is True

    def words(self, chosen: Argument) -> list[str]:
        value = INPUT if self is chosen else self.harmless
        if self is not chosen and not self.is_needed:
            return []
        if not (self.is_option and self.takes_value):
            return [self.name if self.is_option else value]
        return [f"{self.name}={value}"] if self.name.startswith("--") else [self.name, value]


def _parsers(units: list[Unit]) -> dict[str, list[Argument]]:
    """The arguments of each subcommand. Those of the program itself are under the empty name."""
    parsers: dict[str, list[Argument]] = {"": []}
    for unit in units:
        nodes = [each for each in unit.nodes() if isinstance(each, (ast.Assign, ast.Call))]
        holds: dict[str, str] = {}  # The subcommand whose parser each variable holds.
        for node in sorted(nodes, key=lambda each: (each.lineno, each.col_offset)):
            for name, value in assignments(node):
                holds[name] = _subcommand(value, holds)
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                if node.func.attr == "add_argument" and any(map(text_of, node.args)):
                    command = _subcommand(node.func.value, holds)
                    parsers.setdefault(command, []).append(Argument(node))
                elif node.func.attr == "add_parser":
                    parsers.setdefault(_subcommand(node, holds), [])
    return parsers


def _subcommand(node: Any, holds: dict[str, str]) -> str:
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return holds.get(dotted(node), "")
    outer = _subcommand(node.func.value, holds)
    is_new = node.func.attr == "add_parser" and node.args
    return f"{outer} {text_of(node.args[0])}".strip() if is_new else outer


def command_lines(graph: Graph, main: Unit) -> dict[str, list[str]]:
    """Arguments with the input in one place, by a label for that place."""
    units = graph.used(main)
    used = {name.partition(".")[0] for each in units for name in graph.outside[each]}
    if used & {"click", "typer"} or any(
        each.endswith(("command", "group")) for each in main.decorators()
    ):
        return {}  # The functions behind its commands are called directly.
    parsers = _parsers(units)
    lines = {}
    for command, own in parsers.items():
        if any(other != command and other.startswith(f"{command} ".lstrip()) for other in parsers):
            continue  # It needs a subcommand.
        shared = parsers[""] if command else []
        for chosen in (*own, *shared):
            if chosen.takes_text:
                before = [word for each in shared for word in each.words(chosen)]
                after = [word for each in own for word in each.words(chosen)]
                lines[f"{command} {chosen.name}".strip()] = [*before, *command.split(), *after]
    if not any(parsers.values()):
        return {"": [INPUT]}
    return lines
