"""Errors as the runner is told of them."""

from __future__ import annotations

_LONGEST_ERROR = 1000


class UsageError(Exception):
    """The code loaded, but the manifest names something that is not in it."""


def describe(error: BaseException) -> str:
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error)[:_LONGEST_ERROR]
    except Exception:
        message = ""
    text = f"{type(error).__name__}: {message}" if message else type(error).__name__
    if not text.isascii():
        text = text.encode(errors="backslashreplace").decode()
    return text.replace("\0", "\\0")
