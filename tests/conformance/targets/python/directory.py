"""The cases for LDAP. The first is flawed on purpose."""

import ldap3
from ldap3.utils.conv import escape_filter_chars

DIRECTORY = ldap3.Connection(ldap3.Server("directory.test"), client_strategy=ldap3.MOCK_SYNC)
DIRECTORY.bind()


def ldap_injection(text):
    return DIRECTORY.search("dc=test", f"(uid={text})")  # sink


def ldap_injection_safe(text):
    return DIRECTORY.search("dc=test", f"(uid={escape_filter_chars(text)})")
