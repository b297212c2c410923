import os


def greet(times, name):
    assert times == 2 and open("stamp").read() == "built\n"
    os.system(f"echo {os.environ['GREETING']} {name}")


def query(name):
    return f"SELECT 1 WHERE name = '{name}'"
