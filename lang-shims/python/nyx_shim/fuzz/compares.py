"""What rewritten code calls in place of a test, while the runner asks to learn.

Values are read only through the methods of built-in types, so none of the target's code runs.
"""

from __future__ import annotations

import _operator as operator
import sys

from nyx_probe import quote

from .rewrite import LEFT, LOOKUPS, MATCHERS, RIGHT, TESTS, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Entry = tuple[str, Any, Any]

_MOST_ENTRIES, _MOST_AT_SITE, _LONGEST = 512, 64, 256
_LARGEST = 2**64
_BUILTIN, _FUNCTION, _MODULE = type(len), type(lambda: None), type(sys)
_METHOD = type((lambda: None).__get__(sys))
_TEXTS = (str, bytes, bytearray)
_COLLECTIONS: tuple[type, ...] = (
    tuple,
    list,
    set,
    frozenset,
    dict,
    type({}.keys()),
    type({}.values()),
)
# In the order of rewrite.OPERATORS.
_OPERATIONS: tuple[Callable[[Any, Any], Any], ...] = (
    *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
    lambda item, whole: item in whole,
    lambda item, whole: item not in whole,
)
_FIRST_MEMBERSHIP = 6

# By site: its latest different entries.
_sites: dict[int, dict[Entry, None]] = {}


def _text(value: Any) -> str | None:
    kind = type(value)
    if issubclass(kind, str):
        text = str.__getitem__(value, slice(_LONGEST))
        if text.isascii():
            return text
        # Bytes that were not UTF-8 have no place in JSON.
        return text.encode(errors="replace")[:_LONGEST].decode(errors="ignore")
    if kind is bytes or kind is bytearray:
        return _text(value[:_LONGEST].decode("latin-1"))
    return None


def _number(value: Any) -> str | None:
    kind = type(value)
    if kind is not bool and issubclass(kind, int):
        return int.__repr__(value) if int.__abs__(value) <= _LARGEST else None
    if kind is float and abs(value) <= _LARGEST:
        return str(int(value)) if value.is_integer() else f"{value:f}"
    return None


def _members(whole: Any) -> list[Any]:
    base: Any = next((each for each in _COLLECTIONS if issubclass(type(whole), each)), None)
    try:
        return [each for _, each in zip(range(_MOST_AT_SITE), base.__iter__(whole))] if base else []
    except RuntimeError:  # Another thread changed it.
        return []


def _note(site: int, test: str, have: Any, want: Any) -> None:
    """A loop comes here for each character, so plain values are put in words only when taken."""
    kind = int if test == "number" else str
    if type(have) is not kind or type(want) is not kind:
        show = _number if kind is int else _text
        have, want = show(have), show(want)
        if have is None or want is None:
            return
    entries = _sites.get(site) or _sites.setdefault(site, {})
    entries[test, have, want] = None
    # Where a loop stopped says more than where it began.
    if len(entries) > 2 * _MOST_AT_SITE:
        _sites[site] = dict.fromkeys(list(entries)[-_MOST_AT_SITE:])


def _pair(site: int, have: Any, want: Any, depth: int = 2) -> None:
    if issubclass(type(have), _TEXTS):
        _note(site, "equal", have, want)
    elif type(have) is tuple or type(have) is list:
        for mine, theirs in zip(_members(have), _members(want)) if depth else ():
            _pair(site, mine, theirs, depth - 1)
    else:
        _note(site, "number", have, want)


def _lookup(site: int, side: int, item: Any, whole: Any) -> None:
    kind = type(whole)
    if issubclass(kind, _TEXTS):
        if side != RIGHT:
            _note(site, "part", whole, item)
        elif len(_text(item) or "") == 1:
            for character in (_text(whole) or "")[:_MOST_AT_SITE]:
                _note(site, "equal", item, character)
        else:
            _note(site, "equal", item, whole)
    elif kind is range:
        _note(site, "number", item, whole.start)
        _note(site, "number", item, whole.stop)
    else:
        is_map = issubclass(kind, dict)
        for member in _members(whole):
            if side != LEFT:
                _pair(site, item, member)
            elif not is_map:
                _pair(site, member, item)
        if is_map and side != RIGHT and type(item) is str and not dict.__contains__(whole, item):
            _note(site, "key", "", item)


def compare(site: int, steps: tuple[tuple[int, int], ...], *operands: Any) -> Any:
    result = True
    for (operation, side), left, right in zip(steps, operands, operands[1:]):
        if not result:
            break
        if operation >= _FIRST_MEMBERSHIP:
            _lookup(site, side, left, right)
        else:
            if side != LEFT:
                _pair(site, left, right)
            if side == LEFT or (side == UNKNOWN and issubclass(type(left), _TEXTS)):
                _pair(site, right, left)
        result = _OPERATIONS[operation](left, right)
    return result


def item(site: int, side: int, whole: Any, key: Any) -> Any:
    if issubclass(type(whole), dict):
        _lookup(site, side, key, whole)
        return whole[key]
    try:
        return whole[key]
    except (LookupError, TypeError):
        if side == LEFT:  # Another kind of map, or parsed data that should have been one.
            _note(site, "key", "", key)
        raise


def cases(site: int, values: tuple[Any, ...], keys: tuple[Any, ...], subject: Any) -> Any:
    is_map = issubclass(type(subject), dict)
    for part in (subject, *_members(dict.values(subject) if is_map else subject)[:4]):
        _lookup(site, RIGHT, part, values)
    for key in keys if is_map else ():
        _lookup(site, LEFT, key, subject)
    return subject


def _attribute(site: int, owner: Any, name: Any) -> None:
    """A name such as "do_" + command is looked up among those that start as it does."""
    if type(name) is str and not name.startswith("__"):
        start = name[: name.find("_", 1) + 1]
        slots = vars(type)  # A metaclass could answer for its classes.
        tables = map(slots["__dict__"].__get__, slots["__mro__"].__get__(type(owner)))
        for table in [vars(owner)] if type(owner) is _MODULE else tables:
            for known in list(table):
                if type(known) is str and known.startswith(start) and not known.startswith("__"):
                    _note(site, "equal", name, known)


def _observe(site: int, side: int, real: Any, args: tuple[Any, ...]) -> None:
    name, owner, first = real.__name__, getattr(real, "__self__", None), args[0]
    if issubclass(type(owner), _TEXTS) and name in TESTS:
        have: Any = owner
        if name == "startswith" and len(args) > 1 and type(args[1]) is int and type(have) is str:
            have = have[args[1] :]
        elif name == "endswith" and type(have) in _TEXTS:
            have = have[-_LONGEST // 4 :]
        for want in _members(first) or [first]:
            _note(site, TESTS[name], have, want)
    elif name in ("get", "index", "count") or (name == "pop" and issubclass(type(owner), dict)):
        _lookup(site, side, first, owner)
    elif name in MATCHERS:
        given: Any = args if type(real) is _FUNCTION else (owner, *args)
        pattern, at = given[0], 2 if name.startswith("sub") else 1
        if type(pattern) is getattr(sys.modules.get("re"), "Pattern", None):
            pattern = pattern.pattern
        if at < len(given):
            _note(site, "pattern", given[at], pattern)
    elif name == "compare_digest" and len(args) > 1:
        _pair(site, first, args[1])
        _pair(site, args[1], first)
    elif name in ("getattr", "hasattr") and len(args) > 1:
        _attribute(site, first, args[1])


def _is_nothing(found: Any, args: tuple[Any, ...]) -> bool:
    is_default = len(args) > 1 and found is args[-1]
    return is_default or found is None or found is False or (type(found) is list and not found)


def function(site: int, side: int, real: Any) -> Any:
    """What to call for `real`: itself, unless it is one of the language's tests or a lookup."""
    kind = type(real)
    is_test = issubclass(kind, _BUILTIN) or (kind is _FUNCTION and real.__module__ == "re")
    if not is_test and (side != LEFT or kind is not _METHOD):
        return real

    def watched(*args: Any, **kwargs: Any) -> Any:
        if is_test and args:
            _observe(site, side, real, args)
        found = real(*args, **kwargs)
        # A document of any kind may be asked for a name that it does not have.
        is_lookup = side == LEFT and (not is_test or real.__name__ in LOOKUPS)
        # What an iterator holds cannot be seen without using it up.
        is_empty = _is_nothing(found, args) or hasattr(type(found), "__next__")
        if is_lookup and args and is_empty and type(args[0]) is str:
            _note(site, "key", "", args[0])
        return found

    return watched


def _in_words(entry: Entry) -> str:
    test, have, want = entry
    show = _number if type(have) is int else _text
    have, want = show(have), show(want)
    return "" if have is None or want is None else f'["{test}",{quote(have)},{quote(want)}]'


def take() -> str:
    """The entries since the last call, as JSON.

    If there are too many, the project's come before its packages', and each site gets its share.
    """
    sites = {site: list(entries)[-_MOST_AT_SITE:] for site, entries in list(_sites.items())}
    _sites.clear()
    ranked = [
        (site < 0, age, entry)
        for site, entries in sites.items()
        for age, entry in enumerate(reversed(entries))
    ]
    ranked.sort(key=lambda each: each[:2])
    kept = list(dict.fromkeys(entry for _, _, entry in ranked))[:_MOST_ENTRIES]
    return f"[{','.join(filter(None, map(_in_words, kept)))}]"
