"""Learn which inputs the application asks for, by watching the objects that it reads them from.

Nothing here is in place unless the runner asks to learn.
"""

from __future__ import annotations

import functools
import json
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

from .. import frames
from ..record import run
from .exchange import current

# A request class, and by attribute: the place that it holds, or the read that it amounts to.
Watched = tuple[type, dict[str, Any]]

FRAMEWORKS = ("werkzeug", "flask", "django", "starlette", "fastapi", "asgiref", "anyio")
# Parts of those that read for their caller.
HELPERS = (
    *("werkzeug.datastructures", "werkzeug.sansio", "werkzeug.wrappers.request", "werkzeug.utils"),
    *("werkzeug._internal", "werkzeug.local", "flask.wrappers", "flask.json", "django.forms"),
    *("django.http.request", "django.utils.datastructures", "django.utils.functional"),
    *("starlette.requests", "starlette.datastructures"),
)
# Parts that read what the application told them to.
AGENTS = ("fastapi.security", "django.views.generic", "django.contrib.auth.views")
# A helper needs these in order to read anything, so they count only when they are named.
PLUMBING = {"host", "cookie", "content-type", "content-length", "transfer-encoding", "*"}
ENVIRON = {"QUERY_STRING": "query", "RAW_URI": "query", "REQUEST_URI": "query"}

_BY_NAME = ("__getitem__", "__contains__", "get", "getlist", "getall", "pop", "setdefault")
_ALL_NAMES = ("__iter__", "keys", "values", "items", "lists", "listvalues", "multi_items")
_AS_DICT = ("to_dict", "dict")
_MOST_READS = 256

_learning = False
_undo: list[Callable[[], object]] = []


def _asker(frame: FrameType | None) -> int:
    """0 if the framework reads for itself, else 1 more than the helper frames on the way."""
    depth = 1
    while frame is not None:
        module, where = frames.module_of(frame), frames.place(frame.f_code.co_filename)
        if where is frames.SHIM:
            if module != __name__:
                return 0
        elif where is frames.LIBRARY and module.startswith(("asyncio", "threading")):
            return 0
        elif where is frames.LIBRARY or module.startswith(HELPERS):
            depth += 1
        else:
            return depth if module.startswith(AGENTS) or not _is_framework(module) else 0
        frame = frame.f_back
    return 0


def _is_framework(module: str) -> bool:
    return module.partition(".")[0] in FRAMEWORKS


def _note(place: str, name: object, most_depth: int = 100) -> None:
    if not _learning or not isinstance(name, str) or len(run.reads) >= _MOST_READS:
        return
    if 0 < _asker(sys._getframe(1)) <= most_depth:
        run.reads[place, str.__str__(name)] = None


def note_direct(place: str, name: str) -> None:
    """Note a read if the application itself called the caller."""
    if _learning and _asker(sys._getframe(2)) == 1:
        run.reads[place, name] = None


def _note_header(name: object) -> None:
    if isinstance(name, str):
        name = name.replace("_", "-")
        place, name = ("cookie", "*") if name.lower() == "cookie" else ("header", name.title())
        is_plumbing = name.lower() in PLUMBING
        if not name.startswith(("Content-Length", "Transfer-Encoding")):
            _note(place, name, 1 if is_plumbing else 100)


def _note_name(place: str, name: object) -> None:
    if place == "header":
        _note_header(name)
    elif place == "environ":
        if isinstance(name, str) and name.startswith("HTTP_"):
            _note_header(name[5:])
        elif name == "*":
            _note_header(name)
        elif name in ENVIRON:
            _note(ENVIRON[str(name)], "*", 1)
        elif name == "wsgi.input":
            _note("body", "", 1)
    elif place == "scope":
        if name in ("query_string", "headers"):
            _note("header" if name == "headers" else "query", "*", 1)
    else:
        _note(place, name)


def _watching(real: Any, place: str, method: str) -> Any:
    @functools.wraps(real)
    def read(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if method in _BY_NAME:
            _note_name(place, args[0] if args else kwargs.get("key"))
        elif method != "__len__" or not real(self):  # `if request.form:` hides every name.
            _note_name(place, "*")
        result = real(self, *args, **kwargs)
        return _watched_class(dict, place)(result) if method in _AS_DICT and _learning else result

    return read


@functools.cache
def _watched_class(base: type, place: str) -> type:
    names = (*_BY_NAME, *_ALL_NAMES, *_AS_DICT, *(() if place == "header" else ("__len__",)))
    methods = {
        name: _watching(getattr(base, name), place, name) for name in names if hasattr(base, name)
    }
    state = {"__slots__": (), "__module__": base.__module__, "_nyx_base": base}
    # It is pickled and copied as what it stands for.
    if base is dict:
        methods["__reduce_ex__"] = lambda self, protocol: (dict, (list(dict.items(self)),))
    return type(base)(base.__name__, (base,), {**methods, **state})


def _watch(owner: Any, value: Any, place: str) -> Any:
    kind: Any = type(value)
    if hasattr(kind, "_nyx_base") or not hasattr(kind, "keys"):
        return value
    if kind is not dict:
        value.__class__ = _watched_class(kind, place)
        return value
    state, watched = object.__getattribute__(owner, "__dict__"), _watched_class(dict, place)(value)
    state.update({name: watched for name, each in state.items() if each is value})
    return watched


def watch(request: dict[str, Any], kind: str) -> dict[str, Any]:
    """`kind` is "environ" for WSGI and "scope" for ASGI."""
    return _watched_class(dict, kind)(request) if _learning else request


def _watch_request(request_class: Any, attributes: dict[str, Any]) -> None:
    real = request_class.__getattribute__

    def get(self: Any, name: str) -> Any:
        meaning = attributes.get(name)
        if meaning is None:
            return real(self, name)
        if isinstance(meaning, str):
            return _watch(self, real(self, name), meaning)
        _note(meaning[0], meaning[1], 1)
        return real(self, name)

    if "__getattribute__" not in vars(request_class):
        request_class.__getattribute__ = get
        _undo.append(lambda: delattr(request_class, "__getattribute__"))


class _Text(str):
    """A string of the JSON body. Code that treats it as an object shows what it wanted there."""

    path = ""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            _note("json", self.path + key)
        item = str.__getitem__(self, key)
        return _watch_json(item, self.path + "0.") if isinstance(key, int) else item

    def __getattr__(self, name: str) -> Any:
        if name == "get":
            return lambda key, default=None: self[key]
        if name in _ALL_NAMES:
            _note("json", self.path + "*")
        raise AttributeError(f"'str' object has no attribute '{name}'")

    def __iter__(self) -> Any:
        return (_watch_json(each, self.path + "0.") for each in str.__iter__(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return str, (str.__str__(self),)


class _Object(dict[str, Any]):
    """An object of the JSON body."""

    path = ""

    def __getitem__(self, key: str) -> Any:
        _note("json", f"{self.path}{key}")
        return super().__getitem__(key)

    def __contains__(self, key: object) -> bool:
        _note("json", f"{self.path}{key}")
        return super().__contains__(key)

    def __len__(self) -> int:
        if not super().__len__():  # In `get_json() or {}`, the reads go to another object.
            _note("json", self.path + "*")
        return super().__len__()

    def _default(self, key: str, default: Any) -> Any:
        _note("json", f"{self.path}{key}.0" if type(default) is list else f"{self.path}{key}")
        return _watch_json(default, f"{self.path}{key}.") if default == {} else default

    def get(self, key: str, default: Any = None) -> Any:
        return super().get(key, self._default(key, default))

    def pop(self, key: str, *default: Any) -> Any:
        self._default(key, default[0] if default else None)
        return super().pop(key, *default)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return dict, (list(dict.items(self)),)


def _through_all(name: str) -> Any:
    def method(self: _Object) -> Any:
        _note("json", self.path + "*")
        return getattr(dict, name)(self)

    return method


for _name in ("__iter__", "keys", "values", "items"):
    setattr(_Object, _name, _through_all(_name))


def _watch_json(value: Any, path: str) -> Any:
    watched: _Text | _Object
    if type(value) is list:
        return [_watch_json(each, path + "0.") for each in value]
    if type(value) is dict:
        watched = _Object((key, _watch_json(each, f"{path}{key}.")) for key, each in value.items())
    elif type(value) is str:
        watched = _Text(value)
    else:
        return value
    watched.path = path
    return watched


def _watch_decoder() -> None:
    """Every framework, and code that parses the body itself, comes through here."""
    real = json.JSONDecoder.decode
    body = current.exchange.request.body.decode(errors="replace")

    def decode(self: Any, s: str, *args: Any, **kwargs: Any) -> Any:
        if s != body or not _asker(sys._getframe(1)):
            return real(self, s, *args, **kwargs)
        _note("json", "")
        return _watch_json(real(self, s, *args, **kwargs), "")

    decoder: Any = json.JSONDecoder
    decoder.decode = decode
    _undo.append(lambda: setattr(decoder, "decode", real))


def start(watched: Iterable[Watched]) -> None:
    global _learning
    _learning = True
    _watch_decoder()
    for request_class, attributes in watched:
        _watch_request(request_class, attributes)


def stop() -> None:
    global _learning
    _learning = False
    while _undo:
        _undo.pop()()
