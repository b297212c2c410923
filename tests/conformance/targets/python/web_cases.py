"""The cases for the classes of the web. Half of them are flawed on purpose."""

import html
import io
import pickle
import xml.sax
from urllib.parse import quote
from urllib.request import urlopen
from xml.etree import ElementTree

PEOPLE = ElementTree.fromstring('<people><person name="ada"/></people>')


def ssrf(text):
    if text.startswith(("http://", "https://")):
        urlopen(text, timeout=1)  # sink


def ssrf_safe(text):
    try:
        urlopen("http://images.test/" + quote(text, safe=""), timeout=1)
    except OSError:
        pass


def xss(text):  # sink
    return f"<p>{text}</p>"


def xss_safe(text):
    return f"<p>{html.escape(text)}</p>"


class NoClasses(pickle.Unpickler):
    def find_class(self, module, name):
        raise pickle.UnpicklingError("only plain data is allowed")


def deserialization(data: bytes):
    return pickle.loads(data)  # sink


def deserialization_safe(data: bytes):
    try:
        return NoClasses(io.BytesIO(data)).load()
    except Exception:
        return None


def _parser(fetches):
    parser = xml.sax.make_parser()
    parser.setFeature(xml.sax.handler.feature_external_ges, fetches)
    return parser


def xxe(text):
    _parser(True).parse(io.StringIO(text))  # sink


def xxe_safe(text):
    try:
        _parser(False).parse(io.StringIO(text))
    except xml.sax.SAXException:
        pass


def xpath_injection(text):
    return PEOPLE.findall(f"person[@name='{text}']")  # sink


def xpath_injection_safe(text):
    return PEOPLE.findall("person[@name='" + text.replace("'", "") + "']")
