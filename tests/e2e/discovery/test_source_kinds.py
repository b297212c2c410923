"""Which files the search takes for source."""

import os

from support import classes, run_report, write_project

GREET = """
    #!/usr/bin/env python3
    import os, sys
    def greet(name):
        os.system("echo " + name)
    if __name__ == "__main__":
        greet(sys.argv[1])
"""


def test_a_script_with_no_extension_is_searched_and_a_page_s_script_is_not(tmp_path):
    files = {
        "bin/greet": GREET,
        "bin/tool": "#!/usr/bin/env -S node\nrequire('child_process').execSync(process.argv[2]);",
        "bin/shell": "#!/bin/sh\n",
        "site/pom.xml": "",
        "site/src/main/webapp/js/widget.js": "exports.run = (text) => eval('1 + ' + text);",
        "gem/exe/.keep": "",
        "gem/bin/dev": '#!/usr/bin/env ruby\nexec "./bin/serve", *ARGV\n',
    }
    _, report = run_report(write_project(tmp_path, files))
    assert [classes(target) for target in report["targets"]] == [["command-injection"]]
    assert [gap["file"] for gap in report["gaps"]] == ["bin/tool"]


def test_a_pipe_named_package_json_is_a_gap(tmp_path):
    write_project(tmp_path, {"bin/greet": GREET, "web/a.js": ""})
    os.mkfifo(tmp_path / "web/package.json")
    [gap] = run_report(tmp_path)[1]["gaps"]
    assert gap["file"] == "web/a.js" and "its package.json is a pipe" in gap["reason"]


def test_a_function_that_is_registered_in_a_chain_is_not_trusted(tmp_path):
    source = """
        from queues import Worker
        def run(path):
            open(path).close()
        Worker().using("files").register(run)
    """
    package = "class Worker:\n    using = register = lambda self, given: self\n"
    write_project(tmp_path, {"a.py": source, "queues.py": package, ".gitignore": "queues.py"})
    assert [classes(each) for each in run_report(tmp_path)[1]["targets"]] == [["path-traversal"]]
