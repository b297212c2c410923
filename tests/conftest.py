"""Targets run on a Python with no packages, whatever the machine's own would load."""

import os
import venv

import pytest


@pytest.fixture(scope="session", autouse=True)
def bare_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare-python")
    venv.create(folder, symlinks=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
        yield
