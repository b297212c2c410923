"""One seed gives one report, whatever names, numbers and times a target makes up."""

import json

from support import nyx, write_project

FILES = {
    "t.py": """
        import datetime, os, secrets, tempfile, time, uuid
        SPOOL = tempfile.mkdtemp(prefix="spool-")
        def save(name):
            open(os.path.join(tempfile.mkdtemp(), name), "w").close()
        def log(name):
            open("%s/%s.log" % (SPOOL, uuid.uuid4()), "w").close()
            stamp = "%d %s %s" % (time.time(), datetime.datetime.now(), secrets.token_urlsafe())
            os.system("echo 2001-02-03 Constant77 " + stamp + " " + name)
        def refuse(name):
            raise ValueError("no room in %s for %r" % (tempfile.mkdtemp(), object()))
    """,
    "broken.py": "import tempfile\nopen(tempfile.mkdtemp() + '/settings.ini')",
    "t.js": """
        const fs = require("fs");
        exports.save = (name) => fs.writeFileSync(fs.mkdtempSync("work-") + "/" + name, "");
    """,
    "t.rb": """
        require "tmpdir"
        def save(name) = File.write(File.join(Dir.mktmpdir, name), "")
    """,
    "t.php": "<?php function save($name) { system('echo ' . uniqid() . '_' . $name); }",
}
ENTRIES = ["t.py:save", "t.py:log", "t.py:refuse", "broken.py:f", "t.js:save", "t.rb:save"]


def test_two_runs_agree_and_keep_what_is_constant(tmp_path):
    kinds = {"classes": ["path-traversal", "command-injection"]}
    write_project(tmp_path, FILES, [{"entry": e, **kinds} for e in [*ENTRIES, "t.php:save"]])
    first, second = (nyx("run", "--format", "json", cwd=tmp_path).stdout for _ in range(2))
    assert first == second
    save, log, refuse, broken, *others = json.loads(first)["targets"]
    [finding] = log["findings"]
    assert finding["argument"].startswith("echo 2001-02-03 Constant77 <time> <time> <random> ")
    assert finding["argument"].endswith(finding["input"])
    assert refuse["detail"].endswith("/<random> for <object object at <random>>")
    assert "/<random>/settings.ini" in broken["detail"]
    assert all("<random>" in target["findings"][0]["argument"] for target in [save, *others])
