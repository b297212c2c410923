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


def safe_sed_text_in_its_own_option(line: str) -> None:
    text = line.replace("\\", "").replace("\n", " ")
    subprocess.run(["sed", "-e", "1a\\", "-e", text, "/dev/null"])


def flawed_sed_block_of_options(title: str) -> None:
    subprocess.run(["sed", "-e", "/A/{", "-e", f"s/[^/]*$/{title}/", "-e", "}", "/dev/null"])
