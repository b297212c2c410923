"""A shim works on, and the target keeps its own, after a target has replaced built-ins."""

import pytest
from shim_worker import WORD, started
from support import write_project

FILES = {
    "node": {
        "target.js": """
            const { existsSync } = require('fs');
            const refuse = () => { throw new Error('replaced'); };
            const replace = (owner, names) => names.split(' ').map((name) => owner[name] = refuse);
            replace(String.prototype, 'includes startsWith endsWith toLowerCase slice replace');
            replace(JSON, 'stringify');
            replace(Object, 'entries keys');
            replace(Map.prototype, 'get set');
            replace(globalThis, 'Promise Set');
            replace(Array.prototype, 'find some filter toJSON concat includes map');
            require('./other.js');
            exports.look = (name) => {
              if ([].find !== refuse || Promise !== refuse) throw new Error('put back');
              existsSync(name);
              eval(`'${name}'`);
              setImmediate(() => existsSync(`late/${name}`));
            };
        """,
        "other.js": "exports.same = (text) => text === 'a';",
    },
    "python": {
        "target.py": """
            import builtins, os, time
            def refuse(*args, **kwargs):
                raise RuntimeError("replaced")
            for name in "isinstance len map hasattr getattr type any all next sorted".split():
                setattr(builtins, name, refuse)
            time.monotonic = time.time_ns = os.getcwd = os.path.isabs = refuse
            def look(name: str):
                assert len is refuse and eval("len", {}) is refuse
                os.access(name, 0)
                eval(f"'{name}'")
                os.access(f"late/{name}", 0)
        """
    },
}


@pytest.mark.parametrize("fuzz", [False, True])
@pytest.mark.parametrize("language", FILES)
def test_records_are_written(language, fuzz, tmp_path):
    write_project(tmp_path, FILES[language])
    with started(language, tmp_path) as worker:
        worker.load(tmp_path, next(iter(FILES[language])), "look", fuzz=fuzz)
        for _ in range(2):
            done = worker.run(learn=fuzz)
            assert not {"error", "lost"} & set(done), done
            values = [each["args"][0]["value"] for each in done["written"]]
            assert values[-3:] == [WORD, f"'{WORD}'", f"late/{WORD}"]
