"""Notice a failed connection, so that a target which catches the error is not called clean."""

from __future__ import annotations

import errno

from . import patch
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

CONNECTING = {
    "socket": (
        "socket.connect",
        "socket.connect_ex",
        "getaddrinfo",
        "gethostbyname",
        "create_connection",
    ),
    "asyncio.selector_events": ("BaseSelectorEventLoop.sock_connect",),
    # These connect in C.
    "psycopg2": ("_connect",),
    "psycopg": ("connect", "Connection.connect", "AsyncConnection.connect"),
}


async def _await(connecting: Any) -> Any:
    try:
        return await connecting
    except Exception:
        run.refused = True
        raise


def _connect(real: Any, _frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
    try:
        result = real(*args, **kwargs)
    except BlockingIOError:
        raise
    except Exception:
        run.refused = True
        raise
    if real.__name__ == "connect_ex" and result not in (0, errno.EINPROGRESS):
        run.refused = True
    return _await(result) if patch.is_coroutine(real) else result


def attach(name: str, module: Any) -> None:
    for path in CONNECTING[name]:
        patch.replace(module, path, _connect)
