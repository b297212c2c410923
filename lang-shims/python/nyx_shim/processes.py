"""Hooks on starting a process, and on what is written to its standard input."""

from __future__ import annotations

import errno
import os
import posix
import stat
import sys
import time
from _weakref import ref

from nyx_probe import encode

from . import frames, patch, record
from .record import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import FrameType
    from typing import Any

SHELLS = {"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh"}
# Library functions whose record already stands for the exec or spawn that they go on to make.
STARTERS = {"_execute_child", "_spawnvef", "spawn"}
SPELLINGS = {
    "os.exec": ("os.execv", "os.execve"),
    "os.posix_spawn": ("os.posix_spawn", "os.posix_spawnp"),
}
_WORDS = (str, bytes, os.PathLike)
_MOST_WRITES = 32
_LONGEST_SCRIPT = 2**16
_NEW_SECONDS = 2
_NO_SUCH_PID = 2**22 + 1


class Replaced(BaseException):
    """The target called exec, and the program that it named has ended."""


class Command:
    """A process as its records show it. It is kept on the Popen object, for later writes."""

    def __init__(self, name: str, kind: str, words: Sequence[Any]) -> None:
        self.name, self.kind = name, kind
        self.words = [os.fsdecode(word) for word in words]
        self.fed: list[bytes] = []
        self.fed_for = run.id
        self.is_held = run.starts == 0
        if run.starts and run.recording:
            run.starts -= 1

    def start(self, frame: FrameType | None) -> None:
        """The last step before the process exists."""
        if self.is_held:
            raise record.Held(errno.EACCES, os.strerror(errno.EACCES), self.words[0])
        record.tell_children(frame)
        line = " ".join(self.words)
        if record.holds_marker(line) and _is_isolated(line.split()):
            reason = "the input went to a Python interpreter that was started without its hooks"
            record.gap("unobserved", "isolated interpreter", reason, "Make its script a target.")

    def _write(self, words: list[str], frame: FrameType | None, fields: str) -> None:
        fields += ',"held":true' if self.is_held else ""
        record.write(self.name, map(record.as_system_sees, words), frame, fields)

    def note(self, frame: FrameType | None, data: object = None) -> None:
        fields = f',"kind":"{self.kind}"'
        if isinstance(data, str):
            data = data.encode(errors="surrogatepass")
        if isinstance(data, (bytes, bytearray, memoryview)):
            # A script may come in pieces, and a piece means nothing without those before it.
            earlier = self.fed[-_MOST_WRITES:] if self.fed_for == run.id else []
            self.fed, self.fed_for = [*earlier, bytes(data)], run.id
            text = b"".join(self.fed).decode(errors="surrogateescape")
            fields += f',"stdin":{encode(text if text.isascii() else b"".join(self.fed))}'
        self._write(self.words, frame, fields)

    def note_script(self, frame: FrameType | None, folder: Any = None) -> None:
        """A script that the target has just written is as much a command as one given with -c."""
        words = self.words[0].split() if self.kind == "shell" else self.words
        words = [word.strip("'\"") for word in words if not word.startswith("-")]
        for at, word in enumerate(words[:2]):
            runner = os.path.basename(words[0]) if at else ""
            if _script_fields(runner) or (at == 0 and "/" in word):
                text = _read_if_new(os.path.join(os.fsdecode(folder or ""), word))
                if not runner and text.startswith("#!"):
                    runner = text.partition("\n")[0].replace("/", " ").split()[-1]
                if text and _script_fields(runner):
                    self._write([text], frame, _script_fields(runner))

    def may_be_shell(self) -> bool:
        return any(os.path.basename(part) in SHELLS for part in " ".join(self.words).split())


def _is_isolated(words: list[str]) -> bool:
    """Does the command start Python so that it does not read our sitecustomize?"""
    if words[:2] == ["env", "-i"]:
        return any(os.path.basename(word).startswith("python") for word in words)
    if not os.path.basename(words[0]).startswith("python"):
        return False
    for word in words[1:]:
        if word[0] != "-" or word[:2] in ("-c", "-m"):
            break
        if word[1:2] not in "WX-" and not {*"IES"}.isdisjoint(word):
            return True
    return False


def _script_fields(runner: str) -> str:
    if runner.startswith("python"):
        return ',"kind":"code","grammar":"python"'
    return ',"kind":"shell"' if runner in SHELLS else ""


def _read_if_new(path: str) -> str:
    try:
        found = posix.stat(path)
        if not stat.S_ISREG(found.st_mode) or time.time() - found.st_mtime > _NEW_SECONDS:
            return ""
        with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
            return file.read(_LONGEST_SCRIPT)
    except (OSError, ValueError):
        return ""


def has_ended(pid: int) -> bool:
    """Leaves the exit status for the target to collect."""
    try:
        return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
    except ChildProcessError:
        return True


def _on_system(event: str, frame: FrameType | None, command: bytes) -> None:
    started = Command(event, "shell", [command])
    started.note(frame)
    started.note_script(frame)
    started.start(frame)


def _on_popen(
    event: str, frame: FrameType, program: Any, argv: list[Any], cwd: Any, _env: object
) -> None:
    words = [program, *argv]
    if not all(isinstance(each, _WORDS) and "\0" not in os.fsdecode(each) for each in words):
        return  # Popen is about to refuse them.
    calls = frames.library_calls(frame) or []
    name, process = frames.callee(calls, event), frame.f_locals["self"]
    if frame.f_locals["shell"]:
        command = Command(name, "shell", argv[2:3])
    else:
        command = Command(name, "argv", [program, *argv[1:]])
    process._nyx_command = command
    given = [
        call.f_locals["input"] for call in calls if frames.public_name(call) == "subprocess.run"
    ]
    command.note(frame, *given[:1])
    command.note_script(frame, cwd)
    if process.stdin is not None and command.may_be_shell():
        _watch_writes(process.stdin, command)
    command.start(frame)


def _watch_writes(stream: Any, command: Command) -> None:
    # A strong reference would keep the pipe open after the target has dropped it.
    alive, real = ref(stream), type(stream).write

    def write(data: Any) -> Any:
        patch.guarded(_note_input, command, sys._getframe().f_back, data)
        return real(alive(), data)

    stream.write = write


def _note_input(command: Command | None, frame: FrameType | None, data: object) -> None:
    calls = frames.library_calls(frame)
    if command is not None and data and calls is not None:
        if all(frames.public_name(call) != "subprocess.run" for call in calls):
            command.note(frame, data)


def _communicate(real: Any, frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
    data = args[1] if len(args) > 1 else kwargs.get("input")
    if data:
        patch.guarded(_note_input, getattr(args[0], "_nyx_command", None), frame, data)
    return real(*args, **kwargs)


def _write_to_pipe(real: Any, frame: FrameType | None, /, transport: Any, data: Any) -> Any:
    process = getattr(getattr(transport._protocol, "proc", None), "_proc", None)
    patch.guarded(_note_input, getattr(process, "_nyx_command", None), frame, data)
    return real(transport, data)


def _with_hooks(env: Any, command: object) -> Any:
    """Add what a child interpreter needs to an environment that the target made itself."""
    if env is None or not any(hint in repr(command) for hint in ("python", ".py")):
        return env
    env = {os.fsdecode(name): value for name, value in env.items()}
    path = os.fsdecode(env.get("PYTHONPATH", ""))
    if frames.SHIM_DIR not in path.split(":"):
        env["PYTHONPATH"] = f"{frames.SHIM_DIR}:{path}".rstrip(":")
    return {**env, "NYX_PROBE_PATH": record.PROBE_PATH, "NYX_RUN_FILE": record.RUN_FILE}


def _pretend(process: Any, given: dict[str, Any]) -> None:
    """Leave a Popen as if its program had read all its input, printed nothing and succeeded."""
    if given["p2cwrite"] != -1:
        nowhere = posix.open(os.devnull, os.O_WRONLY)
        posix.dup2(nowhere, given["p2cwrite"], inheritable=False)
        posix.close(nowhere)
    ends = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
    process._close_pipe_fds(*(given[each] for each in ends))
    process.pid, process.returncode = _NO_SUCH_PID, 0


def _execute_child(real: Any, frame: FrameType | None, /, *args: Any) -> None:
    names = real.__code__.co_varnames
    process, at = args[0], names.index("env")
    try:
        real(*args[:at], _with_hooks(args[at], args[1]), *args[at + 1 :])
    except record.Held:
        if frame and frame.f_back and frames.module_of(frame.f_back).startswith("asyncio."):
            raise  # Its loop would ask the system about the process.
        _pretend(process, dict(zip(names, args)))
        return
    pid, alive = process.pid, ref(process)

    def is_over() -> bool:
        stdin = getattr(alive(), "stdin", None)
        return has_ended(pid) or (stdin is not None and not stdin.closed and _is_idle(pid))

    run.pending.append(is_over)


def _is_idle(pid: int) -> bool:
    """For a process whose input is still open, which would never end by itself."""
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(")")[2].split()[0] == "S"
    except OSError:
        return True


def _on_exec(event: str, frame: FrameType | None, program: Any, argv: Any, _env: object) -> None:
    calls = frames.library_calls(frame) or []
    if any(call.f_code.co_name in STARTERS for call in calls):
        return
    # execvp tries each folder of PATH in turn.
    asked = next((call.f_locals["file"] for call in calls[-1:] if "file" in call.f_locals), program)
    direct = frames.spelling(frame, *SPELLINGS[event])
    words = [os.fsdecode(each) for each in (asked, *list(argv)[1:])]
    key = (*words, *frames.stack(frame))
    if event == "os.exec" and (key, "started") in run.seen:
        record.tell_children(frame)
    else:
        command = Command(frames.callee(calls, direct), "argv", words)
        if key not in run.seen:
            run.seen.add(key)
            command.note(frame)
        command.start(frame)
        run.seen.add((key, "started"))
    if event == "os.exec" and not run.child and posix.access(program, os.X_OK):
        # The program takes the place of a copy of the worker, which has more inputs to run.
        pid = posix.fork()
        if pid:
            os.waitpid(pid, 0)
            raise Replaced(os.fsdecode(program))


def _on_fork(_event: str, frame: FrameType | None) -> None:
    calls = frames.library_calls(frame)
    if calls and calls[0].f_code.co_name == "_spawnvef":
        asked = calls[0].f_locals
        words = [asked["file"], *asked["args"][1:]]
        _announce(Command(frames.public_name(calls[-1]), "argv", words), frame)
    else:
        record.tell_children(frame)


def _on_pty(event: str, frame: FrameType | None, argv: Sequence[Any]) -> None:
    _announce(Command(event, "argv", argv), frame)


def _announce(command: Command, frame: FrameType | None) -> None:
    command.note(frame)
    command.start(frame)


def _succeed_if_held(real: Any, _frame: FrameType | None, /, *args: Any, **kwargs: Any) -> Any:
    try:
        return real(*args, **kwargs)
    except record.Held:
        if real.__name__ == "_spawnvef" and args[0] != os.P_WAIT:
            raise
        return 0


def allow_holding() -> None:
    """An audit hook can only raise, so the functions that return a status need one of their own."""
    for module, name in ((os, "system"), (posix, "system"), (os, "_spawnvef")):
        patch.replace(module, name, _succeed_if_held)


EVENTS: dict[str, Callable[..., object]] = {
    "os.system": _on_system,
    "subprocess.Popen": _on_popen,
    "os.exec": _on_exec,
    "os.posix_spawn": _on_exec,
    "os.fork": _on_fork,
    "os.forkpty": _on_fork,
    "pty.spawn": _on_pty,
}
HOOKS: dict[str, dict[str, patch.Hook]] = {
    "subprocess": {"Popen._execute_child": _execute_child, "Popen.communicate": _communicate},
    "asyncio.unix_events": {"_UnixWritePipeTransport.write": _write_to_pipe},
}
frames.covering.update(each.__code__ for each in (_communicate, _is_idle, _read_if_new, _pretend))


def attach(name: str, module: Any) -> None:
    for path, hook in HOOKS[name].items():
        patch.replace(module, path, hook)
