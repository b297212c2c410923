"""Records of HTTP responses: served, returned by a function, or written through http.server."""

from __future__ import annotations

from . import calls, files, patch, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import FrameType
    from typing import Any

    Parts = tuple[Any, int, Iterable[tuple[Any, Any]]]

_FIELDS = ',"kind":"response"'
MOST_READ, _MOST_CHUNKS = 4 << 20, 1000
_NOT_IN_NAMES = frozenset('()<>@,;:\\"/[]?={} \t\r\n\0')
_NOT_IN_VALUES = frozenset("\r\n\0")


def _text(value: object, encoding: str) -> str:
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value).decode(encoding, "replace")
    return str(value)


def gather(chunks: Iterable[Any]) -> bytes:
    """The start of a body that may never end."""
    body = bytearray()
    for _, chunk in zip(range(_MOST_CHUNKS), chunks):
        body += chunk.encode(errors="replace") if isinstance(chunk, str) else chunk
        if len(body) >= MOST_READ:
            break
    return bytes(body)


def _inflate(body: bytes) -> bytes:
    zlib = patch.library("zlib")
    try:
        return bytes(zlib.decompressobj(47).decompress(body, MOST_READ))
    except zlib.error:
        return body


def write(callee: str, parts: Parts, stack: list[str]) -> None:
    """Record a response as a production server would send it."""
    body, status, given = parts
    lines: list[str] = []
    for raw_name, raw_value in given:
        name, value = _text(raw_name, "latin-1"), _text(raw_value, "latin-1")
        if not (_NOT_IN_NAMES.isdisjoint(name) and _NOT_IN_VALUES.isdisjoint(value)):
            body, status, lines = b"", 500, []
            break
        if value in ("gzip", "deflate") and name.lower() == "content-encoding":
            body = _inflate(body)
        lines.append(f"{name}: {value}\r\n")
    if record.holds_marker(body[calls.MOST_BYTES :]):
        reason = "the input showed in a response after its first 256 KiB, which alone are judged"
        record.gap(
            "limit", "response size", reason, "Test with less data, so that pages are shorter."
        )
    args = [_text(body[: calls.MOST_BYTES], "utf-8"), status, "".join(lines)]
    record.write(callee, args, None, _FIELDS, stack)


def _of_werkzeug(response: Any) -> Parts:
    environ = {"REQUEST_METHOD": "GET", "wsgi.url_scheme": "http", "HTTP_HOST": "localhost"}
    headers = response.get_wsgi_headers(environ)
    return gather(response.iter_encoded()), response.status_code, headers.to_wsgi_list()


def _of_django(response: Any) -> Parts:
    if not getattr(response, "is_rendered", True):
        response.render()
    cookies = [("Set-Cookie", each.OutputString()) for each in response.cookies.values()]
    return gather(response), response.status_code, [*response.items(), *cookies]


def _of_starlette(response: Any) -> Parts:
    if hasattr(response, "stat_result"):  # It opens its file only when it is sent.
        files.note("starlette.FileResponse", "path", [response.path], None)
    return getattr(response, "body", b""), response.status_code, response.raw_headers


def _of_aiohttp(response: Any) -> Parts:
    body = response.body if isinstance(response.body, bytes) else b""
    return body, response.status, response.headers.items()


# By package and base class.
RETURNED: dict[tuple[str, str], Callable[[Any], Parts]] = {
    ("werkzeug", "Response"): _of_werkzeug,
    ("django", "HttpResponseBase"): _of_django,
    ("starlette", "Response"): _of_starlette,
    ("aiohttp", "Response"): _of_aiohttp,
}


def note_result(result: Any) -> None:
    """Record what a function returned or raised, if that is a framework's response."""
    status = None
    if type(result) is tuple and result:
        result, status = result[0], next((each for each in result if type(each) is int), None)
    for base in type(result).__mro__:
        package = str(base.__module__).partition(".")[0]
        read = RETURNED.get((package, base.__name__))
        if read:
            body, own_status, headers = read(result)
            write(f"{package}.{type(result).__name__}", (body, status or own_status, headers), [])
            return


def _send_header(real: Any, frame: FrameType | None, handler: Any, /, *args: Any, **kw: Any) -> Any:
    """http.server is its own server, so what it buffers is sent, line breaks and all."""
    known = len(getattr(handler, "_headers_buffer", ()))
    result = real(handler, *args, **kw)
    buffer = getattr(handler, "_headers_buffer", [])
    if buffer[known:]:
        status = buffer[0][9:12] if buffer[0].startswith(b"HTTP/") else b""
        fields = ["", int(status) if status.isdigit() else 0, _text(buffer[-1], "latin-1")]
        record.write("http.server.BaseHTTPRequestHandler.send_header", fields, frame, _FIELDS)
    return result


def attach(_name: str, module: Any) -> None:
    patch.replace(module, "BaseHTTPRequestHandler.send_header", _send_header)
