import base64
import ctypes
import json
import os
import shlex
import struct
import subprocess
import zlib

LIBC = ctypes.CDLL(None)
FATAL, LUCKY = bytes.maketrans(b"4", b" "), bytes.maketrans(b"7", b" ")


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


def erratic(text):
    """Only chance passes its guard, past inputs that end it. Only the kernel sees its sink."""
    draw = b"%02d" % (zlib.crc32(text[:3].encode(errors="replace")) % 100)
    if draw.translate(FATAL).isspace():
        os._exit(3)
    if draw.translate(LUCKY).isspace():
        os.close(LIBC.open(b"pages/" + text[3:].encode(errors="replace"), 0))
