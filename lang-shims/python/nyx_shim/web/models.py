"""Values for FastAPI's parameters and pydantic's models, checked by their own validation."""

from __future__ import annotations

import functools
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

from . import patterns, routes
from .routes import Input

Schema = dict[str, Any]
Path = tuple[Any, ...]

# Stands for an upload, or for raw bytes.
FILE = b"1"
FORMATS = {
    "email": "a@example.test",
    **dict.fromkeys(("uri", "url", "multi-host-uri"), "https://example.test/"),
    **dict.fromkeys(("uuid", "uuid4"), "00000000-0000-4000-8000-000000000001"),
    **dict.fromkeys(("ipv4", "ipvanyaddress", "ipv4network", "ipvanynetwork"), "127.0.0.1"),
    **{"ipv6": "::1", "date": "2020-01-01", "date-time": "2020-01-01T00:00:00Z"},
    **{"time": "12:00:00", "duration": "PT1S", "json-string": "{}", "base64": "MQ=="},
    "binary": FILE,
}
# Tried in turn where a validator of the application's own refuses a value.
TEXTS = (
    *("example", "a@example.test", "https://example.test/", "example.test", "Example-pass-1234"),
    *("/example", "example.txt", "Ada Example", "127.0.0.1", "2020-01-01", "EXAMPLE", "12345"),
    *("2090-01-01", "2090-01-01T00:00:00Z"),
)
NUMBERS = (2, 10, 100, 2020, 0)
_DEEPEST, _MOST_ROUNDS = 8, 24


def alias(field: Any) -> str:
    return str(getattr(field, "validation_alias", None) or field.alias)


def _number(schema: Schema) -> float:
    step = schema.get("multipleOf", 1)
    low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf) + 1)
    high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf) - 1)
    if low > high:  # Less than 1 between exclusive bounds.
        return float((low + high) / 2)
    value = math.ceil(min(max(1, low), high) / step) * step
    value = value if value <= high else high
    return int(value) if value == int(value) else float(value)


def _text(schema: Schema) -> Any:
    if schema.get("format") in FORMATS:
        return FORMATS[schema["format"]]
    if schema.get("contentMediaType") == "application/octet-stream":
        return FILE
    shortest = schema.get("minLength", 0)
    if "pattern" in schema:
        return patterns.matching(schema["pattern"], shortest)
    return "1" * max(shortest, 1)


class _Example:
    """A value for a schema, with a choice at each leaf that moves on when it is refused."""

    def __init__(self, schema: Schema) -> None:
        self.definitions = schema.get("$defs") or schema.get("definitions") or {}
        self.schema = schema
        self.choices: dict[Path, int] = {}
        self.leaves: list[Path] = []

    def _resolve(self, schema: Any) -> Schema:
        schema = schema if isinstance(schema, dict) else {}
        options = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
        if "$ref" in schema:
            inner = self.definitions.get(schema["$ref"].rpartition("/")[2], {})
        elif options:
            # Text can carry an attack, so it is the best of a union.
            inner = min(options, key=lambda x: (x.get("type") == "null", x.get("type") != "string"))
        else:
            return dict(schema)
        return {**schema, **self._resolve(inner)}

    def _candidates(self, schema: Schema) -> Iterator[Any]:
        if "const" in schema or "enum" in schema:
            yield from schema.get("enum") or [schema["const"]]
            return
        given = [schema.get("default"), *(schema.get("examples") or ()), schema.get("example")]
        yield from (each for each in given if isinstance(each, (str, int, float)) and each != "")
        if schema.get("type") == "boolean":
            yield from (True, False)
        elif schema.get("type") in ("integer", "number"):
            yield from (_number(schema), *NUMBERS)
        else:
            yield from (_text(schema), *TEXTS)

    def build(self, given: Any, path: Path = ()) -> Any:
        schema = self._resolve(given)
        if schema.get("type") == "array":
            items = schema.get("prefixItems") or [schema.get("items")] * schema.get("minItems", 1)
            items = items or [schema.get("items")]
            built = [self.build(each, (*path, at)) for at, each in enumerate(items)]
            return [each for each in built if each is not None]
        if schema.get("type") == "object" or "properties" in schema:
            return self._object(schema, path)
        self.leaves.append(path)
        candidates, choice = list(self._candidates(schema)), self.choices.get(path, 0)
        return candidates[choice] if choice < len(candidates) else None

    def _object(self, schema: Schema, path: Path) -> Any:
        fields, required = schema.get("properties", {}), schema.get("required", ())
        if len(path) > _DEEPEST:
            return None
        if not fields and isinstance(schema.get("additionalProperties"), dict):
            inner = self.build(schema["additionalProperties"], (*path, "key"))
            return {} if isinstance(inner, str) else {"key": inner}
        names = [name for name in fields if name in required or name not in path]
        built = {name: self.build(fields[name], (*path, name)) for name in names}
        return {name: value for name, value in built.items() if value is not None}

    def refuse(self, location: Path) -> None:
        """Move on at the leaves of an error, whose location may also name a union's members."""
        known = {part for leaf in self.leaves for part in leaf}
        where = tuple(part for part in location if part in known)
        for leaf in self.leaves:
            if leaf[: len(where)] == where:
                self.choices[leaf] = self.choices.get(leaf, 0) + 1


def _schema(field: Any) -> Schema:
    if hasattr(field, "_type_adapter"):
        return dict(field._type_adapter.json_schema())
    pydantic = sys.modules.get("pydantic.v1.schema") or sys.modules["pydantic.schema"]
    models = pydantic.get_flat_models_from_field(field, set())
    names = pydantic.get_model_name_map(models)
    schema, definitions, _ = pydantic.field_schema(field, model_name_map=names)
    return {**schema, "definitions": definitions}


def _locations(errors: Any) -> Iterator[Path]:
    if isinstance(errors, list):
        for each in errors:
            yield from _locations(each)
    elif isinstance(errors, dict):
        yield tuple(errors["loc"])
    elif hasattr(getattr(errors, "exc", None), "errors"):  # Pydantic 1 nests its errors.
        yield from _locations(errors.exc.errors())
    elif errors:
        yield errors.loc_tuple()


def _has_file(value: Any) -> bool:
    if isinstance(value, (dict, list)):
        return any(map(_has_file, value.values() if isinstance(value, dict) else value))
    return value is FILE


def _search(schema: Schema, errors_of: Callable[[Any], Any]) -> Any:
    """A value that has no errors, or else the one with the fewest."""
    example = _Example(schema)
    best, fewest = None, math.inf
    for _ in range(_MOST_ROUNDS):
        example.leaves.clear()
        value = example.build(example.schema)
        if value is None or _has_file(value):
            return value if best is None else best
        try:
            locations = set(_locations(errors_of(value)))
        except Exception:  # A validator of the application's own, which fails in its own way.
            return value
        if len(locations) < fewest:
            best, fewest = value, len(locations)
        if not locations:
            break
        for location in locations:
            example.refuse(location)
    return best


_examples: dict[str, Any] = {}


def example(field: Any) -> Any:
    """A value for one of FastAPI's parameters. Many routes have parameters that are alike."""
    info = field.field_info
    kind = id(getattr(info, "annotation", field))
    key = f"{kind} {getattr(info, 'metadata', '')} {info.default!r}"
    if key not in _examples:
        try:
            _examples[key] = _search(_schema(field), lambda x: field.validate(x, {}, loc=())[1])
        except Exception:  # A type with no schema.
            _examples[key] = None
    return "1" if _examples[key] is None else _examples[key]


@functools.cache
def example_of_model(model: Any) -> Any:
    is_current = hasattr(model, "model_validate")

    def errors_of(value: Any) -> Any:
        try:
            (model.model_validate if is_current else model.parse_obj)(value)
        except sys.modules["pydantic"].ValidationError as error:
            return error.errors()
        return None

    try:
        return _search(model.model_json_schema() if is_current else model.schema(), errors_of) or []
    except Exception:  # A type with no schema.
        return []


def leaves(name: str, value: Any, handler: Any) -> Iterator[Input]:
    """The inputs of a JSON value."""
    prefix = name + "." if name else ""
    if value == {}:
        # An object of any shape: the handler's own words are the best guess at its keys.
        words = [each for each in routes.constants(handler) if each.isidentifier()]
        value = dict.fromkeys(words[:12] or ["key"], "1")
    if isinstance(value, (dict, list)):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(f"{prefix}{key}", each, handler)
    elif value is FILE and not name:
        yield "body", "", "1"
    else:
        yield "json", name, "1" if value is FILE else value
