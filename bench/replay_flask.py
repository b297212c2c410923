"""Check one finding through Flask's test client, with none of nyx-dyn's hooks or oracles.

Reads the finding from standard input, and exits with 0 if its marker gets to where no input
should. real_apps_python.py runs this inside bubblewrap, beside the application's wsgi.py.
"""

from __future__ import annotations

import base64
import json
import re
import runpy
import sqlite3
import sys
from collections.abc import Callable
from html.parser import HTMLParser
from typing import Any
from urllib.parse import quote, urlsplit

MARKER = re.compile(r"nyx[a-z]{6}")
VARIABLE = re.compile(r"<(?:[^>:]+:)?(\w+)>")
QUOTED = re.compile(r"'(?:[^']|'')*'|\"(?:[^\"]|\"\")*\"")
statements: list[str] = []


class Cursor(sqlite3.Cursor):
    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        statements.append(sql)
        return super().execute(sql, parameters)


class Connection(sqlite3.Connection):
    def cursor(self, factory: Any = Cursor) -> Any:
        return super().cursor(factory)


class Scripts(HTMLParser):
    """Collects the text of a page that a browser would run."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and (name.startswith("on") or value.startswith("javascript:")):
                self.found.append(value)

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "script":
            self.found.append(data)


def scripts(response: Any) -> list[str]:
    page = Scripts()
    page.feed(response.text if response.mimetype == "text/html" else "")
    return page.found


def redirects(response: Any) -> list[str]:
    location = (response.location or "").replace("\\", "/")
    return [urlsplit(location).netloc] if response.status_code // 100 == 3 else []


def bare_sql(_response: Any) -> list[str]:
    return [QUOTED.sub("", each) for each in statements]


# By class: the places of an exchange where an input must never get to.
EFFECTS: dict[str, Callable[[Any], list[str]]] = {
    "xss": scripts,
    "open-redirect": redirects,
    "sql-injection": bare_sql,
}


def send(app: Any, finding: dict[str, Any], seeds: dict[str, list[str]], value: str) -> Any:
    method, rule = finding["route"].split(" ", 1)
    place, name = finding["parameter_in"], finding["parameter"]
    values = {key: each[0] for key, each in seeds.items()}
    values.update({name: value} if place == "path" else {})
    path = VARIABLE.sub(lambda found: quote(values.get(found[1], "1"), safe=""), rule)
    keyword = {"query": "query_string", "form": "data", "json": "json", "header": "headers"}
    options = {keyword[place]: {name: value}} if place in keyword else {}
    statements.clear()
    return app.test_client().open(path, method=method, **options)


def marker_of(value: str) -> str:
    """An input may be in base64 as a whole."""
    found = MARKER.search(value) or MARKER.search(str(base64.urlsafe_b64decode(value + "==")))
    return found[0] if found else sys.exit("The input holds no marker.")


def main() -> int:
    task = json.load(sys.stdin)
    finding, seeds = task["finding"], task["seeds"]
    effect = EFFECTS.get(finding["class"]) or sys.exit(f"No check for {finding['class']}.")
    module: Any = sqlite3
    connect = module.connect
    module.connect = lambda *args, **kwargs: connect(*args, **{**kwargs, "factory": Connection})
    app = runpy.run_path("wsgi.py")["app"]
    app.logger.disabled = True

    places = effect(send(app, finding, seeds, finding["input"]))
    return 0 if any(marker_of(finding["input"]) in each for each in places) else 1


if __name__ == "__main__":
    sys.exit(main())
