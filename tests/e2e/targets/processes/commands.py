"""Shell strings and program names with partial defences (flawed_*) and sound ones (safe_*)."""

import json
import os
import re
import shlex
import subprocess
from urllib.parse import quote, unquote


def _run(command, **options):
    shell = isinstance(command, str)
    return subprocess.run(command, shell=shell, capture_output=True, text=True, **options).stdout


def _refuse(pattern, text):
    if re.search(pattern, text):
        raise ValueError("refused")
    return text


def flawed_only_newline_left(text):
    return _run("echo " + _refuse(r"[;&|$`<>()'\"\\]", text))


def flawed_only_backticks_left(text):
    return _run('echo "%s"' % re.sub(r'[$";\\]', "", text))


def flawed_only_pipe_left_in_quotes(text):
    return _run("echo '%s'" % _refuse(r"[;&$`<>\n]", text))


def flawed_first_word(text):
    return _run("echo " + text.split()[0])


def flawed_slug(text):
    return _run("echo " + text.strip().upper().replace(" ", "-"))


def flawed_short(text):
    return _run("echo " + text[:12])


def flawed_quoted_within_double_quotes(text):
    return _run(f'echo "Hello {shlex.quote(text)}"')


def flawed_quoted_within_single_quotes(text):
    return _run(f"echo 'Hello {shlex.quote(text)}'")


def flawed_repr(text):
    return _run(f"echo {text!r}")


def flawed_json_in_single_quotes(text):
    return _run("echo '%s'" % json.dumps({"name": text}))


def flawed_backslash_forgotten(text):
    return _run('echo "%s"' % re.sub(r'(["$`])', r"\\\1", text))


def flawed_backslash_before_single_quote(text):
    return _run("echo '%s' done" % text.replace("\\", "\\\\").replace("'", "\\'"))


def flawed_leading_address(text):
    if not re.match(r"\d+\.\d+\.\d+\.\d+", text):
        raise ValueError("not an address")
    return _run(f"echo '{text}'")


def flawed_any_line_is_a_word(text):
    if not re.search(r"^[a-z]+$", text, re.MULTILINE):
        raise ValueError("not a word")
    return _run(f"echo '{text}'")


def flawed_second_use(text):
    return _run(f"echo {shlex.quote(text)} && echo saved {text}")


def flawed_here_document(text):
    return _run(f"cat <<'END'\n{text}\nEND\necho done")


def flawed_comment(text):
    return _run(f"true # asked for by {text}")


def flawed_second_shell(text):
    return _run("timeout 5 sh -c " + shlex.quote("echo " + text))


def flawed_evaluated_parameter(text):
    return _run(["sh", "-c", 'eval "echo $1"', "sh", text])


def flawed_script_on_input(text):
    return _run(["bash"], input=f"set -e\necho {text}\n")


def flawed_list_for_a_shell(text):
    return _run(subprocess.list2cmdline(["echo", text]))


def flawed_decoded_after_check(text):
    return _run("echo " + unquote(_refuse(r"[^\w%.-]", text)))


def flawed_split_command(text):
    return _run(shlex.split(text))


def flawed_quoted_program(text):
    return _run(shlex.quote(text) + " --version")


def flawed_program_folder(text):
    return _run([os.path.join("/opt/tools", text)])


def safe_quoted_twice(text):
    return _run("sh -c " + shlex.quote("echo " + shlex.quote(text)))


def safe_in_substitution(text):
    return _run(f'true;echo "$(echo {shlex.quote(text)})" </dev/null')


def safe_fully_escaped(text):
    return _run('echo "%s"' % re.sub(r'(["$`\\])', r"\\\1", text))


def safe_command_for_each_word(text):
    return _run("\n".join("echo " + shlex.quote(word) for word in text.split()))


def safe_command_for_each_part(text):
    return _run(";".join("echo " + word for word in re.findall(r"\w+", text)))


def safe_percent_encoded(text):
    return _run("echo " + quote(text))


def safe_letters_only(text):
    return _run("echo " + re.sub(r"[^\w ./-]", "", text))


def safe_parameter(text):
    return _run(["sh", "-c", 'echo "$1" $1', "sh", text])


def safe_variable(text):
    return _run(f'name={shlex.quote(text)}; echo "$name"')


def safe_ansi_quotes(text):
    escaped = text.replace("\\", "\\\\").replace("'", "\\'")
    return _run(f"echo $'{escaped}'", executable="/bin/bash")


def safe_one_line_here_document(text):
    return _run("cat <<'END'\nNote: %s\nEND" % text.replace("\n", " "))


def safe_data_on_input(text):
    return _run("cat | wc -c", input=text)


def safe_list_with_shell(text):
    return subprocess.run(["echo", text], shell=True, capture_output=True).stdout


def safe_listed_programs(text):
    words = shlex.split(text)
    return _run(words) if words[0] in ("echo", "date") else None


def safe_program_folder(text):
    return _run(["/bin/" + os.path.basename(text)])


def flawed_variable_evaluated(text: str) -> str:
    return _run('eval "echo $BRANCH"', env={**os.environ, "BRANCH": text})


def safe_variable_quoted(text: str) -> str:
    return _run('/bin/echo "$BRANCH"', env={**os.environ, "BRANCH": text})
