"""What a parameter needs to be, and the making of such a value with or without the input in it."""

from __future__ import annotations

import os

from . import patch
from .record import limit, run
from .signature import EITHER, KEYWORDS, MISSING, POSITIONAL, REST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .signature import Parameter

    Input = tuple[str, bytes]

FOLDER_WORDS = {"dir", "directory", "folder", "root", "base", "basedir", "workdir", "rootdir"}
# Examples that stand for the path of something that exists.
FILE, FOLDER = object(), object()
# Kinds that no input can be.
NEVER_INPUT = {"callable", "connection", "cursor", "choice"}

MOST_VARIANTS = 8
# A flag named like this is a protection. Turning it off is no harmless value.
PROTECTIONS = ("safe", "secur", "quot", "escap", "saniti", "valid", "check", "verif", "strict")
# A flag named like this may lift a protection.
_RISKS = ("unsafe", "insecure", "shell", "allow", "trust", "raw", "skip", "disable", "no_")

# Methods of made-up objects that have been handed an input. Later ones may not show their marker.
_swallowers: set[object] = set()


class Shape:
    """`kind` is a key of MAKERS. "any" means that nothing is known, and text is the first guess."""

    def __init__(self, kind: str = "any", name: str = "") -> None:
        self.kind, self.name = kind, name
        self.choices: list[Any] = []  # Values that the code is known to accept.
        self.examples: list[Any] = [None]  # Harmless values, best first. None is the usual one.
        self.fields: dict[Any, Shape] = {}  # By key, attribute or position.
        self.item: Shape | None = None
        # Makes an instance of `fields`, and is told whether they hold the input.
        self.build: Callable[[dict[str, Any], bool], Any] | None = None
        self.cls: Any = None  # The class that an annotation names.
        self.container: Any = list
        self.may_be_none = False
        self.is_inferred = False  # If so, the input is also tried as plain text.

    def can_hold_input(self) -> bool:
        if self.kind == "object" and self.fields:
            parts = self.fields.values()
            return any(each.item or each.can_hold_input() for each in parts)
        return bool(self.fields) if self.kind == "own" else self.kind not in NEVER_INPUT

    def ways(self, has_input: bool) -> int:
        """How many variants make a difference to the value."""
        inner = [each.ways(has_input) for each in (*self.fields.values(), self.item) if each]
        if self.kind == "bool" or (self.kind == "dict" and not self.fields and has_input):
            inner.append(2)
        inner.append(1 if has_input else len(self.examples))
        return max(len(self.choices) + (self.kind == "any"), *inner)

    def make(self, variant: int, given: Input | None = None) -> Any:
        if self.choices and (given is None or self.kind == "choice"):
            options = self.choices + ["1"] * (self.kind == "any")
            return options[variant % len(options)]
        example = self.examples[variant % len(self.examples)] if given is None else None
        if example is not None and self.kind in ("any", "text", "path", "int", "float"):
            if example is FILE or example is FOLDER:
                example = existing(is_file=example is FILE)
            if self.kind != "path":
                return example
            given = str(example), b""
        return MAKERS[self.kind](self, variant, given)

    def make_part(self, variant: int, given: Input | None) -> Any:
        """As `make`, for one field of many: a field that steers the code gets what it expects."""
        steers = self.choices or self.kind in ("int", "float", "bool")
        return self.make(variant, None if steers else given)


class Anything:
    """Stands for an object of unknown type: it has `fields`, and accepts any other use."""

    def __init__(self, fields: dict[str, Any], method: str = "", result: Any = MISSING) -> None:
        vars(self).update(fields, _method=method, _result=result)

    def __getattr__(self, name: str) -> Anything:
        if name.startswith("__"):
            raise AttributeError(name)
        return Anything({}, name)

    def __call__(self, *args: object, **kwargs: object) -> Any:
        # The real method might be a sink, so swallowing the input must not pass for safety.
        texts = [each.lower() for each in (*args, *kwargs.values()) if isinstance(each, str)]
        if self._method and run.marker and any(run.marker in text for text in texts):
            _swallowers.add(self._method)
            limit(f"{self._method}() belongs to a made-up argument; the real one is not observed.")
        if self._method in _swallowers:
            run.swallowed = str(self._method)
        return self if self._result is MISSING else self._result

    def __getitem__(self, key: object) -> Anything:
        # The real object might be a list of what is allowed, so it has no answer for the input.
        if run.marker and run.marker in str(key).lower():
            raise TypeError("a made-up argument was asked for the input")
        return Anything({})

    def __contains__(self, key: object) -> bool:
        self.__getitem__(key)
        return False

    __iter__ = None  # Or a loop would ask for items without end.

    def __enter__(self) -> Anything:
        return self

    def __exit__(self, *_error: object) -> None:
        pass

    def __await__(self) -> Any:
        yield from ()
        return "1"

    def __repr__(self) -> str:
        return "1"


def _text(shape: Shape, _variant: int, given: Input | None) -> str:
    if given is not None:
        return given[0]
    return existing() if shape.name.lower().rpartition("_")[2] in FOLDER_WORDS else "1"


def existing(is_file: bool = False) -> str:
    folder = os.path.join(os.environ.get("TMPDIR", "/tmp"), "folder", "1")
    os.makedirs(folder, exist_ok=True)
    if not is_file:
        return folder
    with open(folder + ".txt", "w") as file:
        file.write("1\n")
    return file.name


def _list(shape: Shape, variant: int, given: Input | None) -> Any:
    if shape.fields:
        return shape.container(_fields(shape, variant, given).values())
    return shape.container([(shape.item or Shape()).make(variant, given)])


def _fields(shape: Shape, variant: int, given: Input | None) -> dict[Any, Any]:
    return {key: field.make_part(variant, given) for key, field in shape.fields.items()}


def _dict(shape: Shape, variant: int, given: Input | None) -> dict[Any, Any]:
    if shape.fields:
        return _fields(shape, variant, given)
    item = shape.item or Shape()
    if given is not None and variant % 2:
        return {given[0]: item.make(variant)}
    return {"name": item.make(variant, given)}


def _object(shape: Shape, variant: int, given: Input | None) -> Any:
    fields = _fields(shape, variant, given)
    if shape.build is not None:
        try:
            return shape.build(fields, given is not None)
        except Exception:
            if given is not None:
                raise  # The class refuses this input, and a stand-in would let it through.
    for name, field in fields.items():
        if isinstance(field, Anything):
            vars(field)["_method"] = name
    return Anything(fields)


def _own(shape: Shape, variant: int, given: Input | None) -> Any:
    """A real object of the project's, for which nothing may stand in."""
    assert shape.build is not None
    return shape.build(_fields(shape, variant, given), given is not None)


def _callable(shape: Shape, variant: int, given: Input | None) -> Any:
    if shape.item is None or (given is None and shape.item.kind == "any"):
        return Anything({})
    return Anything({}, result=shape.item.make(variant, given))


def _connection(*_: object) -> Any:
    sqlite3 = patch.library("sqlite3")
    limit("A connection argument was given an empty SQLite database, so SQL is read as SQLite's.")
    # Code that was written for another driver uses a cursor in a `with` statement.
    managed = {"__enter__": lambda self: self, "__exit__": lambda *_: None}
    cursor_class = type("Cursor", (sqlite3.Cursor,), managed)
    methods = {"cursor": lambda self, *_args, **_kwargs: cursor_class(self)}
    factory = type("Connection", (sqlite3.Connection,), methods)
    return sqlite3.connect(":memory:", check_same_thread=False, factory=factory)


def _number(harmless: object) -> Callable[[Shape, int, Input | None], Any]:
    # Nothing enforces an annotation, so a parameter that is meant for a number still gets text.
    return lambda _shape, _variant, given: given[0] if given else harmless


MAKERS: dict[str, Callable[[Shape, int, Input | None], Any]] = {
    "any": _text,
    "text": _text,
    "bytes": lambda shape, _, given: (bytearray if shape.container is bytearray else bytes)(
        given[1] if given else b"1"
    ),
    "path": lambda *args: patch.library("pathlib").Path(_text(*args)),
    "int": _number(1),
    "float": _number(1.0),
    "bool": lambda _, variant, given: given[0] if given else variant % 2 == 0,
    "list": _list,
    "dict": _dict,
    "object": _object,
    "own": _own,
    "callable": _callable,
    "stream": lambda *args: patch.library("io").StringIO(_text(*args)),
    "binary": lambda _, __, given: patch.library("io").BytesIO(given[1] if given else b"1"),
    "connection": _connection,
    "cursor": lambda *_: _connection().cursor(),
}


def construct(cls: Any, params: list[Parameter], values: dict[str, Any]) -> Any:
    """An object made of harmless values. Some classes want exactly one optional argument."""
    args, kwargs = arrange(params, values)
    try:
        return cls(*args, **kwargs)
    except Exception:
        needed = {each.name for each in params if each.default is MISSING}
        required = {name: values[name] for name in values if name in needed}
        flags = [(each.name, True) for each in params if _is_harmless_flag(each)]
        options = [(name, values[name]) for name in values if name not in needed]
        for name, value in (*flags, *options):
            args, kwargs = arrange(params, {**required, name: value})
            try:
                return cls(*args, **kwargs)
            except Exception:
                continue
        raise


def _is_harmless_flag(param: Parameter) -> bool:
    return param.default is False and not any(word in param.name.lower() for word in _RISKS)


def arrange(params: list[Parameter], values: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """The arguments of a call. They go by position until one is left out, as people write them."""
    args: list[Any] = []
    kwargs: dict[str, Any] = {}
    rest = [item for each in params if each.kind == REST for item in values.get(each.name, ())]
    by_position = True
    for param in params:
        value = values.get(param.name, MISSING)
        if param.kind == KEYWORDS:
            kwargs.update(values.get(param.name, {}))
        elif param.kind == POSITIONAL or (param.kind == EITHER and rest):
            args.append(param.default if value is MISSING else value)
        elif value is MISSING:
            by_position = False
        elif param.kind == EITHER and by_position and param.default is MISSING:
            args.append(value)
        elif param.kind != REST:
            kwargs[param.name], by_position = value, False
    return args + rest, kwargs
