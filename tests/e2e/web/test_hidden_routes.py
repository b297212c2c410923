"""Routes that no table lists are tried, or leave a gap. The code is harmless."""

import subprocess

from support import TOOLS, write_project
from test_shim_web import SERVLETS, gaps, get, serving

HOOKS = """
    exports.serve = ({ path, on }) => (req, res, next) =>
      req.url === path ? res.end(on()) : next();
    exports.guard = ({ path, on }) => (req, res, next) =>
      req.url === path && !on() ? res.sendStatus(401) : next();
    exports.all = () => (req, ...rest) => rest[0].end();
"""
EXPRESS = """
    const { all, guard, serve } = require('hooks');
    const app = (module.exports = require('%s')());
    app.use(guard({ path: '/admin', on: () => false }));
    app.use(guard({ path: '/open', on: () => true }));
    app.use(serve({ path: '/events', on: () => 'ok' }));
    app.get('/page', (req, res) => res.send('page'));
    app.use(all());
"""
FILTERS = """
    <web-app>
      <filter><filter-name>a</filter-name><filter-class>frame.Front</filter-class></filter>
      <filter><filter-name>b</filter-name><filter-class>zip.Front</filter-class></filter>
    </web-app>
"""
FRONT = """
    package %s;
    public class Front extends jakarta.servlet.http.HttpFilter { public interface Action { } }
"""


def test_a_package_s_middleware_is_a_gap_only_where_it_serves(tmp_path):
    files = {
        "app.js": EXPRESS % (TOOLS / "node_modules/express"),
        "node_modules/hooks/index.js": HOOKS,
    }
    with serving("node", tmp_path, "app.js", files) as worker:
        assert gaps(worker.loaded) == [("route", "/*")]
        assert "POST /events" in [route["route"] for route in worker.loaded["routes"]]
        assert gaps(get(worker, "/admin")) + gaps(get(worker, "/open")) == []
        assert gaps(get(worker, "/events")) == [("route", "/events")]


def test_the_paths_that_a_php_router_spells_out_are_routes(tmp_path):
    code = """<?php
        switch ($_SERVER['REQUEST_URI']) { case '/tools/ping': echo 1; break; default: echo 2; }
        $folder = __DIR__ . '/pages';
    """
    with serving("php", tmp_path, ".", {"index.php": code}) as worker:
        routes = [route["route"] for route in worker.loaded["routes"]]
        assert routes == ["GET /index.php", "GET /*", "GET /tools/ping"]


def test_a_framework_that_runs_as_a_filter_is_a_gap(tmp_path):
    project = tmp_path / "project"
    (project / "WEB-INF/lib").mkdir(parents=True)
    write_project(tmp_path, {f"{name}/Front.java": FRONT % name for name in ("frame", "zip")})
    api = "/usr/share/java/tomcat10-servlet-api.jar"
    subprocess.run(
        ["javac", "-cp", api, "frame/Front.java", "zip/Front.java"], cwd=tmp_path, check=True
    )
    for name in ("frame", "zip"):
        (tmp_path / name / "Front.java").unlink()  # javac may prefer a source in the jar
        subprocess.run(
            ["jar", "cf", project / f"WEB-INF/lib/{name}.jar", name], cwd=tmp_path, check=True
        )
    action = "class Ping implements frame.Front.Action { }"
    files = {"Page.java": SERVLETS, "Ping.java": action, "WEB-INF/web.xml": FILTERS}
    with serving("java", project, ".", files) as worker:
        assert gaps(worker.loaded) == [("route", "frame.Front")]
