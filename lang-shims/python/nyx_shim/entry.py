"""An `entry` target: a function or method, called with the input in one parameter."""

from __future__ import annotations

import marshal
import sys
import time

from . import patch, signature
from .load import UsageError
from .record import run
from .shapes import MOST_VARIANTS, PROTECTIONS, Shape, arrange, construct
from .signature import EITHER, KEYWORD, KEYWORDS, MISSING, POSITIONAL, REST, Parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from functools import partial
    from typing import Any

    from .load import Target
    from .shapes import Input

    # Arguments by position and by name, where the input goes, and whether it goes as bytes.
    Pattern = tuple[list[Any], dict[str, Any], Any, bool]
else:
    from _functools import partial

# Tried last, for required parameters about which the code says nothing.
GUESSES = ("int", "list", "dict", "object")
# Tried after those: required collections with nothing in them, and databases with rows.
EMPTY, ROWS = "empty", "rows"
# For a context manager: its block raises, and any database is in the midst of a transaction.
FAILING = "failing"
OPENERS = ("__enter__", "connect", "open", "setup")
NOT_OPEN = ("not connected", "not open", "no connection", "connect()", "open()", "not initiali")
_SLOW_CONSTRUCTOR = 0.02
_PLAIN_KINDS = {"any", "text", "bytes", "int", "float", "bool", "choice"}
_IMMUTABLE = {str, bytes, int, float, bool, type(None)}


def _shapes(function: Any, params: list[Parameter]) -> dict[str, Shape]:
    """By annotation, else by default value, else by use."""
    shapes = {}
    for param in params:
        shape = Shape(name=param.name)
        if param.hint is str:
            shape.kind = "text"
        elif param.hint is not MISSING or not (param.default is MISSING or param.default is None):
            from . import hints

            shape = hints.declared(param.hint, function.__globals__, param.name)
            if shape.kind == "any":
                shape = hints.of_default(param.default, param.name)
        is_vague = shape.kind in ("any", "dict", "list") and not shape.fields
        may_be_tested = shape.kind in ("text", "path", "int", "float") and len(params) > 1
        if function and (is_vague or may_be_tested):
            from . import usage

            used = usage.shape_of(function, param.name)
            used.may_be_none = shape.may_be_none
            if shape.kind == "any" or (used.kind == shape.kind and used.fields):
                shape = used
            elif shape.kind == "text" and used.choices:
                shape = Shape(name=param.name)
                shape.choices = used.choices
            elif param.default is MISSING:
                is_number = shape.kind in ("int", "float")
                numbers = [each for each in used.choices if is_number and type(each) is int]
                shape.examples = list(dict.fromkeys(used.examples + numbers))
        container = {REST: "list", KEYWORDS: "dict"}.get(param.kind)
        if container and (shape.kind != container or param.hint is not MISSING):
            item, shape = shape if param.hint is not MISSING else None, Shape(container)
            shape.item = item
        shapes[param.name] = shape
    return shapes


class Arguments:
    """Makes the arguments of one function."""

    def __init__(self, function: Any, bound: int, fixed: dict[str, Any]) -> None:
        self.params = signature.parameters(function, bound) if function else []
        self.shapes = _shapes(function, self.params)
        # Kept serialised, so that each call has a copy of its own to change.
        self.fixed = {name: marshal.dumps(fixed[name]) for name in fixed if name in self.shapes}
        self.supplied: set[str] = set()  # By a decorator.

    def pattern(self, variant: int, guess: str | None, chosen: str) -> Pattern | None:
        """Arguments with a gap for the input, if it goes in as it is and the rest can be reused."""
        if any(shape.kind not in _PLAIN_KINDS for shape in self._made(variant, chosen)):
            return None
        text, data = "\0gap", b"\0gap"
        args, kwargs = self.make(variant, guess, chosen, (text, data))
        gaps = []
        for key, value in (*enumerate(args), *kwargs.items()):
            if value is text or value is data:
                gaps.append((key, value is data))
            elif type(value) not in _IMMUTABLE or str(value).startswith("/"):
                return None  # A folder is made anew for each call.
        return (args, kwargs, *gaps[0]) if len(gaps) == 1 else None

    def _made(self, variant: int, chosen: str) -> list[Shape]:
        return [
            self.shapes[each.name]
            for each in self.free()
            if each.name == chosen or (each.kind < REST and (variant or each.default is MISSING))
        ]

    def free(self) -> list[Parameter]:
        return [each for each in self.params if each.name not in self.fixed]

    def inputs(self) -> list[str]:
        return [each.name for each in self.free() if self.shapes[each.name].can_hold_input()]

    def ways(self, takes_input: bool) -> tuple[int, bool]:
        """How many variants the shapes call for, and whether guesses may help after those."""
        free = self.free()
        others = free if len(free) > takes_input else []
        inputs = [self.shapes[each.name] for each in free if takes_input]
        counts = [shape.ways(True) + shape.is_inferred for shape in inputs]
        for param in others:
            is_optional = param.default is not MISSING and self._varies(param)
            counts.append(self.shapes[param.name].ways(False) + is_optional)
        return max(counts, default=1), any(map(self._is_unknown, others))

    def _varies(self, param: Parameter) -> bool:
        shape = self.shapes[param.name]
        if param.default is True and any(word in param.name.lower() for word in PROTECTIONS):
            return False
        return param.default is None or shape.kind == "bool" or bool(shape.choices)

    def _is_unknown(self, param: Parameter) -> bool:
        shape = self.shapes[param.name]
        return param.default is MISSING and shape.kind == "any" and not shape.choices

    def _fixed_value(self, name: str) -> Any:
        value, shape = marshal.loads(self.fixed[name]), self.shapes[name]
        if isinstance(value, str) and shape.kind in ("path", "bytes"):
            return shape.make(0, (value, value.encode()))
        return value

    def has_kind(self, *kinds: str) -> bool:
        """Is a required parameter of one of these kinds?"""
        required = (each for each in self.free() if each.default is MISSING and each.kind < REST)
        return any(self.shapes[each.name].kind in kinds for each in required)

    def make(
        self, variant: int, guess: str | None, chosen: str | None = None, given: Input | None = None
    ) -> tuple[list[Any], dict[str, Any]]:
        return arrange(self.params, self.values(variant, guess, chosen, given))

    def values(
        self, variant: int, guess: str | None, chosen: str | None = None, given: Input | None = None
    ) -> dict[str, Any]:
        values = {}
        for param in self.params:
            name, shape = param.name, self.shapes[param.name]
            if name in self.fixed:
                values[name] = self._fixed_value(name)
            elif name == chosen:
                as_text = shape.is_inferred and param.kind < REST and variant == shape.ways(True)
                values[name] = (Shape() if as_text else shape).make(variant, given)
            elif param.default is not MISSING:
                if variant and self._varies(param):
                    values[name] = shape.make(variant - 1)
            elif shape.may_be_none and guess in (EMPTY, ROWS) and not variant:
                values[name] = None
            elif guess == EMPTY and shape.kind in ("list", "dict"):
                values[name] = shape.container() if shape.kind == "list" else {}
            elif guess in GUESSES and self._is_unknown(param):
                values[name] = Shape(str(guess)).make(0)
            elif param.kind < REST or shape.fields:
                values[name] = shape.make(variant)
        if self.supplied:
            values = {name: values[name] for name in values if name not in self.supplied}
        return values


def _wants_opening(error: Exception) -> bool:
    message = error.args[0].lower() if error.args and type(error.args[0]) is str else ""
    return isinstance(error, AttributeError) or any(each in message for each in NOT_OPEN)


def _furnish(guess: str | None, *values: Any) -> None:
    if guess in (ROWS, FAILING) and "_sqlite3" in sys.modules:
        from . import tables

        tables.furnish(values, stays_open=guess == FAILING)


class _BlockError(Exception):
    """What the block of a `with` statement is made to raise."""


def _fail_inside(call: Callable[[], Any]) -> None:
    try:
        with call():
            raise _BlockError
    except _BlockError:
        pass


def _find(module: Any, path: str) -> tuple[Any, Any]:
    """The object that `path` names, and the one that holds it."""
    owner, found = None, module
    for name in path.split("."):
        owner = found
        if isinstance(owner, type) and name.startswith("__") and not name.endswith("__"):
            name = f"_{owner.__name__.lstrip('_')}{name}"
        found = getattr(owner, name, MISSING)
        if found is MISSING:
            names = [key for key, value in vars(owner).items() if callable(value) and key[0] != "_"]
            near = patch.library("difflib").get_close_matches(name, names)
            advice = f"; did you mean {near[0]}?" if near else ""
            raise UsageError(f"{module.__file__.rpartition('/')[2]} has no {path}{advice}")
    if isinstance(owner, type) and type(found).__name__.endswith("property"):
        found = getattr(found, "fget", None) or getattr(found, "func", None)
    if not callable(found):
        raise UsageError(f"{path} is not a function")
    return owner, found


def entry_for(module: Any, path: str, request: dict[str, Any]) -> Target:
    owner, found = _find(module, path)
    fixed = request.get("args") or {}
    if hasattr(found, "make_context") and callable(found.callback):
        from .commands import Command

        return Command(found, module, fixed, request.get("params", []))
    entry = Entry(owner, found, path, fixed)
    if request.get("places"):
        entry.feed_state()
    return entry


class Entry:
    def __init__(self, owner: Any, function: Any, path: str, fixed: dict[str, Any]) -> None:
        self.function = function
        self.cls = self.instance = self.constructor = None
        self.keep_instance = False
        self.opener = ""
        self.method = path.rpartition(".")[2]
        if self.method == "__init__" and isinstance(owner, type):
            self.function = owner
        elif isinstance(owner, type) and self._needs_instance(owner):
            self.cls = owner
            self.constructor = Arguments(*signature.unwrap(owner), fixed)
        inner, bound = signature.unwrap(self.function)
        self.is_wrapped = inner is not getattr(self.function, "__func__", self.function)
        self.arguments = Arguments(inner, bound + (self.cls is not None), fixed)
        if inner is None:
            self.arguments.params = [Parameter("input", POSITIONAL)]
            self.arguments.shapes = {"input": Shape()}
        self._place_extra(fixed, path)
        self.params = self.arguments.inputs()
        # A method that takes at most flags works on what its object was given.
        takes_flags = all(type(each.default) is bool for each in self.arguments.params)
        self.feeds_constructor = self.constructor is not None and takes_flags
        self.own_params = self.params
        if self.constructor is not None and self.feeds_constructor:
            self.params = list(dict.fromkeys(self.constructor.inputs() + self.params))
        self.patterns: dict[tuple[str, int], Pattern | None] = {}
        self.about = {"variants": self._count_variants(), **signature.location(inner)}

    def feed_state(self) -> None:
        """To clear a line, the texts that it reads from its object must have had the input."""
        inner, _ = signature.unwrap(self.function)
        if self.constructor is None or self.feeds_constructor or inner is None:
            return
        read = {name.lstrip("_") for name in inner.__code__.co_names}
        shapes = self.constructor.shapes
        texts = [n for n in self.constructor.inputs() if shapes[n].kind in ("any", "text")]
        self.params = list(dict.fromkeys(self.params + [n for n in texts if n in read]))
        self.feeds_constructor = True

    def _needs_instance(self, cls: type) -> bool:
        for base in cls.__mro__:
            for value in vars(base).values():
                if isinstance(value, staticmethod) and value.__func__ is self.function:
                    return False
        is_bound = getattr(self.function, "__self__", None) is cls
        return not is_bound and not isinstance(self.function, type)

    def _place_extra(self, fixed: dict[str, Any], path: str) -> None:
        """Fixed values that no parameter is named for go to **kwargs."""
        known = {*self.arguments.shapes, *(self.constructor.shapes if self.constructor else ())}
        for name in fixed.keys() - known:
            if all(param.kind != KEYWORDS for param in self.arguments.params):
                raise UsageError(f"{path} has no parameter {name}, which args gives a value for")
            self.arguments.params.append(Parameter(name, KEYWORD))
            self.arguments.shapes[name] = Shape()
            self.arguments.fixed[name] = marshal.dumps(fixed[name])

    def _count_variants(self) -> int:
        ways = [self.arguments.ways(True)]
        if self.constructor is not None:
            ways.append(self.constructor.ways(self.feeds_constructor))
        guesses = len(GUESSES) if any(unknown for _, unknown in ways) else 0
        self.informed = min(max(count for count, _ in ways), MOST_VARIANTS - guesses // 2)
        self.ways: list[tuple[int, str | None]] = [(each, None) for each in range(self.informed)]
        self.ways += [(0, guess) for guess in GUESSES[:guesses]]
        if len(self.params) > 1 and self.arguments.has_kind("list", "dict"):
            self.ways.append((0, EMPTY))
        holds_objects = self.cls is not None or self.arguments.has_kind("object")
        if self.arguments.has_kind("connection", "cursor") or (
            holds_objects and "_sqlite3" in sys.modules
        ):
            self.ways.insert(MOST_VARIANTS - 1, (0, ROWS))
            self.ways += [(each, ROWS) for each in (1, 2) if each < self.informed]
        code = getattr(self.function, "__code__", None)
        if self.is_wrapped and getattr(code, "co_names", ()) == ("_GeneratorContextManager",):
            self.ways.insert(1, (0, FAILING))
        del self.ways[MOST_VARIANTS:]
        return len(self.ways)

    def _build(self, variant: int, guess: str | None) -> Any:
        """A fresh object for each input, unless the constructor is slow or works only once."""
        assert self.cls is not None and self.constructor is not None
        if not (self.keep_instance and variant == self.built_for):
            values = self.constructor.values(variant, guess)
            start = time.monotonic()
            try:
                self.instance = construct(self.cls, self.constructor.params, values)
                if self.opener:
                    getattr(self.instance, self.opener)()
            except Exception:
                if self.instance is None:
                    raise
            self.keep_instance = time.monotonic() - start > _SLOW_CONSTRUCTOR
            self.built_for: int = variant
        return self.instance

    def prepare(self, param: Any, variant: int, text: str, data: bytes) -> Callable[[], Any]:
        pattern = self.patterns.get((param, variant), MISSING)
        if pattern is MISSING:
            is_simple = self.cls is None and not self.is_wrapped
            pattern = self.arguments.pattern(*self._way(variant), param) if is_simple else None
            self.patterns[param, variant] = pattern
        if pattern is None:
            call = self._prepare_afresh(param, variant, text, data)
            return partial(_fail_inside, call) if self._way(variant)[1] == FAILING else call
        args, kwargs, gap, as_bytes = pattern
        (args if type(gap) is int else kwargs)[gap] = data if as_bytes else text
        return partial(self.function, *args, **kwargs) if kwargs else partial(self.function, *args)

    def _way(self, variant: int) -> tuple[int, str | None]:
        return self.ways[variant % len(self.ways)]

    def _prepare_afresh(self, param: Any, way: int, text: str, data: bytes) -> Callable[[], Any]:
        variant, guess = self._way(way)
        function = self.function
        is_for_constructor = self.feeds_constructor and param not in self.own_params
        if self.cls is not None and self.constructor is not None and is_for_constructor:
            cls, (args, kwargs) = (
                self.cls,
                self.constructor.make(variant, guess, param, (text, data)),
            )
            flags, named = self.arguments.make(variant, guess)

            def call_on_new() -> Any:
                instance = cls(*args, **kwargs)
                _furnish(guess, instance)
                return function(instance, *flags, **named)

            return call_on_new
        if self.cls is not None:
            instance = self._build(variant, guess)
            function = function.__get__(instance) if hasattr(function, "__get__") else function
        args, kwargs = self.arguments.make(variant, guess, param, (text, data))
        _furnish(guess, self.instance, *args, *kwargs.values())

        def call() -> Any:
            try:
                return function(*args, **kwargs)
            except TypeError as error:
                if not (self.is_wrapped and self._learn_supplied(str(error))):
                    raise
            except Exception as error:
                if run.records or not (_wants_opening(error) and self._learn_opener()):
                    raise
            return self._prepare_afresh(param, way, text, data)()

        return call

    def _learn_opener(self) -> bool:
        """An object that lacks an attribute may be one that has to be opened before use."""
        if self.cls is None or self.opener:
            return False
        for name in OPENERS:
            function, _ = signature.unwrap(getattr(self.cls, name, None))
            if function and name != self.method and function.__code__.co_argcount == 1:
                self.opener, self.keep_instance = name, False
                return True
        return False

    def _learn_supplied(self, message: str) -> bool:
        """A decorator may pass an argument itself, which shows only when the call has too many."""
        params, supplied = self.arguments.params, self.arguments.supplied
        if f"{self.method}() " not in message:
            return False
        for param in params:
            is_surplus = (
                param.kind == EITHER and "positional argument" in message and " given" in message
            )
            if param.name not in supplied and (is_surplus or f"argument '{param.name}'" in message):
                supplied.add(param.name)
                return True
        return False
