"""What the worker needs from each web framework."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from .reads import Watched
from .routes import Route


class Framework(Protocol):
    # The only host name that the application answers to, if it has one.
    host: str | None

    def routes(self) -> Iterable[Route]:
        """Each method of each route, in the order that the framework tries them."""

    def watched(self) -> Iterable[Watched]:
        """The classes through which the application reads a request."""
