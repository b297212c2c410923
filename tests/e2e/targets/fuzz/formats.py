"""Guards behind the standard library's parsers, which give no coverage."""

import configparser
import os
import xml.etree.ElementTree as ET


def xml(text):
    root = ET.fromstring(text)
    if root.tag == "job" and root.get("mode") == "shell":
        os.system("run " + root.find("step").text)


def ini(text):
    settings = configparser.ConfigParser()
    settings.read_string(text)
    if settings.has_section("backup") and settings["backup"].get("enabled") == "yes":
        os.system("tar cf out " + settings["backup"]["path"])
