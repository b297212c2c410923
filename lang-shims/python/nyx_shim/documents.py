"""Hooks on XML parsers: the documents, and the external entities that they really try to fetch."""

from __future__ import annotations

import os
import sys

from . import calls, files, frames, patch
from .calls import Sink
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_WRAPPERS = ("defusedxml",)
# By module and function: the position and the name of the document.
PARSERS = {
    "xml.sax.expatreader": {"ExpatParser.feed": (1, "data")},
    "xml.dom.expatbuilder": {
        "ExpatBuilder.parseString": (1, "string"),
        "ExpatBuilder.parseFile": (1, "file"),
    },
    "xml.etree.ElementTree": {"XML": (0, "text"), "fromstring": (0, "text")},
}
# By function of lxml: the document's position and name. The parser comes next, or is `self`.
LXML = {
    **dict.fromkeys(("fromstring", "XML"), (0, "text")),
    "fromstringlist": (0, "strings"),
    "parse": (0, "source"),
    "_ElementTree.parse": (1, "source"),
    **dict.fromkeys(("_FeedParser.feed", "_FeedParser.close"), (1, "data")),
}
_SAX_ENTITY = Sink("xml.sax.parse", "entity", _WRAPPERS)


def _fetch(real: Any, *args: Any, **kwargs: Any) -> Any:
    return real(*args, **kwargs)


def _open_source(real: Any, frame: FrameType | None, source: Any, /, *args: Any, **kw: Any) -> Any:
    """Hooks the step after the application's resolver, which may have supplied the entity."""
    if not run.recording or frame is None or frame.f_code.co_name != "external_entity_ref":
        return real(source, *args, **kw)
    name = source
    if hasattr(source, "getSystemId"):
        is_supplied = source.getByteStream() or source.getCharacterStream()
        name = None if is_supplied else source.getSystemId()
    if isinstance(name, str):
        patch.guarded(_SAX_ENTITY.write, [name], frame)
    return _fetch(real, source, *args, **kw)


def _note_source(name: str, frame: FrameType | None, source: Any, is_file: bool) -> None:
    if is_file and isinstance(source, (str, bytes, os.PathLike)):
        # libxml2 opens the file itself and, failing that, the name with its %XX decoded.
        path = os.fsdecode(source)
        patch.library("urllib.parse")
        decoded = sys.modules["urllib.parse"].unquote(path)
        if "://" not in path:
            files.note(name, "path", list(dict.fromkeys((path, decoded))), frame)
        return
    if isinstance(source, (list, tuple)) and source:
        source = source[0][:0].join(source)
    data = calls.content(source)
    if data:
        Sink(name, "xml", _WRAPPERS).write([data], frame)


def _note_failed_loads(name: str, frame: FrameType | None, log: Any, source: object) -> None:
    """libxml2 logs each file that it could not load, and the attacks name files that are not there.

    A resolver of ours would be asked even where the application's own, or no_network, refuses.
    """
    for entry in log:
        if entry.domain_name == "IO" and entry.type_name != "IO_NETWORK_ATTEMPT" and entry.line:
            system_id = entry.message.partition('"')[2].rpartition('"')[0]
            if system_id and system_id != source:
                Sink(name, "entity", _WRAPPERS).write([system_id], frame)


def _lxml_hook(path: str, index: int, keyword: str) -> patch.Hook:
    name = "lxml.etree." + path.replace("_FeedParser", "XMLParser").lstrip("_")

    def parse(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
        if not run.recording:
            return real(*args, **kwargs)
        etree, is_fed = sys.modules["lxml.etree"], keyword == "data"
        source = calls.argument(args, kwargs, index, keyword)
        parser = args[0] if is_fed else calls.argument(args, kwargs, index + 1, "parser")
        if keyword == "source" or not isinstance(parser, etree.HTMLParser):
            patch.guarded(_note_source, name, frame, source, keyword == "source")
        try:
            return real(*args, **kwargs)
        finally:
            log_name = "feed_error_log" if is_fed or keyword == "strings" else "error_log"
            log = getattr(parser or etree.get_default_parser(), log_name, ())
            patch.guarded(_note_failed_loads, name, frame, log, source)

    return parse


def _hook_iterparse(etree: Any) -> None:
    name = "lxml.etree.iterparse"

    def start(real: Any, frame: FrameType | None, this: Any, /, *args: Any, **kw: Any) -> None:
        if run.recording:
            patch.guarded(_note_source, name, frame, calls.argument(args, kw, 0, "source"), True)
        real(this, *args, **kw)

    def step(real: Any, frame: FrameType | None, this: Any, /) -> Any:
        try:
            return real(this)
        finally:
            if run.recording and this.error_log and (name, this) not in run.seen:
                run.seen.add((name, this))
                patch.guarded(_note_failed_loads, name, frame, this.error_log, None)

    patch.subclass(etree, "iterparse", {"__init__": start, "__next__": step})


def attach(name: str, module: Any) -> None:
    if name == "xml.sax.saxutils":
        patch.replace(module, "prepare_input_source", _open_source)
    elif name == "lxml.etree":
        for path, (index, keyword) in LXML.items():
            patch.replace(module, path, _lxml_hook(path, index, keyword))
        _hook_iterparse(module)
    else:
        for path, (index, keyword) in PARSERS[name].items():
            sink = Sink(f"{name}.{path}", "xml", _WRAPPERS)
            patch.replace(module, path, calls.watching(sink, index, keyword))


frames.covering.add(_fetch.__code__)
