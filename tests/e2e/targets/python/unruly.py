"""Flawed functions that also disturb their process."""

import io
import os
import sys


def changes_folder(text):
    os.mkdir("inner") if not os.path.isdir("inner") else None
    assert os.path.exists("unruly.py")
    os.chdir("inner")
    eval(text)  # code-injection eval


def closes_descriptors(text):
    os.closerange(3, 4096)
    for descriptor in range(3, 300):
        try:
            os.close(descriptor)
        except OSError:
            pass
    eval(text)  # code-injection eval


def replaces_output(text):
    print("before")
    sys.stdout = io.StringIO()
    sys.stdout.close()
    eval(text)  # code-injection eval


def exits(text):
    try:
        eval(text)  # code-injection eval
    finally:
        sys.exit(3)


def recurses(text):
    def forever():
        forever()

    try:
        forever()
    except RecursionError:
        eval(text)  # code-injection eval
