"""Example inputs for a function: from the project's tests, its docstring and its defaults."""

from __future__ import annotations

import ast
import re
from typing import Any

from .index import FUNCTIONS, Unit, assignments, dotted, text_of

_MOST_SEEDS, _LONGEST = 5, 300
_EXAMPLE = re.compile(r"^\s*>>> (.+)$", re.MULTILINE)
_QUOTED = re.compile(r"""(?<![\w`:])(``|["'`])(?!\s)([^\n]+?)(?<!\s)\1(?![\w`])""")
_HINTED = re.compile(
    r"\b(?:e\.g\.|such as|examples?|like|of the form|format)[,:]*\s+(.+)", re.IGNORECASE
)
_SETTINGS = ("encoding", "errors", "mode", "newline", "sep")


def _literals(node: Any, known: dict[str, list[str]]) -> list[str]:
    if isinstance(node, ast.Name):
        return known.get(node.id, [])
    if isinstance(node, ast.Constant) and isinstance(node.value, bytes):
        return [node.value.decode(errors="ignore")]
    parts = node.values if isinstance(node, ast.Dict) else getattr(node, "elts", None)
    if parts is not None:
        return [text for each in parts for text in _literals(each, known)]
    return [text_of(node)] if text_of(node) else []


def _variables(scope: list[Any], known: dict[str, list[str]]) -> dict[str, list[str]]:
    """The texts that names stand for: by assignment, in a loop, or as a test's parameters."""
    known = dict(known)
    for node in scope:
        for name, value in assignments(node):
            known[name] = _literals(value, known)
        if isinstance(node, ast.For):
            names = [dotted(each) for each in getattr(node.target, "elts", [node.target])]
            rows = node.iter
        elif isinstance(node, ast.Call) and dotted(node.func).endswith("parametrize"):
            if len(node.args) < 2:
                continue
            names = ",".join(_literals(node.args[0], {})).replace(" ", "").split(",")
            rows = node.args[1]
        else:
            continue
        if len(names) == 1:
            known[names[0]] = _literals(rows, known)
            continue
        for row in getattr(rows, "elts", ()):
            for name, cell in zip(names, getattr(row, "elts", getattr(row, "args", ()))):
                known[name] = known.get(name, []) + _literals(cell, known)
    return known


def _form(text: str) -> str:
    """Texts that differ only in their words and numbers get past the same checks."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", text))


class Seeds:
    def __init__(self) -> None:
        self._given: dict[str, list[str]] = {}  # By the last name of what was called.

    def read_test(self, tree: ast.Module) -> None:
        shared = _variables(tree.body, {})
        for scope in ast.walk(tree):
            if isinstance(scope, FUNCTIONS):
                self._read(list(ast.walk(scope)), shared, self._given)
        plain = [each for each in tree.body if not isinstance(each, (*FUNCTIONS, ast.ClassDef))]
        self._read([node for each in plain for node in ast.walk(each)], shared, self._given)

    def _read(
        self, nodes: list[Any], shared: dict[str, list[str]], into: dict[str, list[str]]
    ) -> None:
        known = _variables(nodes, shared)
        for call in nodes:
            if isinstance(call, ast.Call):
                name = getattr(call.func, "attr", None) or dotted(call.func)
                given = [*call.args, *(each.value for each in call.keywords)]
                texts = [text for each in given for text in _literals(each, known)]
                into.setdefault(name, []).extend(texts)

    def _documented(self, unit: Unit, name: str) -> list[str]:
        text = ast.get_docstring(unit.definition) or ""
        calls: dict[str, list[str]] = {}
        for line in _EXAMPLE.findall(text):
            try:
                self._read(list(ast.walk(ast.parse(line))), {}, calls)
            except (SyntaxError, ValueError):
                continue
        found = calls.get(name, [])
        for sentence in _HINTED.findall(_EXAMPLE.sub("", text)):
            quoted = [each[1].strip("\"'") for each in _QUOTED.findall(sentence)]
            bare = [each.rstrip(".,;:)") for each in sentence.split()[:1]]
            # A plain word in a docstring is most often the name of something.
            found += [each for each in quoted or bare if not each.isidentifier()]
        return found

    def of(self, unit: Unit) -> list[str]:
        if not unit.is_function:
            return self._chosen(self._given.get(unit.name, []))
        name = unit.name
        if unit.owner and (name == "__init__" or not unit.parameters()):
            name = unit.owner.name
        args = unit.definition.args
        named = [*args.posonlyargs, *args.args][::-1]
        pairs = [*zip(named, args.defaults[::-1]), *zip(args.kwonlyargs, args.kw_defaults)]
        defaults = [text_of(value) for arg, value in pairs if arg.arg not in _SETTINGS]
        tested = self._given.get(name, [])
        found = tested[:1] + self._documented(unit, name) + tested[1:]
        return self._chosen(found + [each for each in defaults if not each.isalpha()])

    def _chosen(self, texts: list[str]) -> list[str]:
        by_form: dict[str, str] = {}
        for text in texts:
            is_plain = text.replace("\n", "").replace("\t", "").isprintable()
            if 1 < len(text) <= _LONGEST and is_plain and any(map(str.isalnum, text)):
                by_form.setdefault(_form(text), text)
            if len(by_form) == _MOST_SEEDS:
                break
        return list(by_form.values())
