"""Queries with partial defences (flawed_*) and sound ones (safe_*)."""

import json
import re
import sqlite3
import unicodedata
from urllib.parse import unquote


def _run(sql, *values):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE t (id INTEGER, name TEXT)")
    return db.execute(sql, values).fetchall()


def flawed_keywords_removed(text):
    text = re.sub(r"(?i)union|select|\bor\b|\band\b|--|;|\s", "", text)
    return _run(f"SELECT * FROM t WHERE name = '{text}'")


def flawed_blocklist(text):
    if re.search(r"(?i)['\";|]|--|/\*|\b(or|and|union|select)\b", text):
        raise ValueError("refused")
    return _run(f"SELECT * FROM t ORDER BY {text}")


def flawed_doubled_in_number(text):
    return _run("SELECT * FROM t WHERE id = " + text.replace("'", "''"))


def flawed_backslash_escape(text):
    return _run("SELECT * FROM t WHERE name = '%s'" % text.replace("'", "\\'"))


def flawed_first_quote_only(text):
    return _run("SELECT * FROM t WHERE name = '%s'" % text.replace("'", "''", 1))


def flawed_leading_digits(text):
    if not re.match(r"\d+", text):
        raise ValueError("not a number")
    return _run(f"SELECT * FROM t WHERE id = {text}")


def flawed_upper_case(text):
    return _run(f"SELECT * FROM t WHERE (id > 0 AND (upper(name) = '{text.upper()}'))")


def flawed_quoted_name(text):
    return _run('SELECT "%s" FROM t' % text.replace("'", "''"))


def flawed_list(text):
    return _run("SELECT * FROM t WHERE name IN (%s)" % ",".join(f"'{p}'" for p in text.split(",")))


def flawed_each_word(text):
    return _run("SELECT * FROM t WHERE " + " OR ".join(f"name LIKE '%{w}%'" for w in text.split()))


def flawed_direction(text):
    column, _, direction = text.partition(" ")
    if column not in ("id", "name"):
        raise ValueError("no such column")
    return _run(f"SELECT * FROM t ORDER BY {column} {direction}")


def flawed_decoded_late(text):
    return _run("SELECT * FROM t WHERE name = '%s'" % unquote(text.replace("'", "''")))


def flawed_normalised_late(text):
    text = unicodedata.normalize("NFKC", text.replace("'", "''"))
    return _run(f"SELECT * FROM t WHERE name = '{text}'")


def flawed_cut_short(text):
    return _run(f"SELECT * FROM t WHERE name = '{text[:16]}'")


def flawed_filter_keys(text):
    filters = json.loads(text)
    where = " AND ".join(f"{key} = ?" for key in filters)
    return _run(f"SELECT * FROM t WHERE {where}", *map(str, filters.values()))


def flawed_comment(text):
    return _run(f"SELECT * FROM t /* for {text} */")


def flawed_queries_only(text):
    if not text.lower().startswith("select"):
        raise ValueError("read only")
    return _run(text)


def safe_doubled(text):
    return _run("SELECT * FROM t WHERE name = '%s'" % text.replace("'", "''"))


def safe_quotes_removed(text):
    words = text.replace("'", "").split()
    return _run("SELECT * FROM t WHERE name = '%s'" % "' OR name = '".join(words))


def safe_quoted_name(text):
    parts = ['"%s"' % part.replace('"', '""') for part in text.split(".")]
    return _run("SELECT %s FROM t" % ".".join(parts))


def safe_validated_order(text):
    if not re.fullmatch(r"(?i)\w+( asc| desc)?(, ?\w+( asc| desc)?)*", text):
        raise ValueError("not an order")
    return _run(f"SELECT * FROM t ORDER BY {text}")


def safe_stripped_name(text):
    return _run("SELECT max(%s) FROM t" % re.sub(r"\W", "", text))


def safe_names_found(text):
    return _run("SELECT %s FROM t" % ", ".join(re.findall(r"\w+", text)))


def safe_bound_words(text):
    words = text.split()
    return _run("SELECT * FROM t WHERE " + " OR ".join("name = ?" for _ in words), *words)


def safe_quoted_when_needed(text):
    name = text if text.isidentifier() else '"%s"' % text.replace('"', '""')
    return _run(f"SELECT {name} FROM t")
