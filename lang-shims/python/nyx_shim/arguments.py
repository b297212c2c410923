"""The arguments of one function: the input in one parameter, and harmless values in the rest."""

from __future__ import annotations

import marshal

from . import signature
from .shapes import PROTECTIONS, Shape, arrange
from .signature import KEYWORDS, MISSING, REST, Parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .shapes import Input

    # Arguments by position and by name, where the input goes, and whether it goes as bytes.
    Pattern = tuple[list[Any], dict[str, Any], Any, bool]

# Tried last, for required parameters about which the code says nothing.
GUESSES = ("int", "list", "dict", "object")
# Tried after those: required collections with nothing in them, and databases with rows.
EMPTY, ROWS = "empty", "rows"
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


def is_protection(param: Parameter) -> bool:
    return param.default is True and any(word in param.name.lower() for word in PROTECTIONS)


class Arguments:
    """Makes the arguments of one function."""

    def __init__(self, function: Any, bound: int, fixed: dict[str, Any]) -> None:
        self.function = function
        self.params = signature.parameters(function, bound) if function else []
        self.shapes = _shapes(function, self.params)
        # Kept serialised, so that each call has a copy of its own to change.
        self.fixed = {name: marshal.dumps(fixed[name]) for name in fixed if name in self.shapes}
        self.supplied: set[str] = set()  # By a decorator.
        self.aims: dict[str | None, dict[str, Any]] = {}  # By guess: values that lead to a line.

    def pattern(self, variant: int, guess: str | None, chosen: str) -> Pattern | None:
        """Arguments with a gap for the input, if it goes in as it is and the rest can be reused."""
        if any(shape.kind not in _PLAIN_KINDS for shape in self._made(variant, chosen)):
            return None
        text, data = "\0gap", b"\0gap"
        args, kwargs = self.make(variant, guess, {chosen: (text, data)})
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
        is_open = param.default is None or shape.kind == "bool" or bool(shape.choices)
        return is_open and not is_protection(param)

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
        self, variant: int, guess: str | None, texts: dict[str, Input] | None = None
    ) -> tuple[list[Any], dict[str, Any]]:
        return arrange(self.params, self.values(variant, guess, texts))

    def values(
        self, variant: int, guess: str | None, texts: dict[str, Input] | None = None
    ) -> dict[str, Any]:
        """`texts` has the input, and what the runner gives other parameters, by their names."""
        values = {}
        for param in self.params:
            name, shape = param.name, self.shapes[param.name]
            if name in self.fixed:
                values[name] = self._fixed_value(name)
            elif texts and name in texts:
                as_text = shape.is_inferred and param.kind < REST and variant == shape.ways(True)
                values[name] = (Shape() if as_text else shape).make(variant, texts[name])
            elif name in self.aims.get(guess, ()):
                values[name] = self.aims[guess][name]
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
