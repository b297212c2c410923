"""Hooks on XPath expressions and LDAP filters, which are recorded before anything parses them."""

from __future__ import annotations

import sys

from . import calls, patch
from .calls import Sink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_FINDERS = ("find", "findall", "findtext", "iterfind")

# By module: the name that people know it by, the kind, and where each method has the query.
QUERIES: dict[str, tuple[str, str, dict[str, tuple[int, str]]]] = {
    "lxml.etree": (
        "lxml.etree",
        "xpath",
        {
            **dict.fromkeys(("_Element.xpath", "_ElementTree.xpath"), (1, "_path")),
            # A tree hands these to its root element.
            **{f"_Element.{name}": (1, "path") for name in _FINDERS},
        },
    ),
    "xml.etree.ElementTree": (
        "xml.etree.ElementTree",
        "xpath",
        {f"Element.{name}": (1, "path") for name in _FINDERS},
    ),
    "elementpath.tdop": ("elementpath", "xpath", {"Parser.parse": (1, "source")}),
    "ldap3.core.connection": ("ldap3", "ldap", {"Connection.search": (2, "search_filter")}),
    "ldap.ldapobject": ("ldap", "ldap", {"SimpleLDAPObject.search_ext": (3, "filterstr")}),
}
# Classes of lxml that take the expression in a special method.
LXML_CLASSES = {
    **dict.fromkeys(("XPath", "ETXPath"), "__init__"),
    **dict.fromkeys(("XPathElementEvaluator", "XPathDocumentEvaluator"), "__call__"),
}


def _hook(name: str, kind: str, index: int, keyword: str) -> patch.Hook:
    sink = Sink(name, kind)

    def observe(frame: FrameType | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        query = calls.argument(args, kwargs, index, keyword)
        if isinstance(query, (str, bytes)):
            # lxml takes an expression's variables as keywords.
            values = kwargs.values() if keyword == "_path" else ()
            bound = [each for each in values if isinstance(each, str) and each is not query]
            sink.write([query, *bound], frame)

    return calls.before(observe)


def _evaluator(real: Any, _frame: FrameType | None, /, etree_or_element: Any, **kw: Any) -> Any:
    """The real factory makes the classes that have no hook."""
    made = real(etree_or_element, **kw)
    return getattr(sys.modules["lxml.etree"], type(made).__name__)(etree_or_element, **kw)


def attach(name: str, module: Any) -> None:
    known_as, kind, methods = QUERIES[name]
    for path, (index, keyword) in methods.items():
        patch.replace(module, path, _hook(f"{known_as}.{path.lstrip('_')}", kind, index, keyword))
    if name == "lxml.etree":
        for class_name, method in LXML_CLASSES.items():
            hook = _hook(f"{name}.{class_name}", kind, 1, "_path" if "call" in method else "path")
            patch.subclass(module, class_name, {method: hook})
        patch.replace(module, "XPathEvaluator", _evaluator)
