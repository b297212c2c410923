"""Find the source of an installed package, without importing it."""

from __future__ import annotations

import importlib.metadata
import os
import sys
from importlib.machinery import PathFinder

from .surface import is_private

_NOT_EXPORTED = {"test", "tests", "testing", "vendor", "externals", "__pycache__"}


def locate(name: str) -> tuple[str, str, list[str]] | None:
    """A package's name for importing, the folder that holds it, and its files from there."""
    names = [name, name.replace("-", "_")]
    try:
        files = importlib.metadata.files(name) or []
        names += sorted(
            {each.parts[0].removesuffix(".py") for each in files if each.suffix == ".py"},
            key=is_private,
        )
    except (importlib.metadata.PackageNotFoundError, ValueError):
        pass
    for each in names:
        top = each.partition(".")[0]
        spec = PathFinder.find_spec(top, sys.path) if top.isidentifier() else None
        if spec and spec.submodule_search_locations:
            folder = next(iter(spec.submodule_search_locations))
            return each, os.path.dirname(folder), _sources(folder)
        if spec and spec.origin and spec.origin.endswith(".py"):
            return each, os.path.dirname(spec.origin), [os.path.basename(spec.origin)]
    return None


def _sources(package: str) -> list[str]:
    found = []
    for folder, folders, files in os.walk(package):
        folders[:] = sorted(set(folders) - _NOT_EXPORTED)
        found += [os.path.join(folder, each) for each in sorted(files) if each.endswith(".py")]
    return [os.path.relpath(each, os.path.dirname(package)) for each in found]
