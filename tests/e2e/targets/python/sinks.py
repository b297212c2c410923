"""One flawed function for each way to reach a sink."""

import ast
import asyncio
import glob
import importlib
import importlib.util
import io
import os
import pty
import runpy
import shutil
import sqlite3.dbapi2
import subprocess
import tarfile
import tempfile
import timeit
import types
from os import popen
from pathlib import Path

BASE = tempfile.mkdtemp()
DB = sqlite3.dbapi2.connect(":memory:")


def imported_name(text):
    popen("echo " + text).read()  # command-injection os.popen


def spawn(text):
    os.spawnlp(os.P_WAIT, "sh", "sh", "-c", "echo " + text)  # command-injection os.spawnlp


def posix_spawn(text):
    os.posix_spawnp("sh", ["sh", "-c", "echo " + text], {})  # command-injection os.posix_spawnp


def replace_process(text):
    os.execlp("sh", "sh", "-c", "echo " + text)  # command-injection os.execlp


def terminal(text):
    pty.spawn(["sh", "-c", "echo " + text])  # command-injection pty.spawn


def shell_input(text):
    subprocess.run(["sh"], input=f"echo {text}", text=True)  # command-injection subprocess.run


def shell_communicate(text):
    shell = subprocess.Popen(["sh"], stdin=subprocess.PIPE)
    shell.communicate(f"echo {text}".encode())  # command-injection subprocess.Popen


def shell_in_pieces(text):
    with subprocess.Popen(["sh"], stdin=subprocess.PIPE, text=True) as shell:
        shell.stdin.write("echo '")
        shell.stdin.write(text + "'\n")  # command-injection subprocess.Popen


async def async_shell_input(text):
    shell = await asyncio.create_subprocess_exec("sh", stdin=subprocess.PIPE)
    await shell.communicate(b"echo " + text.encode())  # command-injection asyncio.create_subprocess_exec


def written_script(text):
    script = Path(BASE, "job.sh")
    script.write_text(f"#!/bin/sh\necho {text}\n")
    script.chmod(0o700)
    subprocess.run([script])  # command-injection subprocess.run


def temporary_file(text):
    tempfile.NamedTemporaryFile(prefix=text, dir=BASE)  # path-traversal tempfile.NamedTemporaryFile


def copy(text):
    shutil.copy(__file__, os.path.join(BASE, text))  # path-traversal shutil.copy


def make_folders(text):
    os.makedirs(f"{BASE}/{text}/cache", exist_ok=True)  # path-traversal os.makedirs


def list_if_folder(text):
    folder = Path(BASE, text)
    if folder.is_dir():
        return list(folder.iterdir())  # path-traversal pathlib.Path.iterdir


def remove_if_there(text):
    if os.access(f"{BASE}/{text}", os.F_OK):
        os.unlink(f"{BASE}/{text}")  # path-traversal os.unlink


def match_files(text):
    return glob.glob(f"{BASE}/{text}/*.log")  # path-traversal glob.glob


def open_database(text):
    sqlite3.connect(f"{BASE}/{text}.db").close()  # path-traversal sqlite3.connect


def extract(text):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.addfile(tarfile.TarInfo(text))
    packed.seek(0)
    with tarfile.open(fileobj=packed) as archive:
        archive.extraction_filter = lambda member, _: member
        archive.extractall(BASE)  # path-traversal tarfile.TarFile.extractall


def load_file(text):
    importlib.util.spec_from_file_location("x", f"{BASE}/{text}.py")  # path-traversal importlib.util.spec_from_file_location


def run_file(text):
    runpy.run_path(f"{BASE}/{text}")  # path-traversal runpy.run_path


def import_by_name(text):
    importlib.import_module(text)  # reaches importlib.import_module


def import_builtin(text):
    __import__(text)  # reaches __import__


def compile_then_exec(text):
    code = compile("value = " + text, "rule", "exec")
    exec(code, {})  # code-injection exec


def parse_then_eval(text):
    code = compile(ast.parse(text, mode="eval"), "<rule>", "eval")
    return eval(code)  # code-injection eval


def compile_to_function(text):
    types.FunctionType(compile(text, "<rule>", "exec"), {})()  # code-injection types.FunctionType


def mapped_eval(text):
    return list(map(eval, [text]))  # code-injection eval


def timed(text):
    timeit.timeit(text, number=1)  # code-injection timeit.timeit


def script(text):
    DB.executescript(f"SELECT '{text}';")  # sql-injection sqlite3.Connection.executescript


def many(text):
    DB.cursor().executemany(f"INSERT INTO {text} VALUES (?)", iter([[1]]))  # sql-injection sqlite3.Cursor.executemany


class _Logged(sqlite3.Connection):
    pass


def factory(text):
    db = sqlite3.connect(":memory:", factory=_Logged)
    db.execute(f"SELECT '{text}'")  # sql-injection sqlite3.Connection.execute


class ByHand:
    def mangled(self, text):
        __nyx_probe("shell", "echo " + text)  # command-injection shell
