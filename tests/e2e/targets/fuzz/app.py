import base64
import ctypes
import json
import os
import shlex
import struct
import subprocess
import zlib


def plain(text):
    os.system("echo " + text)


def raises(text):
    if len(text) % 3:
        raise ValueError(text)
    os.system("echo " + shlex.quote(text))


def packet(data: bytes):
    magic, kind = struct.unpack(">4sH", data[:6])
    if magic == b"\x89PK\xfe" and kind == 0x0B17:
        os.system(b"echo " + data[6:])


def token(text):
    claims = json.loads(base64.b64decode(text))
    if claims["role"] == "operator" and claims["level"] * 3 == 1275:
        eval(claims["rule"] + " + 1")


def asks_first(text):
    """Gets to its flaw only if the fixed command really ran."""
    said = subprocess.run(["echo", "ready"], capture_output=True, text=True).stdout
    if said == "ready\n" and text.startswith("og "[::-1]):
        os.system("echo " + text)


def tells_on_processes(text):
    """Has a flaw only if a process that holds the input has started, by a hook or past them."""
    word = shlex.quote("x" + text.replace("\0", ""))
    os.system(f"echo {word} >ran")
    ctypes.CDLL(None).system(f"echo {word} >ran".encode(errors="replace"))
    if os.path.exists("ran"):
        eval(text)


def tells_on_scripts(text):
    """The same for a fixed command, whose script holds the input."""
    with open("job.sh", "w", errors="replace") as script:
        script.write(f"echo {shlex.quote(text)} >ran")
    subprocess.run(["sh", "job.sh"])
    if os.path.exists("ran"):
        eval(text)


def tells_on_pipes(text):
    child = subprocess.Popen(["tee", "ran"], stdin=subprocess.PIPE)
    child.communicate(text.encode(errors="replace"))
    if os.path.exists("ran"):
        eval(text)


def tells_on_shells(text):
    """Behind its guard, a shell has the turn and the words of a fixed command."""
    if not text.startswith(" ~og"[::-1]):
        os.system("true")
        return
    subprocess.run(["sh"], input=b"echo >ran")
    if os.path.exists("ran"):
        eval(text[4:])


def dies_or_hides(text):
    if text.startswith(" ~og"[::-1]) and text[4:].isalpha():
        os.system("echo " + text[4:])
        if text[4:] == "eid"[::-1]:
            os.kill(os.getpid(), 9)
        os.remove(os.environ["NYX_PROBE_PATH"])


def read_page(name):
    os.close(LIBC.open(b"pages/" + name, 0))


LIBC = ctypes.CDLL(None)
ACTIONS = [len] * 297 + [lambda _: os._exit(3), read_page]


def erratic(data: bytes):
    """Only chance passes its guard, past inputs that end it. Only the kernel sees its sink."""
    ACTIONS[zlib.crc32(data[:3]) % len(ACTIONS)](data[3:])
