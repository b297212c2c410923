"""Follow the text that certain lines build, so that a record can say which of them it holds."""

from __future__ import annotations

import _ast as ast
import builtins
import os
import sys

from nyx_probe import quote

from . import frames, patch
from .code import real_compile
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType
    from typing import Any

_NOTE = "__nyx_built__"  # A name that ends in two underscores is not mangled in a class.
_FILLERS = ("format", "format_map", "replace", "join")
# A shorter text may be in a sink's by chance.
_SHORTEST, _MOST_TEXTS = 6, 256


def _operands(node: Any) -> list[Any]:
    """The parts of an expression that joins or fills in text, without the values that it takes."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Mod)):
        return [node.left, node.right] if isinstance(node.op, ast.Add) else [node.left]
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _FILLERS:
        return [node.func.value]  # type: ignore[attr-defined]
    return []


def _literals(node: Any) -> list[Any]:
    is_text = isinstance(node, ast.JoinedStr) or type(getattr(node, "value", None)) is str
    return [node] if is_text else [part for each in _operands(node) for part in _literals(each)]


def _within(node: Any, lines: list[int]) -> list[int]:
    if not hasattr(node, "lineno"):
        return lines
    return [each for each in lines if node.lineno <= each <= node.end_lineno]


def _rewrite(node: Any, file: str, lines: list[int]) -> Any:
    """`node`, in which each expression that builds on a string of `lines` notes its value."""
    lines = _within(node, lines) if isinstance(node, ast.AST) else []
    if not lines:
        return node
    is_built = isinstance(node, ast.JoinedStr) or _operands(node)
    own = {line for each in _literals(node) for line in _within(each, lines)} if is_built else set()
    others = [each for each in lines if each not in own]
    # The parts of an f-string must stay what they are.
    for field in () if isinstance(node, ast.JoinedStr) else node._fields:
        value = getattr(node, field, None)
        if isinstance(value, list):
            value[:] = [_rewrite(each, file, others) for each in value]
        elif isinstance(value, ast.AST):
            setattr(node, field, _rewrite(value, file, others))
    at = {name: getattr(node, name) for name in node._attributes}
    for line in own:
        place = ast.Constant(f"{quote(file)},{line}", **at)
        node = ast.Call(ast.Name(_NOTE, ast.Load(), **at), [place, node], [], **at)
    return node


class Texts:
    def __init__(self, project: str, places: list[tuple[str, int]]) -> None:
        self.files: dict[str, tuple[str, list[int]]] = {}  # By absolute path.
        for file, line in places:
            self.files.setdefault(os.path.join(project, file), (file, []))[1].append(line)
        self.made: set[tuple[str, str]] = set()
        self.made_for = 0.0  # When the input that they belong to started.
        vars(builtins)[_NOTE] = self._note
        run.built = self._member
        machinery = sys.modules["_frozen_importlib_external"]
        patch.replace(machinery, "SourceFileLoader.get_code", self._get_code)

    def _get_code(self, real: Any, _frame: FrameType | None, loader: Any, name: str) -> Any:
        if loader.path not in self.files:
            return real(loader, name)
        try:
            return self._compile(loader.path, loader.get_data(loader.path))
        except (SyntaxError, ValueError, RecursionError):
            return real(loader, name)

    def _compile(self, path: str, source: bytes) -> Any:
        tree = real_compile(source, path, "exec", ast.PyCF_ONLY_AST, True)
        return real_compile(_rewrite(tree, *self.files[path]), path, "exec", 0, True)

    def _current(self) -> set[tuple[str, str]]:
        if self.made_for != run.started:
            self.made, self.made_for = set(), run.started
        return self.made

    def _note(self, place: str, value: object) -> object:
        if type(value) is str and len(value.strip()) >= _SHORTEST:
            if len(self._current()) < _MOST_TEXTS:
                self.made.add((place, value.strip()))
        return value

    def _member(self, args: Iterable[object]) -> str:
        given = [each for each in args if type(each) is str]
        made = sorted(self._current())
        held = [f"[{place},{quote(text)}]" for place, text in made if any(text in x for x in given)]
        return f',"built":[{",".join(held)}]' if held else ""


frames.covering.add(Texts._compile.__code__)
