"""Learn which parts of a JSON body the application asks for.

The runner also tries an object and a list where the code wants a string. So only what cannot be
done to a string counts as reading inside a value.
"""

from __future__ import annotations

import json
import sys
from typing import Any

from . import reads


class _List(list[Any]):
    path = ""

    def _note_item(self) -> None:
        """Code loops over strings too, so only a plural name is believed."""
        if self.path.endswith(("s.", "list.", "List.")) and not self.path.endswith(("ss.", "us.")):
            reads.note("json", self.path + "0", 1)

    def __iter__(self) -> Any:
        self._note_item()
        return super().__iter__()

    def __radd__(self, other: Any) -> Any:
        self._note_item()
        return other + self[:]

    def __reduce_ex__(self, protocol: Any) -> Any:
        return list, (self[:],)


class _Object(dict[str, Any]):
    path = ""

    def _note(self, key: object, most_depth: int = 100) -> None:
        if isinstance(key, str):
            reads.note("json", self.path + key, most_depth)

    def __getitem__(self, key: str) -> Any:
        self._note(key)
        return super().__getitem__(key)

    def __contains__(self, key: object) -> bool:
        if self.path and not len(self):
            return reads.is_learning()  # The code then takes the key, if it wanted an object.
        self._note(key)
        return super().__contains__(key)

    def __bool__(self) -> bool:
        """After `get_json() or {}`, the reads would go to another object."""
        return reads.is_learning() or len(self) > 0

    def __iter__(self) -> Any:
        if not self.path:
            self._note("*")
        return super().__iter__()

    def _default(self, key: str, default: Any) -> Any:
        self._note(key)
        if type(default) is list:
            self._note(f"{key}.0")
        return _watch(default, f"{self.path}{key}.") if type(default) is dict else default

    def get(self, key: str, default: Any = None) -> Any:
        return super().get(key, self._default(key, default))

    def pop(self, key: str, *default: Any) -> Any:
        self._default(key, default[0] if default else None)
        return super().pop(key, *default)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return dict, (list(dict.items(self)),)


def _through_all(name: str) -> Any:
    def method(self: _Object) -> Any:
        # An encoder asks any value for its items.
        self._note("*", 1 if self.path else 100)
        return getattr(dict, name)(self)

    return method


for _name in ("keys", "values", "items"):
    setattr(_Object, _name, _through_all(_name))


def _watch(value: Any, path: str) -> Any:
    watched: _List | _Object
    if type(value) is list:
        watched = _List(_watch(each, path + "0.") for each in value)
    elif type(value) is dict:
        watched = _Object((key, _watch(each, f"{path}{key}.")) for key, each in value.items())
    else:
        return value
    watched.path = path
    return watched


def start(body: bytes) -> None:
    """Hook the decoder, which serves every framework and code that parses the body itself."""
    decoder: Any = json.JSONDecoder
    real, text = decoder.decode, body.decode(errors="replace")

    def decode(self: Any, s: str, *args: Any, **kwargs: Any) -> Any:
        if s != text or not reads.asker(sys._getframe(1)):
            return real(self, s, *args, **kwargs)
        reads.note("json", "")
        return _watch(real(self, s, *args, **kwargs), "")

    decoder.decode = decode
    reads.undo.append(lambda: setattr(decoder, "decode", real))
