"""Make the set-up calls that a script makes before it serves its application."""

from __future__ import annotations

import ast
import os
import signal
import sys
from collections.abc import Iterator
from typing import Any

from ..code import real_compile, real_eval
from ..flow import called_name
from ..record import limit
from ..shapes import existing

# A call is made only if a word of its name is one of these.
_SETTING_UP = {
    *("init", "initialize", "initialise", "initdb", "setup", "create", "migrate", "seed"),
    *("populate", "prepare", "bootstrap"),
}
_PARSING = {"parse_args", "parse_known_args"}
_SERVING = {"run", "serve", "serve_forever", "run_simple", "run_app"}


class _Late(BaseException):
    """The time for setting up has run out."""


def _interrupt(*_: object) -> None:
    raise _Late


def _called(statement: ast.stmt) -> str:
    """The last name of what the statement calls, if it does nothing else."""
    function = getattr(statement.value, "func", None) if isinstance(statement, ast.Expr) else None
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def _sets_up(name: str) -> bool:
    return not _SETTING_UP.isdisjoint(name.lower().split("_"))


def _configures(function: ast.stmt) -> bool:
    """Does it set the application up from the command line, and leave the serving to its caller?"""
    calls = {called_name(each) for each in ast.walk(function)}
    return bool(calls & _PARSING) and not calls & _SERVING and any(map(_sets_up, calls))


def _operand(source: bytes) -> str:
    """For a command line that must name something: a database if it may be one, else a folder."""
    if b"sqlite" not in source.lower():
        return existing()
    from .. import tables

    return tables.sample_file(os.path.join(existing(), "1.db"))


def _run(step: ast.stmt, module: Any, source: bytes) -> None:
    code = real_compile(ast.Module([step], []), module.__file__, "exec", 0, True)
    try:
        real_eval(code, vars(module))
    except SystemExit:
        if sys.argv[1:]:
            raise
        sys.argv.append(_operand(source))
        real_eval(code, vars(module))
        limit(f"The set-up call at line {step.lineno} was given a made-up command line.")


def _steps(
    body: list[ast.stmt], mains: dict[str, list[ast.stmt]], configuring: set[str]
) -> Iterator[ast.stmt]:
    """The statements of `body` that set something up, with the blocks around them."""
    for statement in body:
        name = _called(statement)
        if isinstance(statement, (ast.With, ast.If)):
            statement.body = list(_steps(statement.body, mains, configuring))
            if isinstance(statement, ast.If):
                statement.orelse = []
            if statement.body:
                yield statement
        elif _sets_up(name):
            yield statement
        elif name in mains:
            yield from _steps(mains.pop(name), mains, configuring)
        elif isinstance(statement, (ast.Expr, ast.Assign)):
            if called_name(statement.value) in configuring:
                yield ast.copy_location(ast.Expr(statement.value), statement)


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
    configuring = {
        each.name for each in body if type(each) is ast.FunctionDef and _configures(each)
    }
    guarded = [statement for each in body if is_main_guard(each) for statement in each.body]
    steps = list(_steps(guarded, mains, configuring))
    handler = signal.signal(signal.SIGALRM, _interrupt)
    try:
        for step in steps:
            try:
                signal.setitimer(signal.ITIMER_REAL, seconds / len(steps))
                _run(step, module, source)
            except (Exception, SystemExit, _Late) as error:
                failure = "took too long" if type(error) is _Late else "failed"
                limit(f"The set-up call at line {step.lineno} {failure}, so routes may lack it.")
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
    finally:
        signal.signal(signal.SIGALRM, handler)
