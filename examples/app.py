"""A small admin tool. Two of its functions are flawed on purpose."""

import os
import shlex
import sqlite3


def ping(host):
    return os.system("ping -c1 -W1 " + host)


def ping_quoted(host):
    return os.system("ping -c1 -W1 -- " + shlex.quote(host))


def find_user(name):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE users (name TEXT, role TEXT)")
    return db.execute(f"SELECT role FROM users WHERE name = '{name}'").fetchall()
