import os
import shlex


def query(name):
    return "SELECT id FROM users WHERE name = '%s'" % name.replace("'", "''")


def flawed(name):
    return os.system("echo hello " + name)


def safe(name):
    return os.system("echo hello " + shlex.quote(name))
