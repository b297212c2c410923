"""The web classes, from hand-placed probes alone."""

import pytest
from support import classes, run_targets, write_project

# By class: the probe's name, and the text that it is given.
SINKS = {
    "ssrf": ("url", "https://{}.api.test/"),
    "header-injection": ("http.request", "GET / HTTP/1.1\r\nX-User: {}\r\n\r\n"),
    "xss": ("html", "<input value='{}'>"),
    "open-redirect": ("location", "/{}"),
    "template-injection": ("template/erb", "Dear {},"),
    "xpath-injection": ("xpath", "//user[@name='{}']"),
    "ldap-injection": ("ldap", "(cn=*{}*)"),
}
SOURCE = """
    import re

    def flawed(text, sink, form):
        __nyx_probe(sink, form.format(text))

    def safe(text, sink, form):
        __nyx_probe(sink, form.format(re.sub("[^a-z0-9.]", "", text)))
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    targets = [
        {"name": f"{name} {how}", "entry": f"app.py:{how}", "args": {"sink": sink, "form": form}}
        for name, (sink, form) in SINKS.items()
        for how in ("flawed", "safe")
    ]
    return run_targets(write_project(tmp_path_factory.mktemp("web"), {"app.py": SOURCE}, targets))


@pytest.mark.parametrize("name", SINKS)
def test_a_probe_confirms_its_class_and_no_other(results, name):
    assert classes(results[f"{name} flawed"]) == [name]


@pytest.mark.parametrize("name", SINKS)
def test_a_filtered_input_reaches_the_probe_and_is_no_finding(results, name):
    safe = results[f"{name} safe"]
    assert safe["status"] == "not_confirmed"
    assert [sink["sink"] for sink in safe["sinks"]] == [SINKS[name][0]]
