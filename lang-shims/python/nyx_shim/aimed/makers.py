"""Real objects of the project's classes: from a constructor, a factory or a subclass."""

from __future__ import annotations

from .. import signature
from ..arguments import GUESSES, Arguments
from ..record import limit
from ..shapes import Shape, arrange, construct
from ..signature import MISSING, REST
from . import ducks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .project import Project

    # What to call, its arguments, and an object that it made.
    Made = tuple[Any, Arguments, Any]

_MAKING = {"get", "create", "make", "new", "open", "connect", "build", "from", "for", "factory"}
# For a required parameter whose name ends in one of the words: a database that needs no server.
_DATABASES = (
    (("uri", "url", "dsn", "connection_string"), "sqlite:///:memory:"),
    (("uri", "url", "dsn", "database", "db", "path", "file", "filename"), ":memory:"),
)
_MOST_CANDIDATES, _DEEPEST = 8, 2


def _last_word(cls: type) -> str:
    name = cls.__name__.removesuffix("Base") or cls.__name__
    return name[max((at for at, each in enumerate(name) if each.isupper()), default=0) :].lower()


def _is_factory(function: Any, cls: type, family: list[type]) -> bool:
    words = function.__name__.lower().split("_")
    if function.__name__.startswith("_") or _MAKING.isdisjoint(words):
        return False
    named = {each.__name__ for each in family}.intersection(function.__code__.co_names)
    return bool(named) or words[-1] == _last_word(cls) or cls.__name__ in (function.__doc__ or "")


def _settings(arguments: Arguments) -> Iterator[dict[str, Any]]:
    yield {}
    required = [each.name for each in arguments.free() if each.default is MISSING]
    for words, value in _DATABASES:
        if names := [name for name in required if name.lower().endswith(words)]:
            yield dict.fromkeys(names, value)


def _attempt(maker: Any, arguments: Arguments, guess: str | None, variant: int = 0) -> Any:
    try:
        return construct(maker, arguments.params, arguments.values(variant, guess))
    except (Exception, SystemExit):
        return None


def _shape_of(made: Made, name: str) -> Shape:
    """The input goes to each text that the maker takes."""
    maker, arguments, _ = made
    shape = Shape("own", name)
    for param in arguments.free():
        field = arguments.shapes[param.name]
        is_given = param.kind < REST and (param.default is MISSING or type(param.default) is str)
        if is_given and field.kind in ("any", "text"):
            shape.fields[param.name] = field

    def build(texts: dict[str, Any], has_input: bool) -> Any:
        values = arguments.values(0, None)
        if not has_input:
            return construct(maker, arguments.params, values)
        args, kwargs = arrange(arguments.params, {**values, **texts})
        return maker(*args, **kwargs)

    shape.build = build
    return shape


class Makers:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.sought: list[type] = []  # The classes whose makers are being tried.

    def adopt(self, arguments: Arguments) -> None:
        """Give a real object to each required parameter that is meant for one of the project's."""
        for param in arguments.free() if len(self.sought) < _DEEPEST else ():
            if param.default is not MISSING or param.kind >= REST:
                continue
            declared = arguments.shapes[param.name].cls
            used = ducks.attributes(arguments.function, param.name)
            cls = declared or ducks.class_with(used, param.name, self.project)
            if cls is None or cls in self.sought or not self.project.owns(cls):
                continue
            made = self.find(cls, "", {})
            if made is None or (declared and made[0] is cls and not made[1].fixed):
                continue
            shape = _shape_of(made, param.name)
            if ducks.is_served(used, made[2], shape.fields):
                arguments.shapes[param.name] = shape

    def find(self, cls: type, method: str, fixed: dict[str, Any]) -> Made | None:
        """The first maker that works and whose object has `method` as `cls` has it."""
        self.sought.append(cls)
        try:
            return self._by_itself(cls, method, fixed) or self._by_others(cls, method, fixed)
        finally:
            self.sought.pop()

    def _arguments(self, maker: Any, fixed: dict[str, Any]) -> Arguments:
        arguments = Arguments(*signature.unwrap(maker), fixed)
        self.adopt(arguments)
        return arguments

    def _by_itself(self, cls: type, method: str, fixed: dict[str, Any]) -> Made | None:
        arguments = self._arguments(cls, fixed)
        count, is_unknown = arguments.ways(False)
        # A method's own target goes through the other ways too.
        ways: list[tuple[str | None, int]] = [
            (None, each) for each in range(count if method else 1)
        ]
        ways += [(guess, 0) for guess in GUESSES if is_unknown and method]
        for way in ways:
            if (instance := _attempt(cls, arguments, *way)) is not None:
                return cls, arguments, instance
        return None

    def _candidates(self, cls: type) -> list[Any]:
        """Factories come first, since they also set their objects up."""
        found = self.project.definitions(cls.__name__, f"_{_last_word(cls)}(")
        family = [cls]
        for each in family:
            family += filter(self.project.owns, type.__subclasses__(each))
        factories = [
            getattr(cls, name)
            for name, member in vars(cls).items()
            if type(member) is classmethod and _MAKING.intersection(name.split("_"))
        ]
        factories += [f for f in found if not isinstance(f, type) and _is_factory(f, cls, family)]
        return [*factories[:_MOST_CANDIDATES], *family[:_MOST_CANDIDATES]]

    def _by_others(self, cls: type, method: str, fixed: dict[str, Any]) -> Made | None:
        for maker in self._candidates(cls):
            for settings in _settings(Arguments(*signature.unwrap(maker), fixed)):
                arguments = self._arguments(maker, {**settings, **fixed})
                instance = _attempt(maker, arguments, None)
                kind = type(instance)
                if issubclass(kind, cls) and ducks.member(kind, method) is ducks.member(
                    cls, method
                ):
                    limit(
                        f"The {cls.__name__} was a {kind.__name__} from {maker.__qualname__}(); "
                        "one that is made in another way may differ."
                    )
                    return maker, arguments, instance
        return None
