"""Every worker answers inputs that come at once as it answers them one by one."""

import pytest
from shim_worker import started
from support import write_project

SOURCES = {
    "python": ("a.py", "def f(s):\n    if len(s) % 2:\n        raise ValueError(s)"),
    "node": ("a.js", "exports.f = (s) => { if (s.length % 2) throw new Error(s); };"),
    "php": ("a.php", "<?php function f(string $s) { if (strlen($s) % 2) { exit; } }"),
    "ruby": ("a.rb", "def f(s)\n  raise s if s.size.odd?\nend"),
    "java": (
        "A.java",
        "class A { static void f(String s) { if (s.length() % 2 > 0) throw new Error(s); } }",
    ),
}


@pytest.mark.parametrize("language", SOURCES)
def test_answers_keep_their_order_and_their_counters(tmp_path, language):
    file, source = SOURCES[language]
    write_project(tmp_path, {file: source})
    texts = [b"x" * size for size in (2, 1, 700, 0, 4095, 3, 9000, 4)]
    with started(language, tmp_path) as worker:
        worker.load(tmp_path, file, "f", fuzz=True, classpath=[], args={}).run()
        alone = [("error" in done, done["counters"]) for done in map(worker.run, texts)]
        for text in texts:
            worker.enqueue(text, type="run", id="one", param="s", brief=True)
        worker.process.stdin.flush()
        together = [("error" in worker.receive(), worker.body) for _ in texts]
    assert together == alone
    assert [raised for raised, _ in alone] == [len(text) % 2 == 1 for text in texts]
    assert alone[0][1] != alone[1][1]
