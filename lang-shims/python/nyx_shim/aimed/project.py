"""The classes and functions of the package that a target is in."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_LEFT_OUT = ("test", "conftest", "setup", "noxfile", "manage", "__main__", "vendor", "example")
_MOST_FILES, _MOST_IMPORTS = 500, 24


def _is_wanted(name: str) -> bool:
    return name.isidentifier() and not name.startswith(_LEFT_OUT)


class Project:
    def __init__(self, root: str, function: Any) -> None:
        self.root = os.path.join(root, "")
        self.top = str(function.__module__).partition(".")[0]
        self.folder = os.path.dirname(function.__code__.co_filename)

    def owns(self, value: Any) -> bool:
        module = sys.modules.get(getattr(value, "__module__", ""))
        file = getattr(module, "__file__", None) or ""
        return file.startswith(self.root) and "-packages/" not in file

    def _sources(self) -> Iterator[tuple[str, str]]:
        """Each module's name and file. Outside a package, those beside the target's."""
        package = next(iter(getattr(sys.modules.get(self.top), "__path__", ())), None)
        for folder, folders, files in os.walk(package or self.folder):
            folders[:] = sorted(filter(_is_wanted, folders)) if package else []
            above = (self.top + folder[len(package) :]).split("/") if package else []
            for stem, extension in map(os.path.splitext, sorted(files)):
                if extension == ".py" and _is_wanted(stem):
                    name = ".".join([*above, stem]).removesuffix(".__init__")
                    yield name, os.path.join(folder, stem + extension)

    def definitions(self, *words: str) -> list[Any]:
        """What the modules whose text has one of `words` define. They are imported for it."""
        found: list[Any] = []
        imports = 0
        for _, (name, path) in zip(range(_MOST_FILES), self._sources()):
            try:
                with open(path, encoding="latin-1") as file:
                    text = file.read()
                if not any(word in text for word in words):
                    continue
                if name not in sys.modules and imports < _MOST_IMPORTS:
                    imports += 1
                    __import__(name)
                values = list(vars(sys.modules[name]).values())
            except (Exception, SystemExit):
                continue  # It may need a package that is not installed.
            # Asking any other object for its module might run its code.
            kinds = (type, type(_is_wanted))
            code = [each for each in values if issubclass(type(each), kinds)]
            found += [each for each in code if each.__module__ == name and self.owns(each)]
        return list(dict.fromkeys(found))
