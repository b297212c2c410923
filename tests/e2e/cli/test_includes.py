"""The check on the tree's layers finds each kind of breach."""

import subprocess
import sys

from support import ROOT, write_project


def test_each_breach_is_named_with_its_line(tmp_path):
    files = {
        "runner/run/fine.c": '#include "base/span.h"\n#include <stdio.h>',
        "runner/model/upward.c": '#include "run/run.h"',
        "runner/report/library.c": "#include <cjson/cJSON.h>",
        "runner/unplaced/new.c": "",
        "oracle/class/reads.c": '#include "base/file.h"\n/* system( */\nint a = system("x");',
    }
    command = [sys.executable, ROOT / "tools/check_includes.py", write_project(tmp_path, files)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert [line.split(": ")[0] for line in done.stderr.splitlines()] == [
        "runner/model/upward.c:1",
        "runner/report/library.c:1",
        "runner/unplaced/new.c:1",
        "oracle/class/reads.c:1",
        "oracle/class/reads.c:3",
    ]
