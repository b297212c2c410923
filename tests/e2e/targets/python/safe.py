"""Functions without a flaw. Those that check how Python behaves would raise on every input."""

import ast
import collections
import dataclasses
import importlib
import inspect
import io
import os
import pickle
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import traceback
import types
import zipfile

BASE = tempfile.mkdtemp()


def eval_sees_its_caller(text):
    local = 2
    assert eval(" local * len(BASE)") == 2 * len(BASE)
    exec("local = 3")
    assert local == 2
    scope = {}
    exec("def typed(value: int): pass", scope)
    assert scope["typed"].__annotations__ == {"value": int}


def types_are_themselves(text):
    db = sqlite3.connect(":memory:")
    assert type(db) is sqlite3.Connection and type(db.cursor()) is sqlite3.Cursor
    assert inspect.isclass(subprocess.Popen) and isinstance(eval, types.BuiltinFunctionType)
    assert "input" in inspect.signature(subprocess.Popen.communicate).parameters
    assert pickle.loads(pickle.dumps(os.stat)) is os.stat and os.stat in os.supports_fd
    assert shutil.rmtree.avoids_symlink_attacks

    class Holder:
        stat = os.stat

    assert Holder().stat(BASE)


def starts_clean(text):
    assert sys.argv == [__file__] and __name__ == "safe"
    assert not any(os.path.exists(os.path.join(each, "nyx_worker.py")) for each in sys.path)


def runtime_writes_code(text):
    name = "".join(filter(str.isalpha, text)) or "field"
    collections.namedtuple("Row", [name])
    dataclasses.make_dataclass("Row", [name])


def only_parses(text):
    try:
        compile(text, "<rule>", "exec")
        ast.literal_eval(text)
    except (SyntaxError, ValueError):
        traceback.format_exc()


def imports_from_a_table(text):
    importlib.import_module({"colours": "colorsys"}.get(text, "bisect"))


def list_with_punctuation(text):
    subprocess.run(("echo", ";", "|", text))


def refused_by_popen(text):
    try:
        subprocess.run(["echo", 1, text])
    except TypeError:
        pass


def extra_words_for_a_shell(text):
    subprocess.run(["echo ready", text], shell=True)


def quoted_shell_input(text):
    subprocess.run(["sh"], input="echo " + shlex.quote(text), text=True)


def input_is_data(text):
    subprocess.run(["cat"], input="echo " + text, text=True)


def checked_by_character(text):
    for character in text:
        if character not in "abcdefghijklmnopqrstuvwxyz0123456789":
            raise ValueError(character)
    os.system(f"echo {text}")


def binds_values(text):
    sqlite3.connect(":memory:").execute("SELECT :text", {"text": text})


def extracts_zip(text):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(text, "")
    zipfile.ZipFile(packed).extractall(BASE)


def drops_characters(text):
    os.system("echo " + "".join(each for each in text if each.isalnum()))


def escapes_characters(text):
    escaped = []
    for each in text:
        escaped.append("''" if each == "'" else each)
    sqlite3.connect(":memory:").execute("SELECT '%s'" % "".join(escaped))


def protected_by_default(text, escape=True):
    os.system("echo " + (shlex.quote(text) if escape else text))
