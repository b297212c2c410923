"""Whether a request got to its handler, and what is reported of handlers that have no route."""

import contextlib

import pytest
from python_worker import loaded
from support import TOOLS, write_project
from test_node_records import worker
from test_node_web_protocol import request

# Each application has these routes. A guard lets a request in if its query is "key".
ENTERED = {"/open": True, "/decorated": False, "/decorated?key": True, "/behind": False}
ENTERED |= {"/behind?key": True, "/refuses": True, "/missing": False}

PYTHON = {
    "flask": """
        from flask import Flask, request
        app = Flask(__name__)
        def guarded(view):
            def wrapper(*args, **kwargs):
                return view(*args, **kwargs) if request.query_string else "who?"
            wrapper.__name__ = view.__name__
            return wrapper
        @app.before_request
        def guard():
            return "who?" if request.path == "/behind" and not request.query_string else None
        app.get("/open", endpoint="open")(lambda: "in")
        app.get("/behind", endpoint="behind")(lambda: "in")
        app.get("/refuses", endpoint="refuses")(lambda: ("no", 403))
        @app.get("/decorated")
        @guarded
        def decorated(page=1, *, size=2):
            return f"{page + size}"
        app.get("/live", websocket=True, endpoint="live")(lambda: "")
    """,
    "django": """
        from django.conf import settings
        settings.configure(ROOT_URLCONF=__name__, SECRET_KEY="1", MIDDLEWARE=[__name__ + ".guard"],
            INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"])
        def guard(proceed):
            return lambda r: HttpResponse() if r.get_full_path() == "/behind" else proceed(r)
        from django.core.wsgi import get_wsgi_application
        app = get_wsgi_application()
        from django.contrib.auth.mixins import UserPassesTestMixin
        from django.contrib.auth.views import LoginView, LogoutView
        from django.http import HttpResponse
        from django.urls import path, re_path
        from django.views.generic import RedirectView
        class Decorated(UserPassesTestMixin, RedirectView):
            url, test_func = "/open", lambda self: self.request.GET
            handle_no_permission = lambda self: HttpResponse()
        urlpatterns = [
            re_path("^(?=live)", print), path("login", LoginView.as_view()),
            path("logout", LogoutView.as_view()), path("decorated", Decorated.as_view()),
            path("open", lambda r: HttpResponse()), path("behind", lambda r: HttpResponse()),
            path("refuses", lambda r: HttpResponse(status=403)),
        ]
    """,
    "fastapi": """
        from fastapi import Depends, FastAPI, HTTPException, Request, Response
        from starlette.responses import PlainTextResponse
        app = FastAPI()
        def guard(request: Request):
            if not request.url.query:
                raise HTTPException(200)
        @app.middleware("http")
        async def outer(request, proceed):
            refused = request.url.path == "/behind" and not request.url.query
            return Response() if refused else await proceed(request)
        app.get("/open")(lambda: 1)
        app.get("/behind")(lambda: 1)
        app.get("/refuses")(lambda: Response(status_code=403))
        @app.get("/decorated", dependencies=[Depends(guard)])
        async def decorated(page: int = 1):
            return page
        app.websocket("/live")(lambda: None)
        app.mount("/other", PlainTextResponse("an application with no table"))
    """,
}
GUARDED = "const guarded = (fn) => (req, res) => (req.url.includes('?') ? fn(req, res) : %s);\n"
NODE = {
    "express": GUARDED % "res.end()"
    + """
        const express = require('express');
        const deny = (req, res) => res.sendStatus(403);
        const app = express().use('/open', express.json()).use('/files', express.static('.'));
        app.get('/open', (req, res) => (req.query.a ? deny(req, res) : res.end()));
        app.get('/decorated', guarded((req, res) => res.end()));
        app.get('/behind', (req, res, next) => ('key' in req.query ? next() : res.end()), deny);
        app.get('/refuses', deny).use('/other', express.json(), require('service')());
        app.listen(80).on('upgrade', () => {});
    """,
    "fastify": GUARDED % "res.send()"
    + """
        const app = require('fastify')();
        const preHandler = async (req, res) => ('key' in req.query ? undefined : res.send());
        app.get('/open', async () => '').get('/behind', { preHandler }, async () => '');
        app.get('/decorated', guarded(async () => ''));
        app.get('/refuses', (req, res) => res.code(403).send());
    """,
    "koa": GUARDED % "0"
    + """
        const router = new (require('@koa/router').Router)();
        router.get('/open', () => {}).get('/decorated', guarded(() => {}));
        router.get('/behind', (ctx, next) => ctx.querystring && next(), () => {});
        router.get('/refuses', (ctx) => ctx.throw(403));
        const app = new (require('koa'))().use(router.routes()).use(router.allowedMethods());
    """,
}
GAPS = {
    "flask": ["/live"],
    "django": ["/(?=live)"],
    "fastapi": ["/live", "/other/*"],
    "express": ["(WebSocket)", "/other"],
}
SERVICE = {"node_modules/service/index.js": "module.exports = () => (req, res, next) => res.end();"}


@contextlib.contextmanager
def site(folder, source, language):
    if language == "python":
        write_project(folder, {"web.py": source})
        with loaded(folder, "web.py", "app", app=True) as started:
            yield started
        return
    (folder / "node_modules").symlink_to(TOOLS / "node_modules")
    write_project(folder / "app", {"web.js": source, **SERVICE})
    with worker(folder, "app", folder / "app" / "web.js", app=True) as started:
        yield started


def get(started, target):
    return started.run(request(f"GET {target}").replace("a.test", "localhost").encode())


@pytest.mark.parametrize("name", [*PYTHON, *NODE])
def test_entered_and_gaps(name, tmp_path):
    language = "python" if name in PYTHON else "node"
    with site(tmp_path, {**PYTHON, **NODE}[name], language) as app:
        gaps = app.loaded.get("gaps", [])
        assert [each["route"] for each in gaps] == GAPS.get(name, []), gaps
        answers = {target: get(app, target) for target in ENTERED}
        assert {target: done.get("entered") for target, done in answers.items()} == ENTERED
        for done in answers.values():
            assert "error" not in done
            assert "eval" not in [each["sink_callee"] for each in done["written"]]


IDLE = {
    "python": """
        import os
        from flask import Flask, abort, redirect, render_template, request, session, url_for
        app = Flask(__name__)
        def leave():
            session.clear()
            return redirect(url_for("leave"))
        def admin():
            if not session.get("admin"):
                abort(403)
            return "Welcome"
        def back(): return redirect(request.args["to"])
        def page(): return render_template("page.html")
        def name(): return session.get("name")
        def helped(): return run()
        def run(): os.system(request.args["line"])
        for view in leave, admin, back, page, name, helped:
            app.get("/" + view.__name__)(view)
    """,
    "node": """
        const app = require('express')();
        app.get('/leave', (req, res, next) =>
          req.logout((error) => { if (error) return next(error); res.redirect('/'); }));
        app.get('/admin', (req, res) => (req.user ? res.json({ ok: 1 }) : res.status(403).end()));
        app.get('/back', (req, res) => res.redirect(req.query.to));
        app.get('/page', (req, res) => res.render('page'));
        app.get('/name', (req, res) => res.json({ name: req.session.name }));
        app.get('/helped', (req, res) => { if (run(req)) res.end(); });
    """,
}


@pytest.mark.parametrize("language", IDLE)
def test_only_a_route_that_uses_no_input_is_optional(language, tmp_path):
    with site(tmp_path, IDLE[language], language) as app:
        optional = [each["path"] for each in app.loaded["routes"] if each.get("optional")]
        assert optional == ["/leave", "/admin"]


def test_the_paths_of_a_router_made_by_hand(tmp_path):
    source = r"""
        const pages = { '/about': () => 'about', 'PUT /note': (req) => req.url === '/deep' };
        const route = (req) => /^\/user\/(\d+)$/.test(req.url) || pages[req.url]?.(req);
        require('http').createServer((req, res) => res.end(`${route(req)}`)).listen(80);
    """
    with site(tmp_path, source, "node") as app:
        paths = {each["path"] for each in app.loaded["routes"] if each["route"].startswith("PUT")}
        assert paths == {"/", "/about", "/note", "/deep", "/user/{0}", "/{0}"}


CATCH_ALL = {
    "wsgi": """
        def app(environ, start):
            start("200 OK", [])
            return [environ["PATH_INFO"].encode()]
    """,
    "http": "require('http').createServer((req, res) => res.end(req.url)).listen(80);",
    "express middleware": """
        const app = require('express')().get('/', (req, res) => res.end());
        app.use((req, res, next) => (req.method === 'GET' ? res.end(req.url) : next()));
    """,
    "express pattern": "const app = require('express')().get(/.*/, (q, res) => res.end(q.url));",
    "koa": "const app = new (require('koa'))().use((ctx) => { ctx.body = ctx.path; });",
    "fastify": "const app = require('fastify')().setNotFoundHandler((q, res) => res.send(q.url));",
}


@pytest.mark.parametrize("name", CATCH_ALL)
def test_a_catch_all_gets_the_raw_path_as_an_input(name, tmp_path):
    with site(tmp_path, CATCH_ALL[name], "python" if name == "wsgi" else "node") as app:
        assert not app.loaded.get("gaps")
        assert {"/{0}", "/{path}"} & {each["path"] for each in app.loaded["routes"]}
        done = get(app, "/a/../b")
        assert (done["written"][0]["args"][0]["value"], done["entered"]) in [
            ("/a/../b", True),
            (list(b"/a/../b"), True),
        ]
