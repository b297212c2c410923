"""Java's servlets, and the sinks of the web classes that the conformance suite leaves out."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import JAVAC, classes, run_targets, write_project

SAMPLES = Path(__file__).parent.parent / "targets" / "java_web"
LIBRARIES = "snakeyaml velocity commons-collections3 commons-lang gson"
JACKSON = "jackson-databind jackson-core jackson-annotations"
JARS = [f"/usr/share/java/{name}.jar" for name in f"{LIBRARIES} {JACKSON}".split()]
SERVLET_API = "/usr/share/java/tomcat9-servlet-api.jar"

# By function: the class that is tried, and whether it is found.
SINKS = {
    "client": ("ssrf", True),
    "socket": ("ssrf", True),
    "encoded": ("deserialization", True),
    "allowList": ("deserialization", False),
    "denyList": ("deserialization", True),
    "beans": ("deserialization", True),
    "yaml": ("deserialization", True),
    "safeYaml": ("deserialization", False),
    "typedJson": ("deserialization", True),
    "stax": ("xxe", True),
    "transformer": ("xxe", True),
    "resolved": ("xxe", False),
    "streamed": ("xss", True),
    "directory": ("ldap-injection", True),
    "velocity": ("template-injection", True),
}
INPUTS = {
    "GET /cookie": "cookie theme",
    "GET /help": "query topic",
    "GET /items/*": "path path",
    "GET /names": "query (name)",
    "GET /query": "query sort",
    "POST /cleaned": "form text",
    "POST /echo": "form text",
    "POST /order": "json parent.note",
    "POST /restore": "body (body)",
    "POST /upload": "file picture",
    "PUT /header": "header X-Job",
}
FOUND = {
    "POST /cleaned": None,
    "GET /api/jobs/start": "command-injection",
    "GET /guarded": None,
    "GET /help": "path-traversal",
    "GET /later": "xss",
    "GET /notes": "path-traversal",
    "POST /forward": "xss",
    "POST /upload": "path-traversal",
}
FAILS = """
    import jakarta.servlet.*;

    @jakarta.servlet.annotation.WebListener
    public class Fails implements ServletContextListener {
        public void contextInitialized(ServletContextEvent event) {
            throw new IllegalStateException("no settings");
        }
    }
"""


def app(name, where, **keys):
    return {"name": name, "app": where, "language": "java", "timeout_ms": 10000, **keys}


def routes(target):
    return {route["route"]: route for route in target["routes"]}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """One run under landlock, where no socket could stand in for the connection in memory."""
    project = tmp_path_factory.mktemp("java_web")
    shutil.copytree(SAMPLES, project, dirs_exist_ok=True)
    path = ":".join([*JARS, SERVLET_API])
    javac = [*JAVAC, "-cp", path, "-d", "classes"]
    subprocess.run([*javac, "hooks/Sinks.java", "old/Old.java"], cwd=project, check=True)
    with zipfile.ZipFile(project / "old.war", "w") as war:
        war.write(project / "old" / "hello.jsp", "hello.jsp")
        war.write(project / "classes" / "Old.class", "WEB-INF/classes/Old.class")
    none = ["sql-injection"]
    targets = [
        app("found", "shop", cwd="shop", classpath=JARS, include=list(FOUND)),
        app("inputs", "shop", cwd="shop", classpath=JARS, classes=none),
        app("war", "old.war", exclude=["POST /hello.jsp"], classes=["path-traversal"]),
        app("file", "old/Old.java:Bare", classes=["open-redirect"]),
        app("class", "Old", classpath=["classes"], classes=none),
        app("fails", "fails/Fails.java"),
    ] + [
        {"name": name, "entry": f"Sinks:{name}", "classpath": f"classes:{path}", "classes": [kind]}
        | {"timeout_ms": 10000}
        | ({"params": ["name"]} if name == "streamed" else {})
        for name, (kind, _) in SINKS.items()
    ]
    write_project(project, {"fails/Fails.java": FAILS}, targets)
    return run_targets(project, "--sandbox", "landlock", timeout=600)


@pytest.mark.parametrize("name", SINKS)
def test_sink(results, name):
    kind, found = SINKS[name]
    assert classes(results[name]) == ([kind] if found else [])
    assert results[name]["sinks"]


def test_findings_pass_through_filters_listeners_and_forwards(results):
    found = {each["route"]: each["class"] for each in results["found"]["findings"]}
    assert found == {route: kind for route, kind in FOUND.items() if kind}
    assert set(routes(results["found"])) == set(FOUND)


def test_inputs_are_learnt(results):
    learnt = routes(results["inputs"])
    for route, wanted in INPUTS.items():
        assert wanted in learnt[route]["inputs"], route


def test_a_broken_source_costs_only_its_own_routes(results):
    assert not any("broken" in route for route in routes(results["inputs"]))


def test_a_war_has_servlets_and_pages(results):
    assert {"GET /old", "POST *.do", "GET /hello.jsp"} <= set(routes(results["war"]))
    [finding] = results["war"]["findings"]
    assert (finding["file"], finding["line"]) == ("old.war/hello.jsp", 2)


def test_a_servlet_without_a_mapping_goes_by_its_name(results):
    assert list(routes(results["file"])) == ["GET /Bare/*"]
    assert classes(results["file"]) == ["open-redirect"]


def test_a_class_on_the_classpath(results):
    listed = routes(results["class"])
    assert set(listed) == {"GET /old", "POST /old", "GET *.do", "POST *.do"}
    assert all(route["exercised"] for route in listed.values())


def test_a_failed_start_gives_the_applications_error(results):
    assert results["fails"]["reason"] == "load_failed"
    assert "IllegalStateException: no settings (Fails.java:6)" in results["fails"]["detail"]
