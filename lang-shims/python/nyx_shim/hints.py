"""The shape that an annotation or a default value declares."""

from __future__ import annotations

import os
import sys

from . import code, signature
from .shapes import Shape, arrange, construct
from .signature import KEYWORDS, MISSING, REST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# By the name of a type. Going by name also serves annotations that cannot be evaluated.
KINDS = {
    **dict.fromkeys(("str", "AnyStr", "LiteralString"), "text"),
    **dict.fromkeys(("bytes", "bytearray", "memoryview", "ByteString", "Buffer"), "bytes"),
    **dict.fromkeys(("Path", "PurePath", "PosixPath", "PurePosixPath", "PathLike"), "path"),
    **dict.fromkeys(("list", "List", "Sequence", "MutableSequence", "Iterable"), "list"),
    **dict.fromkeys(("Collection", "Iterator", "tuple", "Tuple", "set", "Set"), "list"),
    **dict.fromkeys(("frozenset", "FrozenSet", "AbstractSet"), "list"),
    **dict.fromkeys(("dict", "Dict", "Mapping", "MutableMapping", "OrderedDict"), "dict"),
    **dict.fromkeys(("TextIO", "IO", "StringIO", "TextIOBase", "TextIOWrapper"), "stream"),
    **dict.fromkeys(("BinaryIO", "BytesIO", "BufferedIOBase", "BufferedReader"), "binary"),
    **{"int": "int", "float": "float", "bool": "bool", "Callable": "callable"},
    **{"function": "callable", "Connection": "connection", "Cursor": "cursor"},
    **dict.fromkeys(("Any", "object", "NoneType"), "any"),
}
_DEEPEST = 3


def _evaluate(hint: Any, scope: dict[str, Any]) -> Any:
    hint = getattr(hint, "__forward_arg__", hint)
    for _ in range(2):  # `from __future__ import annotations` quotes a quoted one again.
        if isinstance(hint, str):
            # Python 3.9 cannot evaluate `int | None`.
            for text in (hint, hint.removeprefix("None |").rpartition("|")[0]):
                try:
                    hint = code.real_eval(text, scope)
                    break
                except Exception:
                    continue
    return hint


def declared(hint: Any, scope: dict[str, Any], name: str = "", depth: int = 0) -> Shape:
    hint = _evaluate(hint, scope)
    if isinstance(hint, str):
        return Shape(KINDS.get(hint.partition("[")[0].rpartition(".")[2], "any"), name)
    if hasattr(hint, "__metadata__"):
        return declared(hint.__origin__, scope, name, depth)
    for alias in ("__supertype__", "__value__"):
        if hasattr(hint, alias):
            return declared(getattr(hint, alias), scope, name, depth)
    origin = getattr(hint, "__origin__", hint)
    label = getattr(origin, "_name", None) or getattr(origin, "__name__", type(hint).__name__)
    args = [each for each in getattr(hint, "__args__", ()) if each not in (type(None), ...)]
    if label == "Literal" or (isinstance(hint, type) and hasattr(hint, "__members__")):
        shape = Shape("choice", name)
        shape.choices = args or list(hint) or [None]
        return shape
    if depth > _DEEPEST or hint is MISSING:
        return Shape(name=name)
    parts = [declared(each, scope, name, depth + 1) for each in args if label != "Callable"]
    if label in ("Union", "UnionType") and parts:
        shape = min(parts, key=lambda part: part.kind != "text")
        shape.may_be_none = type(None) in hint.__args__
        return shape
    if label not in KINDS or getattr(origin, "__module__", "") == scope.get("__name__"):
        return _instance(origin, name, depth) if isinstance(origin, type) else Shape(name=name)
    shape = Shape(KINDS[label], name)
    shape.item = parts[-1] if parts else None
    if origin in (tuple, set, frozenset, bytearray):
        shape.container = origin
    if origin is tuple and len(parts) > 1:
        shape.fields = dict(enumerate(parts))
    return shape


def of_default(value: object, name: str) -> Shape:
    kind = "path" if isinstance(value, os.PathLike) else KINDS.get(type(value).__name__, "any")
    shape = Shape(kind, name)
    if isinstance(value, tuple):
        shape.container = tuple
    return shape


def _instance(cls: Any, name: str, depth: int) -> Shape:
    """An object of the project's own class, made by its constructor."""
    if issubclass(cls, str):
        return Shape("text", name)
    shape = Shape("dict" if issubclass(cls, dict) else "object", name)
    scope = vars(sys.modules.get(cls.__module__, os))
    maker, bound = signature.unwrap(cls)
    params = signature.parameters(maker, bound) if maker else []
    named = [each for each in params if each.kind not in (REST, KEYWORDS)]
    if not named:
        # A typed dictionary, or a model that takes its fields by keyword.
        hints = getattr(cls, "__annotations__", {})
        if params or shape.kind == "dict":
            named = [signature.Parameter(key, signature.KEYWORD, hint=hints[key]) for key in hints]
    for param in named:
        field = declared(param.hint, scope, param.name, depth + 1)
        if param.default is MISSING or (field.kind == "text" and not param.default):
            shape.fields[param.name] = field

    def build(values: dict[str, Any], has_input: bool) -> Any:
        if not has_input:
            return construct(cls, named, values)
        args, kwargs = arrange(named, values)
        return cls(*args, **kwargs)

    shape.cls, shape.build = cls, build
    return shape
