"""The worker's side of the protocol: load the target, then call it with each input."""

from __future__ import annotations

import _thread
import errno
import os
import posix
import sys
from _json import make_scanner

from nyx_probe import quote

from . import frames, hooks, load, patch, record
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, NoReturn

_MOST_ITEMS = 1000
_LONGEST_ERROR = 1000


class _Plain:
    """The settings that the JSON scanner asks for."""

    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


_scan = make_scanner(_Plain)  # type: ignore[arg-type]


def _json(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f'"{key}":{_json(item)}' for key, item in value.items() if item) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_json, value)) + "]"
    return quote(value) if isinstance(value, str) else str(value).lower()


class Pipes:
    """The runner's descriptors, moved out of the target's way and kept from being closed."""

    def __init__(self) -> None:
        top = min(os.sysconf("SC_OPEN_MAX"), 256)
        probes = os.open(record.PROBE_PATH or os.devnull, os.O_WRONLY | os.O_APPEND)
        self.kept = self.requests, self.replies, run.descriptor = top - 3, top - 2, top - 1
        for old, new in zip((3, 4, probes), self.kept):
            os.dup2(old, new, inheritable=False)
            os.close(old)
        self.buffer = b""
        patch.replace(os, "close", self._close)
        patch.replace(os, "closerange", self._close_range)
        os.register_at_fork(after_in_child=self._leave)

    def _close(self, real: Any, _frame: FrameType | None, /, fd: int) -> None:
        if fd in self.kept and not run.child:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        real(fd)

    def _close_range(self, real: Any, _frame: FrameType | None, low: int, high: int, /) -> None:
        if not run.child:
            real(low, min(high, self.kept[0]))
            low = max(low, self.kept[-1] + 1)
        real(low, high)

    def _leave(self) -> None:
        if not run.child:
            run.child = run.recording = True
            posix.closerange(self.kept[0], self.kept[-1] + 1)

    def _fill(self, size: int) -> None:
        while len(self.buffer) < size:
            more = posix.read(self.requests, 65536)
            if not more:
                _exit(0)
            self.buffer += more

    def receive(self) -> tuple[dict[str, Any], bytes]:
        self._fill(8)
        split = 8 + int.from_bytes(self.buffer[:4], "little")
        end = split + int.from_bytes(self.buffer[4:8], "little")
        self._fill(end)
        message, self.buffer = self.buffer, self.buffer[end:]
        return _scan(_decode(message[8:split]).lstrip(), 0)[0], message[split:end]

    def send(self, header: str) -> None:
        data = len(header).to_bytes(8, "little") + header.encode()
        while data:
            data = data[posix.write(self.replies, data) :]


def _exit(status: int) -> NoReturn:
    """Leave at once: the target's threads and exit handlers must not hold the runner up."""
    try:
        sys.stdout.flush()
    finally:
        posix._exit(status)


def _decode(data: bytes) -> str:
    try:
        return data.decode(errors="surrogatepass")
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape")


def _describe(error: BaseException) -> str:
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error)[:_LONGEST_ERROR]
    except Exception:
        message = ""
    text = f"{type(error).__name__}: {message}".removesuffix(": ")
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\0")


def _follow_child(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
    """Hooks fork and posix_spawn, whose audit events come before there is a process to wait for."""
    result = real(*args, **kwargs)
    if result and (frame is None or not frames.is_library(frame)):
        from .processes import has_ended

        run.pending.append(lambda: has_ended(result))
    return result


def _finish(result: Any) -> Any:
    """Run the part of a call that its result still holds."""
    while hasattr(type(result), "__await__") or hasattr(type(result), "__anext__"):
        from . import loops

        is_stream = hasattr(type(result), "__anext__")
        result = loops.complete(loops.collect(result, _MOST_ITEMS) if is_stream else result)
    if hasattr(type(result), "__next__") and not hasattr(result, "fileno"):
        items = [item for _, item in zip(range(_MOST_ITEMS), result)]
        return "".join(items) if all(isinstance(item, str) for item in items) else items
    if type(result).__name__.endswith("GeneratorContextManager"):
        return _finish(result.gen)
    return result


def _call(target: load.Target, request: dict[str, Any], text: str, data: bytes) -> Any:
    call = target.prepare(request.get("param"), request.get("variant", 0), text, data)
    run.recording = True
    try:
        result = call()
    except RuntimeError as error:
        if str(error) != "no running event loop":
            raise
        from . import loops

        result = loops.complete(loops.call_inside(call))
    return result if result is None or type(result) is str else _finish(result)


def _note_return(result: object) -> None:
    """A function may return a statement with its values, or a list of results."""
    items = result if isinstance(result, (list, tuple)) else [result]
    texts = [each for each in items if isinstance(each, (str, bytes, os.PathLike))]
    if isinstance(result, tuple):
        texts = texts[:1]
    for text in texts:
        record.write("return", [text], None)


def _note_response(result: object) -> None:
    first = result[0] if type(result) is tuple and result else result
    if hasattr(type(first), "set_cookie"):
        from . import responses

        responses.note_result(result)


class Session:
    """A loaded target, and the state to go back to after each input."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.target: Any = load.target(request)
        self.is_app = request.get("app")
        self.returns = request.get("returns")
        self.patience = request.get("timeout_ms", 2000) / 2000
        self.folder = os.getcwd()
        self.streams = sys.stdin, sys.stdout, sys.stderr
        self.told = len(run.limitations)
        if _thread._count():
            from . import settle

            settle.after_load()

    def run(self, request: dict[str, Any], data: bytes) -> str:
        run.begin(request["id"], request.get("marker", ""))
        if run.has_spawned:
            record.tell_children()
        error = None
        try:
            if self.is_app:
                self.target.serve(data, bool(request.get("learn")))
            else:
                self._call(request, data)
        except BaseException as raised:
            error = _describe(raised)
        if run.child:
            _exit(1 if error else 0)
        if run.pending or _thread._count():
            self._settle()
        run.recording = False
        if run.swallowed and not (run.records or error):
            error = f"NotObserved: the input went to {run.swallowed}() of a made-up argument"
        restart = not self._restore() or run.spoiled
        reply = f'{{"type":"done","records":{run.records}'
        if run.reads:
            reply += ',"reads":' + _json([list(each) for each in run.reads])
        news, self.told = run.limitations[self.told :], len(run.limitations)
        if error or restart or news or run.lost or run.refused or run.unsettled:
            flags = {"lost": run.lost, "refused": run.refused, "unsettled": run.unsettled}
            fields = {"error": error, "restart": restart, "limitations": news, **flags}
            return f"{reply},{_json(fields)[1:]}"
        return reply + "}"

    def _call(self, request: dict[str, Any], data: bytes) -> None:
        try:
            result = _call(self.target, request, _decode(data), data)
        except Exception as raised:
            _note_response(raised)
            raise
        if self.returns:
            _note_return(result)
        _note_response(result)

    def loaded(self) -> str:
        if self.is_app:
            head, about = f'"routes":{self.target.routes}', {}
        else:
            head, about = f'"params":{_json(self.target.params)}', self.target.about
        return f"{{{head},{_json({'type': 'loaded', **about, 'limitations': run.limitations})[1:]}"

    def _settle(self) -> None:
        from . import settle

        settle.Patience.full = self.patience
        try:
            settle.wait()
        except BaseException:  # A task may end its loop with SystemExit.
            run.unsettled = True

    def _restore(self) -> bool:
        """Undo what would make the next input behave differently. False if that cannot be done."""
        sys.stdin, sys.stdout, sys.stderr = self.streams
        try:
            if run.moved:
                os.chdir(self.folder)
                run.moved = False
            return not (sys.stdout.closed or sys.stderr.closed)
        except AttributeError:
            return True
        except (OSError, ValueError):
            return False


def _prepare_for_children() -> None:
    path = os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = f"{frames.SHIM_DIR}:{path}" if path else frames.SHIM_DIR
    os.environ["NYX_RUN_FILE"] = record.RUN_FILE
    for name in ("fork", "posix_spawn", "posix_spawnp"):
        patch.replace(os, name, _follow_child)


def serve() -> NoReturn:
    pipes = Pipes()
    pipes.send('{"type":"hello","protocol":1}')
    _prepare_for_children()
    hooks.install()
    request, _ = pipes.receive()
    session = None
    try:
        session = Session(request)
        reply = session.loaded()
    except load.UsageError as error:
        reply = _json({"type": "failed", "error": str(error), "usage": True})
    except BaseException as error:
        reply = _json({"type": "failed", "error": _describe(error) + load.position(error)})
    if run.child:
        _exit(0)
    pipes.send(reply)
    while session is not None:
        pipes.send(session.run(*pipes.receive()))
    _exit(0)
