"""An `entry` target that is meant to run certain lines."""

from __future__ import annotations

import os

from ..arguments import GUESSES, ROWS
from ..entry import Entry
from ..shapes import MOST_VARIANTS
from . import branches, state
from .makers import Makers
from .project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class AimedEntry(Entry):
    def __init__(
        self, owner: Any, function: Any, path: str, fixed: dict[str, Any], request: dict[str, Any]
    ) -> None:
        self.root = request["project"]
        self.places, self.fixed = request["places"], fixed
        self.filler: Callable[[Any], object] | None = None
        super().__init__(owner, function, path, fixed)

    def _plan(self) -> None:
        function = self.arguments.function
        if function is None:
            super()._plan()
            return
        makers = Makers(Project(self.root, function))
        makers.adopt(self.arguments)
        if self.cls is not None:
            self.filler = state.filler(self.cls, self.method)
            if made := makers.find(self.cls, self.method, self.fixed):
                self.maker, self.constructor, self.instance = made
        super()._plan()
        self._feed_state(function)
        if self.filler and (0, ROWS) not in self.ways:
            self._add_way(ROWS)
        file = function.__code__.co_filename
        lines = [line for name, line in self.places if os.path.join(self.root, name) == file]
        for number, values in enumerate(branches.aims(self.arguments, lines, self.informed)):
            self.arguments.aims[f"aim {number}"] = values
            self._add_way(f"aim {number}")

    def _feed_state(self, function: Any) -> None:
        """To clear a line, the texts that it reads from its object must have had the input."""
        if self.constructor is None:
            return
        for name in state.read_by(function, self.cls, self.constructor):
            if name not in self.for_constructor:
                label = f"self.{name}" if name in self.params else name
                self.for_constructor[label] = name
                self.params.append(label)

    def _add_way(self, guess: str) -> None:
        """Where there is no room, only a blind guess gives way."""
        blind = [way for way in self.ways if way[1] in GUESSES]
        if len(self.ways) == MOST_VARIANTS and blind:
            self.ways.remove(blind[-1])
        if len(self.ways) < MOST_VARIANTS:
            self.ways.append((0, guess))

    def _prepare_afresh(self, param: Any, way: int, text: str, data: bytes) -> Callable[[], Any]:
        if self.maker is not self.cls:
            # Objects that are alive together may share a database in memory.
            self.instance = self.kept_for = None
        return super()._prepare_afresh(param, way, text, data)

    def _furnish(self, guess: str | None, instance: Any, *values: Any) -> None:
        if guess == ROWS and self.filler:
            self.filler(instance)
        super()._furnish(guess, instance, *values)
