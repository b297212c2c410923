"""Hooks on HTTP clients and sockets. A URL is rebuilt from the parts that the client will use."""

from __future__ import annotations

from . import calls, patch
from .calls import Sink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    Describe = Callable[[tuple[Any, ...], dict[str, Any]], "str | None"]

PACKAGES = ("requests", "urllib3", "httpx", "httpcore", "anyio", "aiohttp", "httplib2")
_USUAL_PORTS = {"http": 80, "https": 443}
_NEVER_RESOLVED = frozenset("@/\\?#%; \t\r\n\0")


def _authority(host: object, port: object = None) -> str | None:
    """None for a name that no resolver takes, such as one that urllib left a user name in."""
    if isinstance(host, bytes):
        host = host.decode("latin-1")
    if not isinstance(host, str) or not host or not _NEVER_RESOLVED.isdisjoint(host):
        return None
    if ":" in host and not host.startswith("["):
        host = f"[{host}]"
    return host if port is None else f"{host}:{port}"


def _url(scheme: str, host: object, port: object, target: str) -> str | None:
    authority = _authority(host, None if port == _USUAL_PORTS.get(scheme) else port)
    return authority and f"{scheme}://{authority}/{target.removeprefix('/')}"


def _of_connection(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
    connection, target = args[0], calls.argument(args, kwargs, 2, "url") or "/"
    scheme = "https" if connection.default_port == 443 else "http"
    if connection._tunnel_host:
        return _url(scheme, connection._tunnel_host, connection._tunnel_port, target)
    return _url(scheme, connection.host, connection.port, target)


def _of_pool(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
    pool, target = args[0], str(calls.argument(args, kwargs, 2, "url"))
    if getattr(pool, "proxy", None) and target.startswith(("http://", "https://")):
        return target
    return _url(pool.scheme, pool.host, pool.port, target)


def _of_httpx(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
    url = getattr(calls.argument(args, kwargs, 1, "request"), "url", None)
    if url is None or url.scheme not in _USUAL_PORTS:
        return None
    return _url(url.scheme, url.raw_host, url.port, url.raw_path.decode("latin-1"))


def _of_aiohttp(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
    url = calls.argument(args, kwargs, 1, "req").url
    return _url(url.scheme or "http", url.raw_host, url.port, url.raw_path_qs)


def _of_address(index: int) -> Describe:
    def describe(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
        address = calls.argument(args, kwargs, index, "address")
        return _authority(*address[:2]) if isinstance(address, (tuple, list)) and address else None

    return describe


def _of_loop(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
    host, port = calls.argument(args, kwargs, 2, "host"), calls.argument(args, kwargs, 3, "port")
    return _authority(host, port)


def _of_lookup(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
    """The port is left out: code may look a name up only to refuse it."""
    return _authority(calls.argument(args, kwargs, 0, "host"))


def _head(args: tuple[Any, ...], _kwargs: dict[str, Any]) -> str:
    return b"".join(line + b"\r\n" for line in args[0]._buffer).decode("latin-1")


# By module and function: the kind of its record, and how to get the argument.
CLIENTS: dict[str, dict[str, tuple[str, Describe]]] = {
    "socket": {
        "create_connection": ("network", _of_address(0)),
        **dict.fromkeys(("socket.connect", "socket.connect_ex"), ("network", _of_address(1))),
        **dict.fromkeys(("getaddrinfo", "gethostbyname"), ("network", _of_lookup)),
    },
    "asyncio.base_events": {"BaseEventLoop.create_connection": ("network", _of_loop)},
    "http.client": {
        "HTTPConnection.putrequest": ("network", _of_connection),
        "HTTPConnection._send_output": ("request", _head),
    },
    "urllib3.connectionpool": {"HTTPConnectionPool.urlopen": ("network", _of_pool)},
    "httpx._transports.default": {
        "HTTPTransport.handle_request": ("network", _of_httpx),
        "AsyncHTTPTransport.handle_async_request": ("network", _of_httpx),
    },
    "aiohttp.connector": {"BaseConnector.connect": ("network", _of_aiohttp)},
}


def _hook(sink: Sink, describe: Describe) -> patch.Hook:
    def observe(frame: FrameType | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        try:
            text = describe(args, kwargs)
        except (TypeError, ValueError):
            return  # The client is about to refuse these arguments too.
        if text:
            sink.write([text], frame)

    return calls.before(observe)


def attach(name: str, module: Any) -> None:
    for path, (kind, describe) in CLIENTS[name].items():
        patch.replace(module, path, _hook(Sink(f"{name}.{path}", kind, PACKAGES), describe))
