"""The cases for redirects. The first is flawed on purpose."""

from urllib.parse import quote

from werkzeug.utils import redirect


def open_redirect(text):  # sink
    return redirect(text)


def open_redirect_safe(text):
    return redirect("/home?from=" + quote(text, safe=""))
