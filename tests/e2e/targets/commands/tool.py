import ctypes
import os
import shlex
import subprocess
import sys

libc = ctypes.CDLL(None)


def shell(text):
    os.system("echo hello " + text)


def two_shells(text):
    os.system("echo one " + text)
    os.system("echo two " + text)


def evaluate(text):
    eval(text)


def native_shell(text):
    libc.system(b"echo hello " + text.encode())


def native_beside_shim(text):
    native_shell(text)
    subprocess.run(["printf", "%s", text])


def native_read(text):
    libc.open(b"notes/" + text.encode(), 0)


def read(text):
    open("notes/" + text).close()


def child_cat(text):
    subprocess.run(["cat", "--", "notes/" + text])


def child_ls(text):
    os.system("ls -- notes/" + shlex.quote(text))


def child_base(text):
    subprocess.run(["cat", "--", "notes/" + os.path.basename(text)])


def child_plain(text):
    subprocess.run(["cat", "--", text], stdin=subprocess.DEVNULL)


def child_script(text):
    subprocess.run(["./tool.sh", "shell", text])


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
