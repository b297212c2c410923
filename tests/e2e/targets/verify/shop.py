"""Each line that a scanner would flag ends in its rule and the name that the tests know it by."""

import os
import shlex
import sqlite3
import subprocess  # alert: 78 import


def greet(name):
    os.system("echo hello " + shlex.quote(name))  # alert: 78 quoted
    os.system("echo again " + name)  # alert: 78 joined
    assert name  # alert: 703 assertion


def long_call(name):
    subprocess.call(
        "echo long " + name,
        shell=True,  # alert: 78 argument
    )


def pick(kind):
    os.system("echo " + ("long" if len(kind) > 3 else "short"))  # alert: 78 constant


def locked(name):
    if os.environ.get("UNLOCKED"):
        os.system("echo locked " + name)  # alert: 78 unreached


def compute(formula):
    return eval("1 + " + formula)  # alert: 78 eval


def _store():
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE items (name, price)")
    return db


def _ask(statement):
    return _store().execute(statement).fetchall()


def find(name):
    query = "SELECT price FROM items WHERE name = '%s'" % name  # alert: 89 built
    return _store().execute(query)


def cheap(order):
    query = "SELECT name FROM items WHERE price < %d" % len(order)  # alert: 89 bystander
    query += " ORDER BY " + order  # alert: 89 appended
    return _store().execute(query)


def bound(name):
    query = f"SELECT {'name'} FROM items WHERE upper(name) = ?"  # alert: 89 bound
    return _store().execute(query, [name])


def count(name):
    return _ask(f"SELECT count(*) FROM items WHERE name = '{name}'")  # alert: 89 wrapped


def _shout(word):
    os.system("echo shout " + word)  # alert: 78 guarded


def shout(word):
    if word.isalnum():
        _shout(word)


def _whisper(word):
    os.system("echo whisper " + word)  # alert: 78 exposed


def whisper(word):
    _whisper(word.strip())


def _plan(name, newest):
    if newest:
        return f"SELECT 1 FROM items WHERE name = {len(name)}"  # alert: 89 planned
    if os.environ.get("UNLOCKED"):
        return f"SELECT 1 FROM items WHERE name = {name!r}"  # alert: 89 lookalike
    return f"SELECT 1 FROM items WHERE name = '{name}'"  # alert: 89 returned


def browse(name):
    for newest in (True, False):
        _ask(_plan(name, newest))


def rename(column, value):
    change = column + " = ?"
    query = "UPDATE items SET\n{}".format("price = 0, " + change)  # alert: 89 assembled
    _store().execute(query, [value])


def purge(name, where):
    _store().execute("SELECT count(*) FROM items WHERE " + where)
    if where != "1":
        raise ValueError(where)
    _store().execute(f"DELETE FROM items WHERE name = ? AND {where}", [name])  # alert: 89 shielded


class Shelf:
    def __init__(self, column):
        self.column = column

    @property
    def size(self):
        return _store().execute(f"SELECT count({self.column}) FROM items")  # alert: 89 property

    def find(self, name):
        return _store().execute(f"SELECT {self.column} FROM items LIMIT ?", [name])  # alert: 89 kept


def plugin(name):
    exec(os.environ.get("PLUGIN", ""))  # alert: 78 empty


def script(path):
    with open(path) as file:
        exec("pass\n" + file.read())  # alert: 78 read


def launch(tool):
    if tool.isalnum():
        os.system(tool)  # alert: 78 launched
