"""The Python worker, on the interpreter that has the tests' packages."""

import contextlib
import sys

import shim_worker


def started(project, python=sys.executable):
    return shim_worker.started("python", project, program=python)


@contextlib.contextmanager
def loaded(project, file, function, python=sys.executable, **settings):
    with started(project, python) as worker:
        yield worker.load(project, file, function, **settings)
