"""Make the set-up calls that a script makes before it serves its application."""

from __future__ import annotations

import ast
import signal
from collections.abc import Iterator
from typing import Any

from ..code import real_compile, real_eval
from ..record import limit

# A call is made only if a word of its name is one of these.
_SETTING_UP = {
    *("init", "initialize", "initialise", "initdb", "setup", "create", "migrate", "seed"),
    *("populate", "prepare", "bootstrap"),
}


class _Late(BaseException):
    """The time for setting up has run out."""


def _interrupt(*_: object) -> None:
    raise _Late


def _called(statement: ast.stmt) -> str:
    """The last name of what the statement calls, if it does nothing else."""
    function = getattr(statement.value, "func", None) if isinstance(statement, ast.Expr) else None
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def _steps(body: list[ast.stmt], mains: dict[str, list[ast.stmt]]) -> Iterator[ast.stmt]:
    """The statements of `body` that set something up, with the blocks around them."""
    for statement in body:
        name = _called(statement)
        if isinstance(statement, (ast.With, ast.If)):
            statement.body = list(_steps(statement.body, mains))
            if isinstance(statement, ast.If):
                statement.orelse = []
            if statement.body:
                yield statement
        elif _SETTING_UP.intersection(name.lower().split("_")):
            yield statement
        elif name in mains:
            yield from _steps(mains.pop(name), mains)


def set_up(module: Any, seconds: float) -> None:
    """Run such calls from under `if __name__ == "__main__"`, and from a `main` that it calls."""
    if not getattr(module, "__file__", None):
        return
    with open(module.__file__, "rb") as file:
        source = file.read()
    if b"__main__" not in source:
        return
    from ..discover.index import is_main_guard

    tree: Any = real_compile(source, "", "exec", ast.PyCF_ONLY_AST, True)
    body = tree.body
    mains = {each.name: each.body for each in body if getattr(each, "name", "") == "main"}
    steps = [step for each in body if is_main_guard(each) for step in _steps(each.body, mains)]
    handler = signal.signal(signal.SIGALRM, _interrupt)
    try:
        for step in steps:
            code = real_compile(ast.Module([step], []), module.__file__, "exec", 0, True)
            try:
                signal.setitimer(signal.ITIMER_REAL, seconds / len(steps))
                real_eval(code, vars(module))
            except (Exception, SystemExit, _Late) as error:
                failure = "took too long" if type(error) is _Late else "failed"
                limit(f"The set-up call at line {step.lineno} {failure}, so routes may lack it.")
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
    finally:
        signal.signal(signal.SIGALRM, handler)
