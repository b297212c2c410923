"""Follow work onto threads and pools: note what to wait for, and which stack handed it over."""

from __future__ import annotations

from . import frames, patch, record
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any


class Errand:
    """A function that runs later, with the stack that asked for it."""

    def __init__(self, function: Callable[..., Any], frame: FrameType | None) -> None:
        self.function, self.origin, self.done = function, frames.stack(frame), False

    def run_errand(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.function(*args, **kwargs)
        finally:
            self.done = True


def _start_thread(real: Any, frame: FrameType | None, thread: Any, /) -> None:
    thread._nyx_origin, thread._nyx_input = frames.stack(frame), run.id
    real(thread)


def _thread_died(real: Any, _frame: FrameType | None, death: Any, /) -> None:
    """Without a thread that served a queue, later inputs would go nowhere and look clean."""
    thread = death.thread
    run.spoiled |= thread.daemon or getattr(thread, "_nyx_input", None) != run.id
    real(death)


def _submit(
    real: Any, frame: FrameType | None, pool: Any, fn: Any, /, *args: Any, **kw: Any
) -> Any:
    future = real(pool, Errand(fn, frame).run_errand, *args, **kw)
    run.pending.append(future.done)
    return future


def _submit_to_process(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
    record.tell_children(frame)
    future = real(*args, **kwargs)
    run.pending.append(future.done)
    return future


def _expect_result(
    real: Any, frame: FrameType | None, result: Any, /, *args: Any, **kw: Any
) -> None:
    record.tell_children(frame)
    real(result, *args, **kw)
    run.pending.append(result.ready)


def _start_process(real: Any, frame: FrameType | None, process: Any, /) -> None:
    from .processes import has_ended

    record.tell_children(frame)
    real(process)
    # A pool's own processes last as long as the pool.
    if frame is None or not frames.is_library(frame):
        pid = process.pid
        run.pending.append(lambda: has_ended(pid))


def _queue_call(
    real: Any, frame: FrameType | None, owner: Any, fn: Any, /, *a: Any, **kw: Any
) -> Any:
    return real(owner, Errand(fn, frame).run_errand, *a, **kw)


HOOKS: dict[str, dict[str, patch.Hook]] = {
    "threading": {"Thread.start": _start_thread, "excepthook": _thread_died},
    "concurrent.futures.thread": {"ThreadPoolExecutor.submit": _submit},
    "concurrent.futures.process": {"ProcessPoolExecutor.submit": _submit_to_process},
    "multiprocessing.process": {"BaseProcess.start": _start_process},
    "multiprocessing.pool": {"ApplyResult.__init__": _expect_result},
    "aiosqlite.core": {"Connection._execute": _queue_call},
}
frames.covering.add(_thread_died.__code__)
frames.origins["run_errand"] = lambda frame: frame.f_locals["self"].origin
frames.origins["_bootstrap_inner"] = lambda frame: getattr(
    frame.f_locals["self"], "_nyx_origin", None
)


def attach(name: str, module: Any) -> None:
    for path, hook in HOOKS[name].items():
        patch.replace(module, path, hook)
