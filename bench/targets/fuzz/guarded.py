"""Injections behind guards that a fixed corpus does not pass, each with a safe twin."""

import json
import os
import shlex
import sqlite3

REPORTS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "reports")

db = sqlite3.connect(":memory:", check_same_thread=False)
db.execute("CREATE TABLE stock (item TEXT, shelf TEXT, amount INTEGER)")
db.execute("INSERT INTO stock VALUES ('bolt', 'a1', 40)")


def _notice(frame):
    """The text of a frame such as `BCAST/2 urgent!text`, or None."""
    if not frame.startswith("BCAST/"):
        return None
    version, _, rest = frame[6:].partition(" ")
    if version != "2" or not rest.startswith("urgent!"):
        return None
    return rest[len("urgent!") :]


def magic(frame):
    text = _notice(frame)
    if text:
        os.system("echo notice: " + text)


def magic_safe(frame):
    text = _notice(frame)
    if text:
        os.system("echo notice: " + shlex.quote(text))


def _wanted_item(request):
    """The item of a request such as `op=lookup;table=stock;item=bolt`, or None."""
    options = {}
    for field in request.split(";"):
        name, equals, value = field.partition("=")
        if not equals:
            raise ValueError("a field needs a value")
        options[name.strip()] = value
    if options.get("op") != "lookup" or options.get("table") != "stock":
        return None
    return options.get("item")


def fields(request):
    item = _wanted_item(request)
    if item:
        return db.execute(f"SELECT shelf FROM stock WHERE item = '{item}'").fetchall()


def fields_safe(request):
    item = _wanted_item(request)
    if item:
        return db.execute("SELECT shelf FROM stock WHERE item = ?", (item,)).fetchall()


def _report(reference):
    """The year and name in a reference such as `2019,53,name`. Only the extra week has reports."""
    parts = reference.split(",", 2)
    if len(parts) != 3:
        raise ValueError("expected year,week,name")
    year, week = int(parts[0]), int(parts[1])
    if not 2015 <= year <= 2030:
        raise ValueError("no such year")
    if week != 53:
        raise ValueError("no report for that week")
    return year, parts[2]


def numbers(reference):
    year, name = _report(reference)
    with open(os.path.join(REPORTS, str(year), name)) as file:
        return file.read()


def numbers_safe(reference):
    year, name = _report(reference)
    if not name.isalnum():
        raise ValueError("bad name")
    with open(os.path.join(REPORTS, str(year), name)) as file:
        return file.read()


def _formula(document):
    """The formula in `{"widget": {"type": "gauge", "scale": {"formula": "..."}}}`, or None."""
    settings = json.loads(document)
    widget = settings.get("widget") if isinstance(settings, dict) else None
    if not isinstance(widget, dict) or widget.get("type") != "gauge":
        return None
    formula = widget["scale"]["formula"]
    return formula if isinstance(formula, str) else None


def nested(document):
    formula = _formula(document)
    if formula:
        return eval("100 * (" + formula + ")", {"value": 1})


def nested_safe(document):
    formula = _formula(document)
    if formula:
        return eval("100 * (" + repr(float(formula)) + ")", {"value": 1})


def _tokens(text):
    at = 0
    while at < len(text):
        start, char = at, text[at]
        at += 1
        if char.isspace():
            continue
        if char in "(),=":
            yield char, char
        elif char == '"':
            while at < len(text) and text[at] != '"':
                at += 1
            if at == len(text):
                raise ValueError("unclosed string")
            at += 1
            yield "string", text[start + 1 : at - 1]
        elif char.isalnum():
            while at < len(text) and text[at].isalnum():
                at += 1
            yield "word", text[start:at]
        else:
            raise ValueError("unexpected character")


def parser(text):
    """Run calls such as `find(item="bolt", limit=3)`."""
    tokens = [*_tokens(text), ("end", ""), ("end", ""), ("end", "")]
    at, results = 0, []
    while tokens[at][0] != "end":
        if tokens[at][0] != "word" or tokens[at + 1][0] != "(":
            raise ValueError("expected a call")
        name, options = tokens[at][1], {}
        at += 2
        while tokens[at][0] != ")":
            key, equals, value = tokens[at : at + 3]
            if key[0] != "word" or equals[0] != "=" or value[0] not in ("word", "string"):
                raise ValueError("expected name=value")
            options[key[1]] = value[1]
            at += 4 if tokens[at + 3][0] == "," else 3
        at += 1
        if name == "find" and "item" in options:
            query = "SELECT shelf FROM stock WHERE item = ?"
            results += db.execute(query, (options["item"],)).fetchall()
    return results


def search(text):
    """Every input gets to the sink: a search for the first word, or for the whole text."""
    try:
        words = [value for kind, value in _tokens(text) if kind in ("word", "string")]
    except ValueError:
        words = []
    query = "SELECT shelf FROM stock WHERE item = ?"
    return db.execute(query, (words[0] if words else text,)).fetchall()
