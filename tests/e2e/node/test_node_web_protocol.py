"""The routes and reads that the Node worker reports. These applications have no sinks."""

import contextlib
import json

import pytest
from support import TOOLS, write_project
from test_node_records import worker


@contextlib.contextmanager
def site(folder, source, name="app"):
    write_project(folder, {"web.js": source})
    (folder / "node_modules").symlink_to(TOOLS / "node_modules")
    with worker(folder, name, folder / "web.js", app=True, timeout_ms=5000) as started:
        started.routes = {route["route"]: route for route in started.loaded.get("routes", [])}
        yield started


def request(line, body=None):
    text = "" if body is None else json.dumps(body)
    kind = "Content-Type: application/json\r\n" if text else ""
    return f"{line} HTTP/1.1\r\nHost: a.test\r\n{kind}Content-Length: {len(text)}\r\n\r\n{text}"


def serve(started, line, body=None):
    done = started.run(request(line, body).encode(), learn=True)
    return done, [arg["value"] for record in done["written"] for arg in record["args"]]


def reads(started, line, body=None):
    return sorted(" ".join(read).strip() for read in serve(started, line, body)[0]["reads"])


EXPRESS = r"""
    const express = require('%s');
    const wrap = (fn) => (req, res, next) => fn(req, res, next);
    const app = express().use(require('cookie-parser')());
    const show = (req, res) => res.json([req.query.mode === 'full', req.get('X-A'), req.cookies.b]);
    const api = express.Router().use(express.json());
    api.route('/items/:id').get(wrap(show)).put((req, res) => {
      const { owner, tags } = req.body;
      res.json(describe(owner, tags));
    });
    api.post('/all', (req, res) => res.json(Object.keys(req.body)));
    api.post('/text', ({ body: { name } }, res) =>
      res.json([`${name}`, name.length, URL.canParse(name), name.trim()]));
    const describe = (owner, tags) => [owner?.email, tags?.map?.((tag) => tag.label)];
    const inner = express().all(['/a', /^\/b\/(\d{3})$/], () => { throw new RangeError('no'); });
    app.use('/v1/:shop', api).use('/inner', inner);
    app.post('/form', express.urlencoded({ extended: true }), (req, res) => res.send(req.body.x));
    app.get('/silent', () => {});
    app.listen(80);
"""


@pytest.mark.parametrize("package", ["express", "express4"])
def test_express(package, tmp_path):
    with site(tmp_path, EXPRESS % package) as app:
        assert [route["path"] for route in app.routes.values()] == [
            *["/v1/{shop}/items/{id}"] * 2,
            "/v1/{shop}/all",
            "/v1/{shop}/text",
            *["/inner/a"] * 2,
            *["/inner/b/{0}"] * 2,
            "/form",
            "/silent",
        ]
        shown = app.routes["GET /v1/:shop/items/:id"]
        assert (shown["line"], shown["constants"]) == (4, ["full", "X-A"])
        assert app.routes[r"POST /inner/^\/b\/(\d{3})$/"]["inputs"] == [["path", "0", "111"]]

        assert reads(app, "GET /v1/1/items/1") == ["cookie b", "header x-a", "query mode"]
        item = "PUT /v1/1/items/1"
        assert reads(app, item) == ["json owner", "json tags"]
        assert "json owner.email" in reads(app, item, {"owner": {}})
        assert "json tags.0.label" in reads(app, item, {"tags": [{}]})
        assert reads(app, item, {"tags": {}}) == ["json owner", "json tags"]
        for probe in [{}, [{}]]:
            assert reads(app, "POST /v1/1/text", {"name": probe}) == ["json name"]
        assert reads(app, "POST /v1/1/all") == ["json"]
        assert reads(app, "POST /form") == ["form x"]

        done, (body, status, _) = serve(app, "GET /inner/b/111")
        assert (done["error"], status, "RangeError" in body) == ("RangeError: no", 500, False)
        assert serve(app, "GET /silent")[0]["error"] == "Error: the request was never answered"
        assert serve(app, "GET /a b")[1][1] == 400


FASTIFY = r"""
    module.exports = async (fastify) => {
      fastify.addSchema({ $id: 'who', type: 'object', required: ['mail'], properties: {
        mail: { type: 'string', format: 'email' } } });
      const properties = {
        who: { $ref: 'who#' },
        code: { type: 'string', pattern: '^(?:AB|C)-[a-f]{2,}\\d$' },
        sizes: { type: 'array', minItems: 2, items: { type: 'integer', exclusiveMinimum: 9 } },
      };
      fastify.register(async (scope) => {
        scope.post('/:id(^\\d{2})', { schema: { body: { type: 'object', properties } } },
          async (request) => `${request.query.q} ${request.headers['x-a']}`);
        scope.get('/files/*', async () => 'a file');
      }, { prefix: '/v2' });
    };
"""


def test_fastify(tmp_path):
    with site(tmp_path, FASTIFY, "default") as app:
        assert list(app.routes) == [r"POST /v2/:id(^\d{2})", "GET /v2/files/*"]
        assert app.routes[r"POST /v2/:id(^\d{2})"]["inputs"] == [
            ["path", "id", "11"],
            ["json", "who.mail", "a@example.test"],
            ["json", "code", "AB-aa1"],
            ["json", "sizes.0", 10],
            ["json", "sizes.1", 10],
        ]
        valid = {"who": {"mail": "a@example.test"}, "code": "AB-aa1", "sizes": [10, 10]}
        assert serve(app, "POST /v2/11?q=x", valid)[1][:2] == ["x undefined", 200]
        assert {"query q", "header x-a"} <= set(reads(app, "POST /v2/11", valid))


KOA = """
    const router = new (require('@koa/router').Router)({ prefix: '/k' });
    router.all('/:id', (ctx) => {
      ctx.body = [ctx.query.a, ctx.get('X-B'), ctx.cookies.get('c'), ctx.request.body?.d];
    });
    exports.create = () => new (require('koa'))()
      .use(require('@koa/bodyparser').bodyParser()).use(router.routes());
"""


def test_koa(tmp_path):
    with site(tmp_path, KOA, "create") as app:
        assert list(app.routes) == ["GET /k/:id", "POST /k/:id"]
        assert reads(app, "POST /k/1") == ["cookie c", "form d", "header x-b", "json d", "query a"]


PLAIN = """
    setTimeout(() => require('http').createServer(async (req, res) => {
      let text = '';
      if (req.url === '/save') for await (const chunk of req) text += chunk;
      res.setHeader('Content-Encoding', 'gzip');
      res.write(require('zlib').gzipSync(`${text ? JSON.parse(text).title : 'home'}`));
      res.end(void require('url').parse(req.url, true).query.page);
    }).listen(80), 300);
"""


def test_unknown_handler_that_listens_late(tmp_path):
    with site(tmp_path, PLAIN) as app:
        assert {route["path"] for route in app.routes.values()} == {"/", "/save", "/{0}"}
        assert "gaps" not in app.loaded
        assert serve(app, "GET /")[1][:2] == ["home", 200]
        assert reads(app, "GET /") == ["query page"]
        assert {"body", "json title"} <= set(reads(app, "POST /save"))


def test_failure_while_starting(tmp_path):
    source = "exports.app = (req, res) => res.end();\nPromise.reject(new Error('no settings'));"
    with site(tmp_path, source) as app:
        assert app.loaded["error"] == f"Error: no settings ({tmp_path}/web.js:2)"
