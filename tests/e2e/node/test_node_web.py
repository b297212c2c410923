"""Node's web frameworks, template engines and HTTP clients, through the program."""

import shutil

import pytest
from support import ROOT, TOOLS, classes, run_targets, write_project

TEMPLATE = "template-injection"
# Pug is loaded by the first call, which takes seconds on a busy machine.
PATIENT = {"timeout_ms": 30000}
SHOP = {"app": "shop.js:app", "classes": ["path-traversal", "command-injection", "xss"]}
EXPRESS = {
    "GET /download": ("note", "path-traversal"),
    "POST /upload": ("note", "path-traversal"),
    "POST /api/orders/:id/label": ("customer.address.city", "command-injection"),
    "GET /admin/hello": ("x-name", "xss"),
}

# Each target's settings, and the parameter and class of the finding on each flawed route.
APPS = {
    "express": ({**SHOP, "env": {"EXPRESS": "express"}}, EXPRESS),
    "express4": (
        {**SHOP, "env": {"EXPRESS": "express4"}, "include": ["GET /notes/:name", "GET /download"]},
        {"GET /download": EXPRESS["GET /download"]},
    ),
    "fastify": (
        {"app": "fast.mjs:build", "classes": [TEMPLATE, "code-injection"]},
        {"POST /v1/cards": ("card.text", TEMPLATE), "GET /v1/sign": ("text", TEMPLATE)},
    ),
    "koa": (
        {"app": "koa.js:server", "classes": ["open-redirect", "ssrf"]},
        {
            "GET /shop/account/back": ("from", "open-redirect"),
            "POST /shop/account/hooks": ("url", "ssrf"),
        },
    ),
    "plain": (
        {"app": "plain.js:default", "classes": ["xss"], "include": ["GET /"]},
        {"GET /": ("q", "xss")},
    ),
}

# Each function's class, which is tried along with code injection.
FUNCTIONS = {
    **dict.fromkeys(["pug", "handlebars", "nunjucks", "lodash", "underscore"], TEMPLATE),
    **dict.fromkeys(["https", "connect", "safePath"], "ssrf"),
    "safeDelimiters": TEMPLATE,
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    source = ROOT / "tests" / "e2e" / "targets" / "node_web"
    project = shutil.copytree(source, tmp_path_factory.mktemp("web") / "project")
    (project / "node_modules").symlink_to(TOOLS / "node_modules")
    targets = [{"name": name, **settings} for name, (settings, _) in APPS.items()]
    targets += [
        {
            "name": name,
            "entry": f"libraries.js:{name}",
            "classes": [kind, "code-injection"],
            **PATIENT,
        }
        for name, kind in FUNCTIONS.items()
    ]
    mounted = [{**target, "mounts": [str(TOOLS / "node_modules")]} for target in targets]
    # This sandbox refuses to bind a port, which two of the applications ask for.
    results = run_targets(write_project(project, {}, mounted), "--sandbox", "landlock")
    return project, results


def check_lines(project, target):
    for finding in target["findings"]:
        lines = (project / finding["file"]).read_text().splitlines()
        assert lines[finding["line"] - 1].endswith("// sink"), finding


@pytest.mark.parametrize("name", APPS)
def test_application(report, name):
    project, results = report
    found = [(f["route"], (f["parameter"], f["class"])) for f in results[name]["findings"]]
    assert sorted(found) == sorted(APPS[name][1].items())
    check_lines(project, results[name])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(report, name):
    project, results = report
    safe = name.startswith("safe")
    assert results[name]["status"] == ("not_confirmed" if safe else "confirmed")
    assert classes(results[name]) == ([] if safe else [FUNCTIONS[name]])
    check_lines(project, results[name])
