from http.server import BaseHTTPRequestHandler
from io import BytesIO
from urllib.parse import quote


def unchecked(language):
    handler = BaseHTTPRequestHandler.__new__(BaseHTTPRequestHandler)
    handler.request_version, handler.wfile = "HTTP/1.1", BytesIO()
    handler.send_response_only(200)
    handler.send_header("Language", language)  # sink


def quoted(language):
    unchecked(quote(language))
