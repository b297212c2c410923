"""What the hooks on libraries share: naming a call once, and reading its arguments."""

from __future__ import annotations

from . import frames, patch, record
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import FrameType
    from typing import Any

MOST_BYTES = 256 * 1024
# Methods of objects that only wrap the coroutine of a call.
_AWAITERS = ("__aenter__", "__await__")


class Sink:
    """A hooked function. `packages` are those whose functions pass a call on to it."""

    def __init__(self, name: str, kind: str, packages: Iterable[str] = (), grammar: str = ""):
        self.name, self.kind, self.packages = name, kind, {name.partition(".")[0], *packages}
        self.fields = f',"kind":"{kind}"' + (f',"grammar":"{grammar}"' if grammar else "")

    def _entrance(self, frame: FrameType | None) -> FrameType | bool:
        """The outermost library frame of the call, True if it has none, False if it is covered."""
        outermost: FrameType | bool = True
        while frame is not None:
            where, module = frames.place(frame.f_code.co_filename), frames.module_of(frame)
            if where is frames.SHIM:
                if frame.f_code in frames.covering:
                    return False
            elif module.startswith(frames.DISPATCHERS):
                break
            elif where is frames.LIBRARY or module.partition(".")[0] in self.packages:
                outermost = outermost if frame.f_code.co_name in _AWAITERS else frame
            else:
                break
            frame = frame.f_back
        return outermost

    def write(self, args: list[Any], frame: FrameType | None, fields: str = "") -> None:
        """Record the call under the name that the caller used."""
        entrance = self._entrance(frame)
        if entrance is True:
            record.write(self.name, args, frame, self.fields + fields)
        elif entrance and self._is_new(entrance, args):
            name = frames.public_name(entrance)
            if not frames.is_library(entrance):
                module = frames.module_of(entrance)
                name = module.partition(".")[0] + name.removeprefix(module.partition("._")[0])
            record.write(name, args, frame, self.fields + fields)

    def _is_new(self, entrance: FrameType, args: list[Any]) -> bool:
        # All that a client does after its first request is a retry, a redirect or a lower layer.
        key = (entrance, self.kind, None if self.kind == "network" else args[0])
        is_new = key not in run.seen
        run.seen.add(key)
        return is_new


def argument(args: tuple[Any, ...], kwargs: dict[str, Any], index: int, *names: str) -> Any:
    if index < len(args):
        return args[index]
    return next((kwargs[name] for name in names if name in kwargs), None)


def content(source: Any) -> str | bytes | None:
    """The data in a string, a buffer, or a file that can be read and put back."""
    if isinstance(source, str):
        return source
    if isinstance(source, (bytes, bytearray, memoryview)):
        return bytes(source[:MOST_BYTES])
    try:
        start = source.tell()
        source.seek(start)
    except Exception:
        return None
    try:
        return content(source.read(MOST_BYTES))
    except (OSError, ValueError):
        return None
    finally:
        source.seek(start)


def before(observe: Callable[..., object]) -> patch.Hook:
    """A hook that first calls observe(frame, args, kwargs). It suits a coroutine function too."""

    def hook(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
        if run.recording:
            patch.guarded(observe, frame, args, kwargs)
        return real(*args, **kwargs)

    return hook


def watching(sink: Sink, index: int, *names: str) -> patch.Hook:
    """A hook that records the data in one argument."""

    def observe(frame: FrameType | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        data = content(argument(args, kwargs, index, *names))
        if data:
            sink.write([data], frame)

    return before(observe)
