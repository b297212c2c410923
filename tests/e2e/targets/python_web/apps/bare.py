"""Applications with no framework."""

from urllib.parse import parse_qs


def wsgi(environ, start_response):
    start_response("200 OK", [("Content-Type", "text/html")])
    return [parse_qs(environ["QUERY_STRING"]).get("name", [""])[0].encode()]


async def asgi(scope, receive, send):
    assert scope["type"] == "http"
    name = parse_qs(scope["query_string"].decode()).get("name", [""])[0]
    await send({"type": "http.response.start", "status": 200, "headers": []})
    await send({"type": "http.response.body", "body": name.encode()})


async def failing(scope, receive, send):
    await receive()
    await send({"type": "lifespan.startup.failed", "message": "no licence key"})
