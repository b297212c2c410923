"""Rows for the SQLite databases of made-up arguments, so that code gets past a look-up.

Nothing is ever named after the input: that would defeat a check of it against the schema.
"""

from __future__ import annotations

import sys

from . import patch
from .record import limit, run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

_DEEPEST = 3
# Named as the harmless text and the harmless key are. Some values repeat, and some do not.
_TABLE = 'CREATE TABLE "1" (id INTEGER PRIMARY KEY AUTOINCREMENT, "1" TEXT, name TEXT)'
# More than the ten that a page or a summary often holds.
_ROWS = 'INSERT INTO "1" VALUES ' + ", ".join(f"({n}, {max(n - 1, 1)}, {n})" for n in range(1, 14))


def _connections(values: Iterable[Any], driver: Any, depth: int) -> Iterator[Any]:
    for value in values:
        kind = type(value)
        if issubclass(kind, driver.Connection):
            yield value
        elif issubclass(kind, driver.Cursor):
            yield value.connection
        elif depth and kind.__module__ != "builtins" and kind.__dictoffset__:
            yield from _connections(list(vars(value).values()), driver, depth - 1)


def _fill(connection: Any, driver: Any) -> None:
    cursor = driver.Cursor(connection)
    cursor.row_factory = None
    if any(file for _, _, file in cursor.execute("PRAGMA database_list").fetchall()):
        return  # A file would still have the rows for the next input.
    limit("An in-memory SQLite database was also tried with made-up rows.")
    was_idle = not connection.in_transaction
    tables = cursor.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    if not tables:
        cursor.execute(_TABLE).execute(_ROWS)
    for (name,) in tables:
        table = '"' + name.replace('"', '""') + '"'
        rows = cursor.execute(f"SELECT * FROM {table} LIMIT 1")
        if not rows.fetchall() and not name.startswith("sqlite_"):
            ones = ", ".join("1" * len(rows.description))
            cursor.execute(f"INSERT OR IGNORE INTO {table} VALUES ({ones})")
    if was_idle:
        connection.commit()


def sample_file(path: str) -> str:
    """Make `path` a database with the usual table."""
    connection = patch.library("sqlite3").connect(path)
    connection.executescript(f'DROP TABLE IF EXISTS "1"; {_TABLE}; {_ROWS}')
    connection.close()
    return path


def furnish(values: Iterable[Any], stays_open: bool) -> None:
    """A database with no table gets one, each empty table a row, and if asked a transaction."""
    driver = sys.modules["_sqlite3"]
    was_recording, run.recording = run.recording, False
    try:
        for connection in _connections(values, driver, _DEEPEST):
            try:
                _fill(connection, driver)
                if stays_open and not connection.in_transaction:
                    driver.Cursor(connection).execute("BEGIN")
            except (driver.Error, TypeError):
                continue  # It is closed, refuses the row, or gives its names as bytes.
    finally:
        run.recording = was_recording
