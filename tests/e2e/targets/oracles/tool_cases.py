"""Input in the program of sed, awk or Perl, with no shell in between."""

import re
import subprocess


def flawed_sed(title: str) -> None:
    subprocess.run(["sed", "-i.bak", f"s|TITLE|{title}|g", "/dev/null"])


def safe_sed(title: str) -> None:
    subprocess.run(["sed", "s/TITLE/" + re.sub(r"([/&\\\n])", r"\\\1", title) + "/", "/dev/null"])


def flawed_awk(word: str) -> None:
    subprocess.run(["awk", "-F", ":", f'$1 == "{word}" {{ print $2 }}', "/dev/null"])


def flawed_perl(word: str) -> None:
    subprocess.run(["perl", "-pe", "s/A/" + word.replace("/", "") + "/", "/dev/null"])
