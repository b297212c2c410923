"""Hooks on template engines. A record holds the source, and says whether it compiled."""

from __future__ import annotations

from . import calls, patch, record
from .calls import Sink
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

# By module: the method that compiles, its name for the source, and the grammar.
ENGINES = {
    "jinja2.environment": ("Environment.compile", "source", "jinja2"),
    "django.template.base": ("Template.__init__", "template_string", "django"),
    "mako.template": ("Template.__init__", "text", "mako"),
}
_DELIMITERS = {"variable_start_string": "{{", "block_start_string": "{%"}
_OWN_DELIMITERS = (
    "the input became part of a template with delimiters of its own, which no attack uses"
)
_KEEP_FIXED = "Keep the template's source fixed, and pass the input to it as a variable."


def _note(sink: Sink, frame: FrameType | None, engine: Any, source: Any, failed: bool) -> None:
    if not isinstance(source, (str, bytes)):
        return
    if any(getattr(engine, name, usual) != usual for name, usual in _DELIMITERS.items()):
        if record.holds_marker(source):
            record.gap("unobserved", sink.name, _OWN_DELIMITERS, _KEEP_FIXED)
    else:
        sink.write([source], frame, ',"failed":true' if failed else "")


def _hook(sink: Sink, keyword: str, form: str = "") -> patch.Hook:
    def compile_template(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
        failed = False
        try:
            return real(*args, **kwargs)
        except Exception as error:
            # Mako runs a template's module-level code at once.
            failed = not isinstance(error, NameError)
            raise
        finally:
            if run.recording:
                source = calls.argument(args, kwargs, 1, keyword)
                source = form % (source,) if form else source
                patch.guarded(_note, sink, frame, args[0], source, failed)

    return compile_template


def attach(name: str, module: Any) -> None:
    path, keyword, grammar = ENGINES[name]

    def sink(path: str) -> Sink:
        return Sink(f"{name.rpartition('.')[0]}.{path}", "template", ("flask",), grammar)

    patch.replace(module, path, _hook(sink(path.removesuffix(".__init__")), keyword))
    path = "Environment.compile_expression"
    patch.replace(module, path, _hook(sink(path), keyword, "{{ %s }}"))
