"""Fields that the project works out itself, such as a digest, and that no caller's text gets to."""

from __future__ import annotations

import sys

from . import signature
from .arguments import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .shapes import Shape

# The first is given twice, which tells a digest from a counter or a random id.
_TEXTS = ("firstword", "firstword", "anotherlongerword")


def _returns(member: Any, cls: type) -> bool:
    function, _ = signature.unwrap(member)
    hint = signature.hints_of(function).get("return") if function else None
    return hint is cls or (type(hint) is str and hint.strip("'\"") == cls.__name__)


def _makers(cls: type, owner: Any, receiver: Callable[[], Any]) -> Iterator[Any]:
    """What is declared to return a `cls`: in its module, on itself, or on the target's object."""
    for member in list(vars(sys.modules[cls.__module__]).values()):
        if type(member) is type(_makers) and _returns(member, cls):
            yield member
    for name, member in vars(cls).items():
        if type(member) in (classmethod, staticmethod) and _returns(member.__func__, cls):
            yield getattr(cls, name)
    for base in getattr(owner, "__mro__", ()):
        for name, member in vars(base).items():
            if type(member) is type(_makers) and _returns(member, cls):
                yield getattr(receiver(), name)


def _samples(maker: Any) -> list[Any]:
    arguments = Arguments(*signature.unwrap(maker), {})
    takers = [name for name in arguments.inputs() if arguments.shapes[name].kind in ("any", "text")]
    calls = [arguments.make(0, None, dict.fromkeys(takers, (each, b""))) for each in _TEXTS]
    return [maker(*args, **kwargs) for args, kwargs in calls]


def _is_digest(values: list[Any]) -> bool:
    first, again, other = values
    if {type(each) for each in values} != {str} or _TEXTS[0][:3] in first.lower():
        return False
    return bool(first == again != other and len(first) == len(other))


def keep_input_out(shape: Shape, owner: Any, receiver: Callable[[], Any]) -> None:
    """Each field in which every maker puts a digest of its text gets one of those, and no input."""
    try:
        made = [_samples(maker) for maker in _makers(shape.cls, owner, receiver)]
    except (Exception, SystemExit):
        return  # What a maker would put there is not known, so any field may hold the input.
    for name, field in shape.fields.items():
        values = [[getattr(each, name, None) for each in samples] for samples in made]
        if values and all(map(_is_digest, values)):
            field.choices = values[0][:1]
