"""XML parsers, XPath and LDAP."""

import contextlib
import io
import xml.sax
from xml.dom import minidom, pulldom
from xml.etree import ElementTree

from lxml import etree

PEOPLE = etree.fromstring('<people><person name="ada"/></people>')


class _Nothing(etree.Resolver):
    def resolve(self, url, public_id, context):
        return self.resolve_string("", context)


def _fetching():
    parser = xml.sax.make_parser()
    parser.setFeature(xml.sax.handler.feature_external_ges, True)
    return parser


def lxml_entities(data: bytes):
    return etree.parse(io.BytesIO(data), etree.XMLParser(resolve_entities=True))  # xxe lxml.etree.parse


def lxml_dtd(data: bytes):
    parser = etree.XMLParser(resolve_entities=False, load_dtd=True)
    parser.feed(data)  # xxe lxml.etree.XMLParser.feed


def lxml_events(data: bytes):
    return list(etree.iterparse(io.BytesIO(data), resolve_entities=True))  # xxe lxml.etree.iterparse


def lxml_default(data: bytes):
    with contextlib.suppress(etree.XMLSyntaxError):
        return etree.fromstring(data)  # xxe never


def lxml_resolver(data: bytes):
    parser = etree.XMLParser(resolve_entities=True)
    parser.resolvers.add(_Nothing())
    with contextlib.suppress(etree.XMLSyntaxError):
        return etree.fromstring(data, parser)  # xxe never


def lxml_file(name):
    return etree.parse("feeds/" + name)  # path-traversal lxml.etree.parse


def minidom_told(text):
    return minidom.parseString(text, _fetching())  # xxe xml.dom.minidom.parseString


def standard_parsers(text):
    for parse in (minidom.parseString, ElementTree.fromstring, lambda x: list(pulldom.parseString(x))):
        with contextlib.suppress(Exception):
            parse(text)  # xxe never


def compiled_xpath(name):
    return etree.XPath(f"//person[@name='{name}']")(PEOPLE)  # xpath-injection lxml.etree.XPath


def evaluated_xpath(name):
    return etree.XPathEvaluator(PEOPLE)(f'//person[@name="{name}"]')  # xpath-injection lxml.etree.XPathElementEvaluator


def bound_xpath(name):
    with contextlib.suppress(ValueError):
        return PEOPLE.xpath("//person[@name=$name]", name=name)  # xpath-injection never


def with_elementpath(name):
    import elementpath
    return elementpath.select(PEOPLE, f"//person[@name='{name}']")  # xpath-injection elementpath.select
