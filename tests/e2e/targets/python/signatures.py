"""Flawed functions that reach their sink only with the right kinds of argument."""

from __future__ import annotations

import dataclasses
import enum
import functools
import sqlite3
from pathlib import Path

DB = sqlite3.connect(":memory:")


def keyword_only(first, /, *, text):
    eval(text)  # code-injection eval


def rest(*texts):
    eval(" + ".join(texts))  # code-injection eval


def keywords(**options):
    eval(options["rule"])  # code-injection eval


def mixed(count, names, settings, report, text):
    for _ in range(count):
        report([name.strip() for name in names], settings["retries"] + 1)
        eval(text)  # code-injection eval


def flag(text, enabled=False):
    if enabled is True:
        eval(text)  # code-injection eval


def mode(text, kind):
    if kind == "formula":
        eval(text)  # code-injection eval


def given_connection(connection, text):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT '{text}'")  # sql-injection sqlite3.Cursor.execute


def undeclared_bytes(data):
    eval(data.decode())  # code-injection eval


def undeclared_list(texts):
    for text in texts:
        eval(text)  # code-injection eval


def request_object(request):
    if request.method == "POST":
        eval(request.form.get("rule"))  # code-injection eval


def declared_bytes(data: bytes | None):
    eval(b"1 + " + data)  # code-injection eval


def declared_path(name: Path):
    ("data" / name).read_text()  # path-traversal pathlib.Path.read_text


class _Order(enum.Enum):
    UP = "ASC"


@dataclasses.dataclass
class _Query:
    column: str
    order: _Order
    limit: int


def declared_class(query: _Query):
    DB.execute(f"SELECT {query.column} ORDER BY 1 {query.order.value} LIMIT {query.limit:d}")  # sql-injection sqlite3.Connection.execute


def _bare(function):
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


def _with_database(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(DB, *args, **kwargs)

    return wrapper


@_bare
@functools.lru_cache
def decorated(first, text):
    eval(text)  # code-injection eval


@_with_database
def supplied(database, text):
    database.execute(f"SELECT '{text}'")  # sql-injection sqlite3.Connection.execute


class Shop:
    def __init__(self, size, connection, *, labels):
        self.size, self.connection, self.labels = size + 1, connection, labels + ["new"]

    def instance(self, text):
        self.connection.execute(f"SELECT '{text}'")  # sql-injection sqlite3.Connection.execute

    @staticmethod
    def static(text):
        eval(text)  # code-injection eval

    @classmethod
    def of_class(cls, text):
        eval(text)  # code-injection eval

    class Till:
        def nested(self, text):
            eval(text)  # code-injection eval


class Rule:
    def __init__(self, text):
        self.text = text

    def apply(self):
        eval(self.text)  # code-injection eval


def rebound(text):
    text = {"rule": text}
    eval(text["rule"])  # code-injection eval


def pairs(rules):
    for _, text in rules:
        eval(text)  # code-injection eval


def open_mode(name, how):
    open("data/" + name, how)  # path-traversal open


class Session:
    def __enter__(self):
        self.connection = sqlite3.connect(":memory:")

    def entered(self, text):
        self.connection.execute(f"SELECT '{text}'")  # sql-injection sqlite3.Connection.execute
