"""Sends a marker through each family of hooks. The input is the name of a step, then the marker."""

import importlib
import os
import re
import sys


def library(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        raise LookupError("no such library") from None


def in_thread(marker):
    library("threading").Timer(0.001, os.path.exists, [marker]).start()


def in_coroutine(marker):
    async def later():
        await library("asyncio").sleep(0)
        open(marker, "w").close()

    return later()


def in_child(marker):
    library("subprocess").run([sys.executable, "-c", "import sys; eval(sys.argv[1])", repr(marker)])


def request(marker):
    connection = library("http.client").HTTPConnection("self.test")
    connection.sock = open(os.devnull, "wb")
    connection.sock.sendall = connection.sock.write
    connection.request("GET", "/" + marker)


def entity(marker):
    parser = library("xml.sax").make_parser()
    parser.setFeature(library("xml.sax.handler").feature_external_ges, True)
    parser.feed(f'<!DOCTYPE a [<!ENTITY e SYSTEM "{marker}">]><a>&e;</a>')


STEPS = {
    "os.system": lambda marker: os.system("echo " + marker),
    "subprocess.run": lambda marker: library("subprocess").run(["echo", marker]),
    "open": lambda marker: open(marker, "w").close(),
    "pathlib": lambda marker: library("pathlib").Path(marker + ".txt").write_text(""),
    "os.path.exists": lambda marker: os.path.exists(marker),
    "eval": lambda marker: eval(repr(marker)),
    "exec": lambda marker: exec(repr(marker)),
    "__import__": lambda marker: __import__(marker),
    "importlib": lambda marker: importlib.import_module(marker),
    "sqlite3": lambda marker: library("sqlite3").connect(":memory:").execute(f"SELECT '{marker}'"),
    "jinja2": lambda marker: library("jinja2").Template(marker).render(),
    "urllib": lambda marker: library("urllib.request").urlopen(f"http://{marker}.test/").close(),
    "socket": lambda marker: library("socket").create_connection((marker + ".test", 80)).close(),
    "http.client": request,
    "pickle.loads": lambda marker: library("pickle").loads(f"V{marker}\n.".encode()),
    "find_class": lambda marker: library("pickle").loads(f"cbuiltins\n{marker}\n.".encode()),
    "ElementTree": lambda marker: library("xml.etree.ElementTree").fromstring(f"<{marker}/>"),
    "xml.sax": entity,
    "threading": in_thread,
    "asyncio": in_coroutine,
    "interpreter": in_child,
}


def check(text: str):
    step, marker = text.split(" ")
    return STEPS[step](marker)


def compare(text: str):
    if text == "by-operator" or text in ("by-member", "other"):
        return 1
    if len(text) > 4242:
        return 2
    if text.startswith("by-start") or text.endswith("by-end"):
        return 3
    if "by-search" in text or text.find("by-find") > 0:
        return 4
    if len(text.split("by-cut")) > 1:
        return 5
    if {text: 1}.get("by-key"):
        return 6
    if re.match("by-match+", text) or re.compile("by-compiled+").search(text):
        return 7
    return 0


def site(environ, start_response):
    start_response("200 OK", [("Content-Type", "text/html")])
    return [environ["QUERY_STRING"].encode()]
