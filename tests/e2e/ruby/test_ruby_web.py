"""Rack and Sinatra applications, and Ruby's sinks of the web classes."""

from pathlib import Path

import pytest
from routes import findings_by_route
from support import classes, run_targets

SQL = "sql-injection"
# By target and route: the class and parameter of each finding.
ROUTES = {
    "classic": {
        "GET /page": [("xss", "title")],
        "GET /hello/:name": [("template-injection", "name"), ("xss", "name")],
        "GET /leave": [("open-redirect", "to")],
        "GET /fails": [],
    },
    "rackup": {
        r"GET /shop/items/(\d+)/([^/]+)": [(SQL, "capture2")],
        "GET /shop/files/*": [(SQL, "splat")],
        "GET /shop/search": [(SQL, "term")],
        "GET /shop/theme": [(SQL, "theme")],
        "GET /shop/bound": [],
        "PUT /shop/orders": [(SQL, "owner.email")],
        "POST /shop/users": [(SQL, "user[name]")],
        "POST /shop/photos": [(SQL, "photo")],
        "POST /bare/": [(SQL, "name")],
        "GET /bare/*": [(SQL, "name")],
    },
    "modular": {"GET /agent": [(SQL, "User-Agent")]},
}
FUNCTIONS = {
    "unsafe_yaml": ["deserialization"],
    "parsed_yaml": ["deserialization"],
    "fetch": ["ssrf"],
    "connect": ["ssrf"],
    "rexml": ["xpath-injection"],
    "wildcard": ["ldap-injection"],
    "exact": [],
}


@pytest.fixture(scope="module")
def results():
    return run_targets(Path(__file__).parent.parent / "targets" / "ruby_web", timeout=600)


@pytest.mark.parametrize("name", ROUTES)
def test_routes_and_their_findings(results, name):
    assert findings_by_route(results[name]) == ROUTES[name]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_sinks(results, name):
    assert results[name]["sinks"]
    assert classes(results[name]) == FUNCTIONS[name]


def test_a_handler_that_raises_is_not_exercised(results):
    [failing] = [each for each in results["classic"]["routes"] if not each["exercised"]]
    assert "500: RuntimeError: out of order" in failing["detail"]


def test_a_wrong_name_fails_to_load(results):
    assert results["missing"]["reason"] == "load_failed"
    assert "no Rack application named Store" in results["missing"]["detail"]
