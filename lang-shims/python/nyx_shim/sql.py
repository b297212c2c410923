"""Hooks on database drivers. A record holds the statement as given, then the bound values."""

from __future__ import annotations

import sys

from . import patch, record
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_CURSOR = ("execute", "executemany")
_PSYCOPG = (*_CURSOR, "stream", "copy")

# By module: the name that people know it by, its grammar, and the methods of its classes.
DRIVERS: dict[str, tuple[str, str, dict[str, tuple[str, ...]]]] = {
    "_sqlite3": (
        "sqlite3",
        "sqlite",
        dict.fromkeys(("Connection", "Cursor"), (*_CURSOR, "executescript")),
    ),
    "psycopg2._psycopg": (
        "psycopg2",
        "postgres",
        {"cursor": (*_CURSOR, "callproc", "copy_expert")},
    ),
    "psycopg": (
        "psycopg",
        "postgres",
        {
            **dict.fromkeys(("Cursor", "AsyncCursor"), _PSYCOPG),
            **dict.fromkeys(("ServerCursor", "AsyncServerCursor"), ("execute",)),
            **dict.fromkeys(("Connection", "AsyncConnection"), ("execute",)),
        },
    ),
    "asyncpg.connection": (
        "asyncpg",
        "postgres",
        {"Connection": (*_CURSOR, "fetch", "fetchrow", "fetchval", "prepare", "cursor")},
    ),
    "pymysql.cursors": ("pymysql", "mysql", {"Cursor": (*_CURSOR, "callproc")}),
    "pymysql.connections": ("pymysql", "mysql", {"Connection": ("query",)}),
    "MySQLdb.cursors": ("MySQLdb", "mysql", {"BaseCursor": (*_CURSOR, "callproc")}),
    "aiomysql.cursors": ("aiomysql", "mysql", {"Cursor": (*_CURSOR, "callproc")}),
}
STATEMENT_NAMES = ("query", "sql", "statement", "command", "procname")
VALUES_NAMES = ("params", "vars", "args", "params_seq", "vars_list")
_MOST_VALUES = 64


def _values(given: object, depth: int = 3) -> list[object]:
    """The plain values in `given`. An iterator is left alone: reading it would use it up."""
    if type(given) is not tuple:
        if isinstance(given, (str, int)):
            return [given]
        if isinstance(given, (bytes, bytearray)):
            return [given[:4096]]
        if isinstance(given, dict):
            given = list(given.values())
    if depth and isinstance(given, (list, tuple)):
        found: list[object] = []
        for each in given[:_MOST_VALUES]:
            found += (each,) if type(each) is str else _values(each, depth - 1)
        return found[:_MOST_VALUES]
    return []


def _has_unescaped(values: object) -> bool:
    """psycopg2 pastes an AsIs value into the statement as it stands."""
    items = values.values() if isinstance(values, dict) else values
    return isinstance(values, (dict, list, tuple)) and any(
        type(each).__name__ == "AsIs"
        for each in items  # type: ignore[attr-defined]
    )


def _is_inner(frame: FrameType | None, package: str) -> bool:
    """Was this call made by the driver itself, for a call that has its record?"""
    while frame is not None:
        module = frame.f_globals.get("__name__", "")
        if module == __name__:
            return True
        if module.partition(".")[0] != package and module != patch.__name__:
            return False
        frame = frame.f_back
    return False


def _hook(name: str, package: str, grammar: str) -> tuple[patch.Hook, patch.Hook]:
    fields = f',"kind":"sql","grammar":"{grammar}"'

    def note(frame: FrameType | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if not args or _is_inner(frame, package):
            return
        given = args[1:]
        if kwargs:
            given += tuple(kwargs[key] for key in STATEMENT_NAMES + VALUES_NAMES if key in kwargs)
        if not given:
            return
        statement, values = given[0], given[1:]
        try:
            if type(statement) is str:
                pass
            elif hasattr(statement, "as_string"):
                statement = statement.as_string(args[0])
            elif hasattr(statement, "interpolations"):
                statement = sys.modules["psycopg.sql"].as_string(statement, args[0])
            if package == "psycopg2" and values and _has_unescaped(values[0]):
                statement, values = args[0].mogrify(statement, values[0]), ()
        except Exception:
            return  # The driver is about to refuse it in the same way.
        if isinstance(statement, (str, bytes)):
            record.write(
                name, [statement, *_values(values)] if values else [statement], frame, fields
            )

    def plain(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
        if run.recording:
            patch.guarded(note, frame, args, kwargs)
        return real(*args, **kwargs)

    async def awaiting(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
        # This frame must still be there when the driver makes its inner call.
        return await plain(real, frame, *args, **kwargs)

    return plain, awaiting


def attach(name: str, module: Any) -> None:
    package, grammar, classes = DRIVERS[name]
    for class_name, methods in classes.items():
        for method in methods:
            path = f"{class_name}.{method}"
            plain, awaiting = _hook(f"{package}.{path}", package, grammar)
            real = getattr(getattr(module, class_name, None), method, None)
            patch.replace(module, path, awaiting if patch.is_coroutine(real) else plain)
