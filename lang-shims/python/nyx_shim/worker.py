"""The worker's side of the protocol: greet the runner, then load a target or look for some."""

from __future__ import annotations

import os
import sys

from . import frames, hooks, load, patch, record
from .errors import UsageError, describe
from .pipes import Pipes, leave, to_json
from .record import run
from .session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, NoReturn


def _follow_child(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
    """Hooks fork and posix_spawn, whose audit events come before there is a process to wait for."""
    result = real(*args, **kwargs)
    if result and (frame is None or not frames.is_library(frame)):
        from .processes import has_ended

        run.pending.append(lambda: has_ended(result))
    return result


def _prepare_for_children() -> None:
    path = os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = f"{frames.SHIM_DIR}:{path}" if path else frames.SHIM_DIR
    os.environ["NYX_RUN_FILE"] = record.RUN_FILE
    for name in ("fork", "posix_spawn", "posix_spawnp"):
        patch.replace(os, name, _follow_child)


def serve() -> NoReturn:
    pipes = Pipes()
    pipes.send(to_json({"type": "hello", "protocol": 1, "runtime": sys.version.split()[0]}))
    _prepare_for_children()
    hooks.install()
    request, _ = pipes.receive()
    session = None
    try:
        if request["type"] == "discover":
            from .discover.answer import answer

            reply = answer(request)
        else:
            loading = Session(request)
            session, reply = loading, loading.loaded()
    except UsageError as error:
        reply = to_json({"type": "failed", "error": str(error), "usage": True})
    except BaseException as error:
        reply = to_json({"type": "failed", "error": describe(error) + load.position(error)})
    if run.child:
        leave(0)
    pipes.send(reply)
    if session is None:
        leave(0)
    session.serve(pipes)
