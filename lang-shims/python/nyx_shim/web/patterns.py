"""Make text that a regular expression matches."""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote

from .routes import Input, literal

_parser: Any = sys.modules.get("re._parser") or sys.modules["sre_parse"]
_USUAL = ("1", "a", "1.5", "00000000-0000-4000-8000-000000000001")
_CHARACTERS = "1aA-_. " + "".join(map(chr, range(33, 127)))
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}

# Given a group's number and text that it matches, what to put in its place.
OnGroup = Callable[[int, str], str]


def _has(items: Iterable[Any], character: str) -> bool:
    found = negated = False
    for operator, value in items:
        kind = str(operator)
        if kind == "NEGATE":
            negated = True
        elif kind == "LITERAL":
            found |= value == ord(character)
        elif kind == "RANGE":
            found |= value[0] <= ord(character) <= value[1]
        elif kind == "CATEGORY":
            pattern = _CATEGORIES[str(value).rpartition("_")[2]]
            found |= bool(re.match(pattern, character)) != ("_NOT_" in str(value))
    return found != negated


def _is_wildcard(most: int, repeated: Any) -> bool:
    """As `.*` is: the handler can read what it matched from the request, though it has no group."""
    return most == _parser.MAXREPEAT and [str(kind) for kind, _ in repeated] == ["ANY"]


def _spell(tree: Any, stretch: int, on_group: OnGroup | None = None) -> str:
    """`stretch` is how often to take a repeat that allows it."""
    parts = []
    for operator, value in tree:
        kind, text = str(operator), ""
        if kind == "LITERAL":
            text = chr(value)
        elif kind in ("ANY", "NOT_LITERAL"):
            text = "a" if value == ord("1") else "1"
        elif kind == "IN":
            text = next((each for each in _CHARACTERS if _has(value, each)), "")
        if text:
            parts.append(literal(text) if on_group else text)
        elif kind == "BRANCH":
            parts.append(_spell(value[1][0], stretch, on_group))
        elif kind.endswith("_REPEAT") and on_group and _is_wildcard(*value[1:]):
            parts.append(on_group(0, _spell(value[2], stretch) * max(value[0], 1)))
        elif kind.endswith("_REPEAT"):
            parts.append(
                _spell(value[2], stretch, on_group) * min(max(value[0], stretch), value[1])
            )
        elif kind == "SUBPATTERN" and on_group and value[0]:
            parts.append(on_group(value[0], _spell(value[3], stretch)))
        elif kind in ("SUBPATTERN", "ATOMIC_GROUP"):
            parts.append(_spell(value[3] if kind == "SUBPATTERN" else value, stretch, on_group))
    return "".join(parts)


@functools.cache
def matching(pattern: str, shortest: int = 0) -> str:
    try:
        tree = _parser.parse(pattern)
        made = [_spell(tree, stretch) for stretch in (1, shortest)]
        usable = (each for each in (*_USUAL, *made) if len(each) >= shortest)
        return next((each for each in usable if re.fullmatch(pattern, each)), made[-1])
    except re.error:
        return _USUAL[0]


def template(pattern: str, first: int) -> tuple[str, list[Input]]:
    """A path with {name} for each group, and its inputs. Unnamed groups count from `first`."""
    tree = _parser.parse(pattern)
    names = {number: name for name, number in tree.state.groupdict.items()}
    inputs: list[Input] = []

    def on_group(number: int, text: str) -> str:
        name: str = names.get(number, str(first + len(inputs)))
        inputs.append(("path", name, text))
        return "{" + name + "}"

    path = _spell(tree, 1, on_group)
    example = re.sub(
        r"{(\w+)}", lambda name: next(literal(x[2]) for x in inputs if x[1] == name[1]), path
    )
    if not re.search(pattern, unquote(example)):
        raise ValueError("no path could be made that matches its pattern")
    return path, inputs
