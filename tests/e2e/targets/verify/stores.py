"""Lines that only a well-made object gets to. Each comment names the alert's CWE and its test."""

import io
import pickle
import sqlite3


def _memory():
    return sqlite3.connect(":memory:")


class Report:
    def __init__(self, heading):
        self._title = heading.strip()

    @property
    def title(self):
        return self._title

    def page(self, number):
        _memory().execute(f"SELECT '{self.title}', ?", [number])  # alert: 89 renamed

    def retitle(self, heading):
        _memory().execute(f"SELECT '{self._title}', ?", [heading])  # alert: 89 namesake


class Engine:
    def __init__(self):
        self.db = self.attach()

    def attach(self):
        raise NotImplementedError

    def look(self, word):
        self.db.execute(f"SELECT '{word}'")  # alert: 89 inherited


class RemoteEngine(Engine):
    def attach(self):
        import absent_driver


class LocalEngine(Engine):
    def attach(self):
        return _memory()


class Ledger:
    def __init__(self, address, book):
        self.db, self.book = sqlite3.connect(address["file"].decode()), book
        assert address["checked"] is Ledger

    def quoted(self, text):
        return "'" + text.replace("'", "''") + "'"

    def execute(self, statement):
        return self.db.execute(statement)

    def total(self, column):
        self.db.execute(f"SELECT '{column}'")  # alert: 89 manufactured


def open_ledger(url, book="main"):
    if url[:10] != "sqlite:///":
        raise ValueError(url)
    return Ledger({"file": url[10:].encode(), "checked": Ledger}, book)


def audit(ledger):
    ledger.execute(f"SELECT {ledger.quoted('')}, '{ledger.book}'")  # alert: 89 handed


def review(ledger):
    ledger.execute(f"SELECT 2, {ledger.quoted(ledger.book)}")  # alert: 89 delegated


class Tray:
    def __init__(self):
        self.items = []

    def put(self, item):
        self.items.append(pickle.dumps(item))

    def label(self, word):
        for _ in self.items:
            _memory().execute(f"SELECT '{word}'")  # alert: 89 stocked

    def take(self, default):
        return pickle.loads(self.items.pop()) if self.items else default  # alert: 502 stored


def export(word, style="plain", wide=False, compact=True):
    if style == "plain" or not compact:
        return
    if wide and style == "table":
        _memory().execute(f"SELECT '{word}'")  # alert: 89 branched


def thaw(blob):
    return pickle.load(io.BytesIO(blob))  # alert: 502 unpickled
