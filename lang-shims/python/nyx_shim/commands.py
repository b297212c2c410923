"""A Click command as a target. Its own parser makes the arguments, so its checks apply."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

from . import signature
from .errors import UsageError
from .record import run
from .shapes import PROTECTIONS, existing

# By the name of a type that no input would pass for: a value of it.
_HARMLESS = {"boolean": "true", "uuid": "0" * 32, "datetime": "2001-01-01"}
_NUMBERS = ("integer", "float", "integer range", "float range")


def _is_switch(param: Any) -> bool:
    return bool(getattr(param, "is_flag", False) or getattr(param, "count", False))


def _takes_text(param: Any) -> bool:
    is_closed = param.type.name in (*_HARMLESS, "choice")
    is_output = hasattr(param.type, "mode") and not _is_read(param.type)
    return param.expose_value and not (is_closed or is_output or _is_switch(param))


def _is_read(kind: Any) -> bool:
    return "r" in getattr(kind, "mode", "")


def _harmless(kind: Any) -> str:
    if getattr(kind, "choices", None):
        first = next(iter(kind.choices))
        return str(getattr(first, "name", first))
    if getattr(kind, "exists", False) or _is_read(kind):
        return _file_of(b"", "empty") if getattr(kind, "file_okay", True) else existing()
    least = getattr(kind, "min", None)
    return _HARMLESS.get(kind.name, str(least + 1 if least and least > 0 else 1))


def _file_of(data: bytes, name: str) -> str:
    with open(os.path.join(existing(), name), "wb") as file:
        file.write(data)
    return file.name


def _words(param: Any, text: str | None) -> list[str]:
    """How a command line gives `text`, or else a harmless value, for one parameter."""
    if _is_switch(param):
        turns_off = param.default is True and param.secondary_opts
        name = (param.secondary_opts if turns_off else param.opts)[0]
        return [name if text is None else f"{name}={text}"]
    kinds = getattr(param.type, "types", [param.type] * max(param.nargs, 1))
    values = [text if text and each.name not in _NUMBERS else _harmless(each) for each in kinds]
    values = [text] if text is not None and len(kinds) == 1 else values
    return values if param.param_type_name == "argument" else [param.opts[0], *values]


def _line(command: Any, given: dict[Any, str | None]) -> list[str]:
    """The options that are given or needed, then every argument."""
    options, arguments = [], []
    for param in command.params:
        if param.param_type_name == "argument":
            arguments += _words(param, given.get(param))
        elif param in given or param.required or getattr(param, "prompt", None):
            options += _words(param, given.get(param))
    return [*options, "--", *arguments]


def _is_group(value: object) -> bool:
    return hasattr(type(value), "add_command")


def _context(command: Any, line: list[str], parent: Any) -> Any:
    """A group wants a word for its subcommand, though none is run."""
    return command.make_context(command.name, line + ["1"] * _is_group(command), parent)


def _invoke(context: Any) -> Any:
    command = context.command
    if not _is_group(command):
        return command.invoke(context)
    return command.callback and context.invoke(command.callback, **context.params)


def _groups_above(command: Any, module: Any) -> list[Any]:
    """Outermost first. They may prepare the context's object."""
    groups = list(filter(_is_group, vars(module).values()))
    chain = [command]
    for child in chain:
        chain += [g for g in groups if child in g.commands.values() and g not in chain][:1]
    return chain[:0:-1]


class Command:
    def __init__(self, command: Any, module: Any, fixed: dict[str, Any], asked: list[str]) -> None:
        self.command, self.fixed = command, fixed
        self.groups = _groups_above(command, module)
        self.named = {each.name: each for each in command.params}
        function, _ = signature.unwrap(command.callback)
        accepted = [each.name for each in signature.parameters(function, 0)] if function else []
        for name in fixed.keys() - {*self.named, *accepted}:
            raise UsageError(
                f"{command.name} has no parameter {name}, which args gives a value for"
            )
        free = [each for each in command.params if each.name not in fixed]
        self.params = [each.name for each in free if _takes_text(each)]
        self.params += [n for n in asked if n in (*self.named, *accepted) and n not in self.params]
        switches = [
            each
            for each in free
            if _is_switch(each) and each.expose_value
            if not any(word in each.name for word in PROTECTIONS) or each.default is not True
        ]
        self.switches = [None, *switches]
        self.about = {"variants": len(self.switches), **signature.location(function)}

    def prepare(self, param: Any, variant: int, text: str, data: bytes) -> Callable[[], Any]:
        chosen = self.named.get(param)
        if chosen and _is_read(chosen.type):
            text = _file_of(data, "input")  # The function gets the file, never its name.
        others = {self.named[name]: each for name, each in (run.values or {}).items()}
        given = {self.switches[variant % len(self.switches)]: None, **others, chosen: text}
        line = _line(self.command, given)
        return lambda: self._run(line, self.groups, None)

    def _run(self, line: list[str], groups: list[Any], parent: Any) -> Any:
        if not groups:
            with _context(self.command, line, parent) as context:
                context.params.update(self.fixed)
                return _invoke(context)
        try:
            context = _context(groups[0], _line(groups[0], {}), parent)
            context.invoked_subcommand = [*groups, self.command][1].name
            with context.scope(cleanup=False):
                _invoke(context)
        except (Exception, SystemExit):
            context = sys.modules["click"].Context(groups[0], parent)  # It may not be needed.
        with context:
            return self._run(line, groups[1:], context)
