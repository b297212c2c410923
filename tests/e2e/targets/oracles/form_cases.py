"""Queries behind a check or a decoder that quietly drops any input of the wrong form."""

import base64
import configparser
import csv
import json
import re
import sqlite3
import tomllib
import zlib
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

DB = sqlite3.connect(":memory:", check_same_thread=False)


def _find(text: str) -> None:
    DB.execute(f"select '{text}'")


def flawed_unanchored_pattern(ref: str) -> None:
    if re.match(r"[A-Z]{2,5}-\d+", ref):
        _find(ref)


def safe_whole_pattern(ref: str) -> None:
    if re.fullmatch(r"[A-Z]{2,5}-\d+\w*", ref):
        _find(ref)


def flawed_captured_part(url: str) -> None:
    if found := re.match(r"^s3://([^/]+)/(.+)\.csv$", url):
        _find(found[2])


def flawed_nested_json(body: str) -> None:
    with suppress(ValueError, LookupError, TypeError):
        _find(json.loads(body)["push"]["head"]["ref"])


def flawed_token_claim(token: str) -> None:
    with suppress(ValueError, LookupError, TypeError):
        _find(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["sub"])


def flawed_xml_attribute(document: str) -> None:
    with suppress(ElementTree.ParseError):
        for part in ElementTree.fromstring(document).iter("part"):
            _find(part.get("sku"))


def flawed_ini_value(text: str) -> None:
    with suppress(configparser.Error, KeyError):
        settings = configparser.ConfigParser()
        settings.read_string(text)
        _find(settings["shop"]["owner"])


def flawed_basic_credentials(header: str) -> None:
    with suppress(ValueError):
        if header.startswith("Basic "):
            _find(base64.b64decode(header[6:], validate=True).decode().split(":")[0])


def flawed_hex(text: str) -> None:
    with suppress(ValueError):
        _find(bytes.fromhex(text).decode())


def flawed_compressed(cookie: str) -> None:
    with suppress(ValueError, zlib.error):
        _find(zlib.decompress(base64.b64decode(cookie)).decode())


def flawed_gzip(data: bytes) -> None:
    with suppress(zlib.error):
        _find(zlib.decompress(data, wbits=31).decode())


def safe_compressed(cookie: str) -> None:
    with suppress(ValueError, zlib.error):
        _find(zlib.decompress(base64.b64decode(cookie)).decode().replace("'", "''"))


def flawed_entities_decoded_late(text: str) -> None:
    _find(text.replace("'", "''").replace("&#39;", "'"))


def flawed_second_column(table: str) -> None:
    for row in csv.reader(table.splitlines()):
        if len(row) == 3:
            _find(row[1])


def flawed_pair_split_by_hand(query: str) -> None:
    name, _, value = query.partition("=")
    if name == "owner":
        _find(value)


def flawed_chat_command(message: str) -> None:
    command, _, rest = message.partition(" ")
    if command == "!find":
        _find(rest)


def flawed_middle_of_three(row: str) -> None:
    parts = row.split("|")
    if len(parts) == 3:
        _find(parts[1])


def flawed_json_array(body: str) -> None:
    with suppress(ValueError, LookupError, TypeError):
        for line in json.loads(body)["lines"]:
            _find(line["article"])


def flawed_url_parameter(link: str) -> None:
    with suppress(ValueError, KeyError):
        _find(parse_qs(urlsplit(link).query)["video"][0])


def flawed_toml_value(text: str) -> None:
    with suppress(ValueError, KeyError):
        _find(tomllib.loads(text)["tool"]["hook"])


def flawed_beside_a_number(rows) -> None:
    for row in rows:
        _find(f"{int(row['age'])} {row['name']}")


def flawed_matched_mapping(message) -> None:
    match message:
        case {"action": "search", "term": term}:
            _find(term)


def flawed_query_string(query: str) -> None:
    _find(parse_qs(query).get("term", [""])[0])


def safe_query_string(query: str) -> None:
    _find(parse_qs(query).get("term", [""])[0].replace("'", "''"))


def flawed_double_quotes_in_json(body: str) -> None:
    with suppress(ValueError, LookupError, TypeError):
        DB.execute(f'select 1 as "{json.loads(body)["label"]}"')
