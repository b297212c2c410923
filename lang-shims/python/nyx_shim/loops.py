"""Run coroutines, and follow the tasks and timers that a call leaves on an event loop."""

from __future__ import annotations

import sys

from . import frames, patch, settle
from .record import gap, run
from .threads import Errand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

# One loop serves every input, since the target's objects may be bound to it.
_loop: Any = None


def complete(awaitable: Any) -> Any:
    global _loop
    asyncio = patch.library("asyncio")
    if _loop is None or _loop.is_closed():
        _loop = asyncio.SelectorEventLoop()  # A policy could give one that has no hooks.
    asyncio.set_event_loop(_loop)
    loop = awaitable.get_loop() if asyncio.isfuture(awaitable) else _loop
    return loop.run_until_complete(awaitable)


async def call_inside(function: Callable[[], Any]) -> Any:
    return function()


async def collect(generator: Any, most: int) -> list[object]:
    items = []
    async for item in generator:
        items.append(item)
        if len(items) >= most:
            break
    return items


def _expect(loop: Any, is_done: Callable[[], object]) -> None:
    def is_over() -> object:
        if not (is_done() or loop.is_closed() or loop.is_running()):
            loop.call_soon(loop.stop)
            loop.run_forever()
        return is_done() or loop.is_closed()

    run.pending.append(is_over)


def _create_task(real: Any, frame: FrameType | None, loop: Any, /, *args: Any, **kw: Any) -> Any:
    task = real(loop, *args, **kw)
    task._nyx_origin = frames.stack(frame)
    _expect(loop, task.done)
    return task


def _task_origin(frame: FrameType) -> list[str] | None:
    if frames.module_of(frame) != "asyncio.events":
        return None
    task = sys.modules["asyncio.tasks"].current_task(frame.f_locals["self"]._loop)
    return getattr(task, "_nyx_origin", None)


def _is_own(frame: FrameType | None) -> bool:
    """Does the target's code schedule this, and not asyncio for a task that is followed anyway?"""
    return frame is not None and frames.place(frame.f_code.co_filename).startswith('"')


def _call_soon(real: Any, frame: FrameType | None, loop: Any, /, *args: Any, **kw: Any) -> Any:
    if not args or not _is_own(frame) or hasattr(getattr(args[0], "__self__", None), "get_coro"):
        return real(loop, *args, **kw)
    errand = Errand(args[0], frame)
    handle = real(loop, errand.run_errand, *args[1:], **kw)
    _expect(loop, lambda: errand.done or handle.cancelled())
    return handle


def _call_later(real: Any, frame: FrameType | None, loop: Any, /, *args: Any, **kw: Any) -> Any:
    if len(args) < 2 or not _is_own(frame):
        return real(loop, *args, **kw)
    errand = Errand(args[1], frame)
    handle = real(loop, args[0], errand.run_errand, *args[2:], **kw)
    delay = handle.when() - loop.time()
    _expect(loop, lambda: errand.done or handle.cancelled() or settle.is_too_late(delay))
    return handle


HOOKS: dict[str, patch.Hook] = {
    "create_task": _create_task,
    "call_soon": _call_soon,
    "call_soon_threadsafe": _call_soon,
    "call_later": _call_later,
    "call_at": _call_later,
}
frames.origins["_run"] = _task_origin


def _run_uvloop(real: Any, _frame: FrameType | None, /, *args: Any, **kw: Any) -> Any:
    reason = "processes and connections that uvloop starts are not observed"
    gap("unobserved", "uvloop", reason, "Make the coroutine itself the target.")
    return real(*args, **kw)


def attach(name: str, module: Any) -> None:
    if name == "uvloop":
        patch.replace(module, "Loop.run_forever", _run_uvloop)
        return
    for method, hook in HOOKS.items():
        patch.replace(module, "BaseEventLoop." + method, hook)
