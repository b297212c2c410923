"""Which definitions use which, and so which of them may reach a sink."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable
from typing import Any

from .index import Index, Unit, dotted, is_standard

# The names of the language's own library that start like these may lead to a sink.
SINKS = (
    *("open", "eval", "exec", "compile", "__import__", "__nyx_probe", "io.open", "io.FileIO"),
    *("os.system", "os.popen", "os.exec", "os.spawn", "os.posix_spawn", "os.open", "os.listdir"),
    *("os.scandir", "os.walk", "os.fwalk", "os.mkdir", "os.makedirs", "os.remove", "os.unlink"),
    *("os.rmdir", "os.rename", "os.replace", "os.link", "os.symlink", "os.chmod", "os.chown"),
    *("os.chdir", "os.truncate", "os.utime", "posix.", "subprocess.", "pty.", "webbrowser."),
    *("asyncio.create_subprocess", "asyncio.subprocess.", "asyncio.open_connection", "shutil."),
    *("glob.", "tempfile.", "tarfile.", "zipfile.", "gzip.open", "gzip.GzipFile", "bz2.", "lzma."),
    *("codecs.open", "configparser.", "fileinput.", "linecache.", "filecmp.", "mailbox.", "wave."),
    *("tokenize.open", "netrc.", "logging.FileHandler", "logging.handlers.", "logging.config."),
    *("sqlite3.", "dbm.", "shelve.", "pickle.load", "pickle.Unpickler", "_pickle.", "xml."),
    *("urllib.request.", "http.client.", "http.server.", "socket.", "ftplib.", "smtplib."),
    *("imaplib.", "poplib.", "telnetlib.", "xmlrpc.", "importlib.", "imp.", "runpy.", "pkgutil."),
    *("pydoc.", "timeit.", "code.", "pdb.", "cProfile.", "profile.", "doctest.", "ctypes.CDLL"),
    "types.FunctionType",
)
# Methods that are sinks on the objects that usually have them.
SINK_METHODS = {
    *("execute", "executemany", "executescript", "exec_driver_sql", "raw", "extra", "fetchrow"),
    *("fetchval", "open", "read_text", "read_bytes", "write_text", "write_bytes", "unlink"),
    *("mkdir", "rmdir", "touch", "iterdir", "glob", "rglob", "rename", "symlink_to", "chmod"),
    *("extract", "extractall", "xpath", "iterfind", "findtext", "from_string", "search_s"),
    *("send_header", "putheader", "urlopen", "communicate"),
}
# A method with one of these names is nearly always a built-in type's.
_EVERYDAY = {name for kind in (str, bytes, list, dict, set) for name in dir(kind)} - {"__call__"}
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__call__", "__enter__", "__aenter__")
_INERT = ("list2cmdline", "get_terminal_size", "gethostname", "gettempdir")
_SELVES = ("self", "cls")
# A call that is known only by its name, or that leaves for a package, counts as this many.
_GUESS_STEPS = 2


class Graph:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.units = list(index.units())
        self.uses: dict[Unit, dict[Unit, bool]] = {}  # True where it is more than a guess by name.
        self.outside: dict[Unit, dict[str, bool]] = {}  # Full names, and whether each is called.
        self.sinks: dict[Unit, str] = {}
        self.sure: dict[Unit, str] = {}  # Those that call a sink themselves.
        self._methods: dict[str, list[Unit]] = {}
        self._lineages = {each: index.lineage(each) for each in self.units if each.is_class}
        self._heirs: dict[Unit, list[Unit]] = {}
        for cls, (bases, _) in self._lineages.items():
            for base in bases[1:]:
                self._heirs.setdefault(base, []).append(cls)
        for unit in self.units:
            if unit.owner and unit.is_function:
                self._methods.setdefault(unit.name, []).append(unit)
        for unit in self.units:
            self._read(unit)
        self._users: dict[Unit, list[Unit]] = {}
        for unit, used in self.uses.items():
            for each in used:
                self._users.setdefault(each, []).append(unit)
        self.why = self._explain()

    def _read(self, unit: Unit) -> None:
        self.uses[unit], self.outside[unit] = {}, {}
        if unit.is_class:
            self._use(unit, (self.index.member(unit, name) for name in _CONSTRUCTORS))
            self.outside[unit] = dict.fromkeys(self._lineages[unit][1], True)
            return
        nodes = list(unit.nodes())
        called = {each.func for each in nodes if isinstance(each, ast.Call)}
        inner = {each.value for each in nodes if isinstance(each, ast.Attribute)}
        inner.update(part for each in nodes for part in _mere_types(each))
        local = {each.arg for each in unit.parameters()}
        if unit.is_function:
            stored = (each for each in nodes if isinstance(getattr(each, "ctx", 0), ast.Store))
            local.update(getattr(each, "id", "") for each in stored)
            local.difference_update(*(each.names for each in nodes if type(each) is ast.Global))
        for node in nodes:
            is_name = isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load)
            if is_name and (node not in inner or node in called):
                self._follow(unit, node, local, node in called)
            elif isinstance(node, ast.Call):
                self._follow_computed(unit, node)
        wrappers = (self.index.resolve(unit.module, name)[0] for name in unit.decorators())
        self._use(unit, (each for each in wrappers if each and each.definition))

    def _use(self, unit: Unit, used: Iterable[Unit | None], is_sure: bool = True) -> None:
        for each in filter(None, used):
            self.uses[unit][each] = is_sure or self.uses[unit].get(each, False)

    def _follow(self, unit: Unit, node: Any, local: set[str], is_called: bool) -> None:
        name, method = dotted(node), getattr(node, "attr", "")
        first, _, rest = name.partition(".")
        is_super = dotted(getattr(getattr(node, "value", None), "func", None)) == "super"
        if unit.owner and (first in _SELVES or is_super):
            is_known = self._follow_member(unit, method if is_super else rest, is_super, is_called)
        else:
            is_known = (
                bool(name) and first not in local and self._follow_name(unit, name, is_called)
            )
        if is_known:
            return
        # The object's type is unknown, so the method's name is all there is to go by.
        if method in SINK_METHODS and (is_called or "_" in method or method.startswith("exec")):
            self.sinks.setdefault(unit, f"{method}()")
        if method not in _EVERYDAY or (is_called and any(x.is_class for x in self.uses[unit])):
            namesakes = self._methods.get(method, [])
            is_telling = is_called or len(namesakes) == 1
            self._use(unit, namesakes if is_telling else (), is_sure=False)

    def _follow_member(self, unit: Unit, path: str, is_super: bool, is_called: bool) -> bool:
        """True if `path` leads from the unit's own object to a definition, and no further."""
        assert unit.owner is not None
        attribute, _, rest = path.partition(".")
        bases, others = self._lineages.get(unit.owner, ([], []))
        family = bases[1:] if is_super else bases + self._heirs.get(unit.owner, [])
        members = [each.members[attribute] for each in family if attribute in each.members]
        if is_called or not rest:
            self._use(unit, members if attribute or not is_called else [unit.owner])
        if attribute and not members and is_called:
            self.outside[unit].update((f"{each}.{attribute}", True) for each in others)
        return bool(members) and not rest

    def _follow_name(self, unit: Unit, name: str, is_called: bool) -> bool:
        """True if nothing of a dotted name is left to guess at."""
        found, rest = self.index.resolve(unit.module, name)
        if found is not None:
            self._use(unit, [found] if found.name and (is_called or not rest) else [])
            return not rest
        is_imported = rest != name or name.partition(".")[0] in unit.module.imports
        if is_imported or name in SINKS:
            self.outside[unit][rest] = is_called or self.outside[unit].get(rest, False)
        return is_imported

    def _follow_computed(self, unit: Unit, call: ast.Call) -> None:
        """A function that is looked up by a computed name may be any of its neighbours."""
        name, scope = dotted(call.func), None
        if name == "globals":
            scope = unit.module.top
        elif name == "getattr" and call.args[1:] and not isinstance(call.args[1], ast.Constant):
            holder = dotted(call.args[0])
            scope = unit.owner if holder in _SELVES else self.index.resolve(unit.module, holder)[0]
        if scope:
            self._use(unit, (each for each in scope.members.values() if each.is_function))

    def _explain(self) -> dict[Unit, str]:
        """For each definition that may reach a sink: the nearest one, or else a package."""
        sure = self.sure
        doubtful: dict[Unit, str] = {}
        for unit in self.units:
            for name, is_called in self.outside[unit].items():
                name = name.removeprefix("builtins.")
                top = name.partition(".")[0]
                if is_sink(name):
                    sure.setdefault(unit, f"reaches {name}")
                elif is_called and top and not (is_standard(top) or hasattr(builtins, top)):
                    doubtful.setdefault(unit, f"calls {name}")
            if unit in self.sinks:
                sure.setdefault(unit, f"reaches {self.sinks[unit]}")
        self._ends = {**dict.fromkeys(doubtful, _GUESS_STEPS), **dict.fromkeys(sure, 0)}
        why: dict[Unit, str] = {}
        for reasons in (sure, doubtful):
            queue = [each for each in reasons if each not in why]
            why.update((each, reasons[each]) for each in queue)
            for unit in queue:
                for user in self._users.get(unit, ()):
                    if user not in why:
                        why[user] = why[unit]
                        queue.append(user)
        return why

    def steps(self) -> dict[Unit, int]:
        """For each key of `why`: the fewest calls between it and a sink."""
        found = dict(self._ends)
        queue = list(found)
        for unit in queue:
            for user in self._users.get(unit, ()):
                count = found[unit] + (1 if self.uses[user][unit] else _GUESS_STEPS)
                if count < found.get(user, count + 1):
                    found[user] = count
                    queue.append(user)
        return found

    def users(self, start: Iterable[Unit], only_sure: bool = False) -> list[Unit]:
        """`start` and all that use it, however indirectly: the nearest first, guesses last."""
        found = dict.fromkeys(start)
        for is_sure in (True,) if only_sure else (True, False):
            queue = list(found)
            for unit in queue:
                for user in self._users.get(unit, ()):
                    if user not in found and (self.uses[user][unit] or not is_sure):
                        found[user] = None
                        queue.append(user)
        return list(found)

    def used(self, *start: Unit) -> list[Unit]:
        """`start` and all that it surely uses."""
        queue, seen = list(start), set(start)
        for unit in queue:
            more = [each for each, sure in self.uses[unit].items() if sure and each not in seen]
            seen.update(more)
            queue += more
        return queue


def _mere_types(node: Any) -> list[Any]:
    """The expressions under `node` that name a type and make no object of it."""
    named = getattr(node, "annotation", None)
    if isinstance(node, ast.ExceptHandler):
        named = node.type
    elif isinstance(node, ast.Call) and dotted(node.func) in ("isinstance", "issubclass"):
        named = node.args[-1] if node.args else None
    return list(ast.walk(named)) if named else []


def is_sink(name: str) -> bool:
    """Constants, exceptions and helpers that only quote are parts of those modules too."""
    last = name.rpartition(".")[2]
    is_inert = last.isupper() or last.endswith(("Error", "escape")) or last in _INERT
    return name in SINKS or (name.startswith(_PREFIXES) and is_standard(name) and not is_inert)


_PREFIXES = tuple(each for each in SINKS if "." in each)
