"""Values that can become options (flawed_*) and values that cannot (safe_*)."""

import shlex
import subprocess


def _run(command):
    return subprocess.run(command, shell=isinstance(command, str), capture_output=True).stdout


def _no_dash(text):
    if text.startswith("-"):
        raise ValueError("refused")
    return text


def flawed_revision(text):
    return _run(["git", "-C", ".", "log", "--oneline", "-n", "5", text])


def flawed_quoted_remote(text):
    return _run(f"git clone --depth 1 {shlex.quote(text)} copy")


def flawed_long_options_refused(text):
    return None if text.startswith("--") else _run(["git", "clone", text, "copy"])


def flawed_split_after_check(text):
    return _run(["sort", *_no_dash(text).split()])


def flawed_trimmed_after_check(text):
    return _run(["git", "show", _no_dash(text).strip()])


def flawed_archive_member(text):
    return _run(["tar", "-czf", "out.tgz", text])


def flawed_split_line(text):
    return _run(shlex.split(f"find . -maxdepth 1 -name {text}"))


def flawed_option_name(text):
    return _run(["git", "log", "--" + text])


def safe_after_separator(text):
    return _run(["git", "log", "--", text])


def safe_dash_refused(text):
    return _run(["git", "fetch", _no_dash(text)])


def safe_option_value(text):
    return _run(["git", "log", "--author", text, f"--grep={text}"])


def safe_prefixed(text):
    return _run(["tar", "-cf", "out.tar", "./" + text])


def safe_pattern(text):
    return _run(["find", ".", "-maxdepth", "1", "-name", text])


def safe_no_harmful_options(text):
    return _run(["wc", "-l", text])
