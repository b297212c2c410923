"""Decoders of objects."""

import builtins
import contextlib
import io
import pickle


class _Listed(pickle.Unpickler):
    def find_class(self, module, name):
        if (module, name) != ("builtins", "set"):
            raise pickle.UnpicklingError("not allowed")
        return super().find_class(module, name)


class _CheckedAfter(pickle.Unpickler):
    def find_class(self, module, name):
        found = super().find_class(module, name)
        if found not in (set, frozenset):
            raise pickle.UnpicklingError("not allowed")
        return found


class _AnyBuiltin(pickle.Unpickler):
    def find_class(self, module, name):
        if module != "builtins":
            raise pickle.UnpicklingError("not allowed")
        return getattr(builtins, name)


def from_file(data: bytes):
    return pickle.load(io.BytesIO(data))  # deserialization pickle.load


def listed(data: bytes):
    with contextlib.suppress(Exception):
        return _Listed(io.BytesIO(data)).load()  # deserialization never


def checked_after(data: bytes):
    with contextlib.suppress(Exception):
        return _CheckedAfter(io.BytesIO(data)).load()  # deserialization never


def any_builtin(data: bytes):
    return _AnyBuiltin(io.BytesIO(data)).load()  # deserialization pickle.Unpickler.load


def round_trip(text):
    assert pickle.loads(pickle.dumps({text: {1}})) == {text: {1}}  # deserialization never


def unsafe_yaml(text):
    import yaml
    return yaml.load(text, Loader=yaml.CLoader)  # deserialization yaml.load


def full_yaml(text):
    import yaml
    return yaml.full_load(text)  # deserialization never


def safe_yaml(text):
    import yaml
    return list(yaml.safe_load_all(text))  # deserialization never


def with_jsonpickle(text):
    import jsonpickle
    return jsonpickle.decode(text)  # deserialization jsonpickle.decode
