"""Generated Python with partial defences (flawed_*) and sound ones (safe_*)."""

import ast
import collections
import json
import re
import subprocess
import sys


def flawed_no_builtins(text):
    if "__" in text or "import" in text:
        raise ValueError("refused")
    return eval(text, {"__builtins__": {}})


def flawed_quote_escaped(text):
    return eval("len(str('%s'))" % text.replace("'", "\\'"))


def flawed_f_string(text):
    return eval("f" + repr(text))


def flawed_function_name(text):
    exec(f"def {text}(row):\n    return row\n", {})


def flawed_function_called(text):
    exec(f"def {text}():\n    return 1\nresult = {text}()\n", {})


def flawed_parameter(text):
    exec(f"def handler({text}, row):\n    return row\n", {})


def flawed_assignment(text):
    exec(f"config.{text} = 1", {"config": collections.UserDict()})


def flawed_import(text):
    exec(f"from {text} import main", {})


def flawed_comment(text):
    exec(f"def job():\n    # {text}\n    return 1\njob()", {})


def flawed_docstring(text):
    exec(f'def job():\n    """{text}"""\njob()', {})


def flawed_used_twice(text):
    return eval(f"row['{text}'] if '{text}' in row else None", {"row": {}})


def flawed_placeholders(text):
    return re.sub(r"\{\{(.*?)\}\}", lambda found: str(eval(found[1])), text)


def flawed_formula(text):
    return eval(text[1:]) if text.startswith("=") else text


def flawed_first_line_checked(text):
    if not re.match(r"^\w+$", text, re.M):
        raise ValueError("not a name")
    exec(f"value = {text}", {"x": 1})


def flawed_inline_program(text):
    subprocess.run([sys.executable, "-Sc", f"print('{text}')"], capture_output=True)


def safe_repr(text):
    return eval(f"[{text!r}, {text.split(',')!r}]")


def safe_json(text):
    return eval("dict(%s)" % json.dumps({text: text.split()}))


def safe_identifier(text):
    if not text.isidentifier():
        raise ValueError("not a name")
    exec(f"def {text}(): pass\n{text}()", {})


def safe_stripped(text):
    return eval("row.%s()" % re.sub(r"\W", "", text), {"row": ""})


def safe_arithmetic(text):
    tree = ast.parse(text, mode="eval")
    allowed = (ast.Expression, ast.BinOp, ast.operator, ast.Constant, ast.Name, ast.Load)
    if not all(isinstance(node, allowed) for node in ast.walk(tree)):
        raise ValueError("not arithmetic")
    return eval(text, {"__builtins__": {}}, collections.defaultdict(int))


def safe_named_tuple(text):
    return collections.namedtuple("Row", text)


def safe_passed_as_value(text):
    return eval("len(text)", {"text": text})
