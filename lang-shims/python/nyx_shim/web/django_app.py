"""Django: its routes, its request, and the settings that its own test client would give it."""

from __future__ import annotations

import logging
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from .. import patch
from . import forms, patterns, routes
from .exchange import current
from .reads import Watched
from .routes import Input, Route

REQUEST = {
    **{"GET": "query", "POST": "form", "FILES": "file", "COOKIES": "cookie"},
    **{"headers": "header", "META": "environ"},
    **dict.fromkeys(("get_full_path", "get_full_path_info"), ("query", "*")),
    **dict.fromkeys(("body", "read", "readline", "readlines"), ("body", "")),
}
_VARIABLE = re.compile(r"<(?:[^>:]+:)?([^>]+)>")


def _template(pattern: Any, first: int) -> tuple[str, list[Input]]:
    text = str(pattern)
    if type(pattern).__name__ == "RegexPattern":
        return patterns.template(text, first)
    parts = _VARIABLE.split(text)
    inputs: list[Input] = []
    for name in parts[1::2]:
        converter = pattern.converters[name]
        is_number = type(converter).__name__ == "IntConverter"
        inputs.append(("path", name, 1 if is_number else patterns.matching(converter.regex)))
    return routes.fill(parts), inputs


def _allowed(view: Any) -> list[str] | None:
    """The list that require_http_methods keeps."""
    while view is not None and hasattr(view, "__code__"):
        cells = dict(zip(view.__code__.co_freevars, view.__closure__ or ()))
        if "request_method_list" in cells:
            return list(cells["request_method_list"].cell_contents)
        view = getattr(view, "__wrapped__", None)
    return None


def _handlers(view: Any) -> tuple[dict[str, Any], Any]:
    """The view's code by method, and its class."""
    owner = getattr(view, "view_class", None) or getattr(view, "cls", None)
    if owner is None:
        return dict.fromkeys(routes.chosen(_allowed(view) or routes.methods_of(view)), view), None
    # A view set of Django REST framework gives its methods other names.
    names = getattr(view, "actions", None) or {each: each for each in owner.http_method_names}
    found = {
        method.upper(): getattr(owner, name)
        for method, name in names.items()
        if hasattr(owner, name) and method.upper() not in routes.AUTOMATIC
    }
    if getattr(found.get("PUT"), "__qualname__", "") == "ProcessFormView.put":
        del found["PUT"]  # It only calls post.
    for method, handler in found.items():
        if str(getattr(handler, "__module__", "")).startswith("django."):
            found[method] = _own_method(owner) or handler
        elif handler.__name__ == "handler":  # What api_view puts around a function.
            found[method] = next(routes.referenced(handler), handler)
    return found or dict.fromkeys(routes.ANY_METHOD, owner.dispatch), owner


def _own_method(owner: type) -> Any:
    """A generic view is best found by the first method that its author wrote."""
    if not owner.__module__.startswith("django."):
        return next((each for each in vars(owner).values() if hasattr(each, "__code__")), None)
    return None


def _note_match(real: Any, _frame: Any, /, *args: Any) -> Any:
    match = real(*args)
    if not hasattr(match.func, "view_class") and not hasattr(match.func, "cls"):
        current.exchange.handler = match.func
    else:
        current.exchange.handler = _handlers(match.func)[0].get(current.exchange.request.method)
    return match


def _note_error(**_signal: Any) -> None:
    current.exchange.error = sys.exc_info()[1]


class Django:
    host: str | None = None

    def __init__(self, _app: Any, prefix: str) -> None:
        self.prefix = prefix
        settings = import_module("django.conf").settings
        # Read before the debug pages go off, since it may have routes that depend on them.
        self.patterns = import_module("django.urls").get_resolver().url_patterns
        settings.DEBUG = settings.DEBUG_PROPAGATE_EXCEPTIONS = False
        settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, "localhost"]
        settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
        self.request_class = import_module("django.http").HttpRequest
        self.request_class._dont_enforce_csrf_checks = True
        # The error goes to the runner, and a report for the administrators costs many requests.
        logging.getLogger("django.request").disabled = True
        import_module("django.core.signals").got_request_exception.connect(_note_error)
        handlers = import_module("django.core.handlers.base")
        patch.replace(handlers, "BaseHandler.resolve_request", _note_match)

    def _walk(self, entries: Any, label: str, path: str, known: list[Input]) -> Iterator[Route]:
        for entry in entries:
            part, declared = _template(entry.pattern, len(known) + 1)
            text = str(entry.pattern)
            if type(entry.pattern).__name__ == "RegexPattern":
                text = text.removeprefix("^").removesuffix("$")
            inputs = known + declared
            if hasattr(entry, "url_patterns"):
                if entry.app_name != "admin":  # Django's own pages, all behind its login.
                    yield from self._walk(entry.url_patterns, label + text, path + part, inputs)
                continue
            handlers, owner = _handlers(entry.callback)
            for method, handler in handlers.items():
                fields = [*inputs, *forms.declared(method, handler, owner)]
                yield routes.describe(method, label + text, path + part, fields, handler, owner)

    def routes(self) -> Iterator[Route]:
        return self._walk(self.patterns, self.prefix + "/", routes.literal(self.prefix) + "/", [])

    def watched(self) -> list[Watched]:
        rest = getattr(sys.modules.get("rest_framework.request"), "Request", None)
        # Django REST framework makes its own empty body when none is sent.
        return [(self.request_class, REQUEST), *([(rest, {"data": "json"})] if rest else [])]


adapt = Django
