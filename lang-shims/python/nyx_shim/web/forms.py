"""The inputs that a handler declares by naming a form, a serializer or a model."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

from .. import record
from . import models, patterns, routes
from .functions import function_of
from .routes import Input

# Values for the fields that refuse "1", by the class of the field or of one of its validators.
VALUES = {
    **dict.fromkeys(("EmailField", "Email"), "a@example.test"),
    **dict.fromkeys(("URLField", "URL"), "https://example.test/"),
    **dict.fromkeys(("UUIDField", "UUID"), "00000000-0000-4000-8000-000000000001"),
    **dict.fromkeys(("GenericIPAddressField", "IPAddressField", "IPAddress"), "127.0.0.1"),
    **{"DateField": "2020-01-01", "DateTimeField": "2020-01-01 00:00:00", "TimeField": "12:00"},
}
_READS_JSON = {"json", "get_json", "loads", "body", "data", "get_data"}


def _choice(choices: Any) -> str | None:
    """Choices that come from a database or a function are not asked for."""
    for each in choices if isinstance(choices, (list, tuple, dict)) else ():
        key = each[0] if isinstance(each, (list, tuple)) else each
        if key not in (None, ""):
            return str(key)
    return None


def _value(kinds: list[type], choices: Any, shortest: int, regex: Any) -> str:
    known = next((VALUES[each.__name__] for each in kinds if each.__name__ in VALUES), None)
    pattern = getattr(regex, "pattern", None)
    made = patterns.matching(pattern, shortest) if pattern else "1" * max(shortest, 1)
    return _choice(choices) or known or made


def _input(place: str, name: str, kinds: list[type], value: str) -> Input:
    is_file = any(each.__name__ == "FileField" for each in kinds)
    return ("file", name, "1") if is_file else (place, name, value)


def _of_django(fields: dict[str, Any], place: str) -> Iterator[Input]:
    for name, field in fields.items():
        if not getattr(field, "read_only", False):
            state, kinds = vars(field), list(type(field).__mro__)
            choices = state.get("_choices") or state.get("choice_strings_to_values")
            shortest = state.get("min_length") or 0
            value = _value(kinds, choices, shortest, state.get("_regex"))
            yield _input(place, name, kinds, str(state.get("min_value") or value))


def _of_wtforms(form: type, place: str) -> Iterator[Input]:
    for name, field in (item for each in form.__mro__ for item in vars(each).items()):
        if type(field).__name__ == "UnboundField":
            checks = field.kwargs.get("validators") or [*field.args, None, ()][1] or ()
            kinds = [*field.field_class.__mro__, *map(type, checks)]
            lengths = [each.min for each in checks if type(each).__name__ == "Length"]
            regexes = [each.regex for each in checks if type(each).__name__ == "Regexp"]
            value = _value(kinds, field.kwargs.get("choices"), max([0, *lengths]), [*regexes, 0][0])
            yield _input(place, name, kinds, value)


def _is_a(value: Any, module: str, name: str) -> bool:
    return issubclass(value, getattr(sys.modules.get(module), name, ()))


def declared(method: str, handler: Any, owner: type | None) -> list[Input]:
    """Where a form cannot be read, its fields are still learnt as the handler asks for them."""
    found: list[Input] = []
    try:
        found.extend(_declared(method, handler, owner))
    except Exception as error:
        record.limit(f"A form's fields got no values of their own: {type(error).__name__}.")
    return found


def _declared(method: str, handler: Any, owner: type | None) -> Iterator[Input]:
    function = function_of(handler)
    if function is None:
        return
    words = set(function.__code__.co_names)
    place = "query" if words & {"GET", "args"} and not words & {"POST", "form"} else "form"
    if place == "form" and method == "GET":
        return
    attributes = (getattr(owner, name, None) for name in ("form_class", "serializer_class"))
    named: list[Any] = [*attributes, *routes.referenced(function)]
    for each in (each for each in named if issubclass(type(each), type)):
        if _is_a(each, "django.forms", "BaseForm"):
            yield from _of_django(each.base_fields, place)
        elif _is_a(each, "rest_framework.serializers", "Serializer"):
            yield from _of_django(each._declared_fields, place.replace("form", "json"))
        elif _is_a(each, "wtforms.form", "BaseForm"):
            yield from _of_wtforms(each, place)
        elif _is_a(each, "pydantic.main", "BaseModel"):
            for _, name, value in models.leaves("", models.example_of_model(each), handler):
                yield "json" if words & _READS_JSON else place, name, value
