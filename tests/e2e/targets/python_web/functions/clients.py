"""HTTP clients and sockets."""

import http.client
import socket
import urllib.request
from http.server import BaseHTTPRequestHandler
from io import BytesIO


def with_urllib(host):
    urllib.request.urlopen(f"http://{host}/status")  # ssrf urllib.request.urlopen


def with_http_client(host):
    http.client.HTTPSConnection(host).request("GET", "/")  # ssrf http.client.HTTPConnection.request


def with_socket(host):
    socket.socket().connect((host, 25))  # ssrf socket.socket.connect


def with_requests(path):
    import requests
    requests.get("http://api.test:8080" + path)  # ssrf requests.get


def with_httpx(url):
    import httpx
    httpx.get(url, verify=False)  # ssrf httpx.get


async def with_aiohttp(url):
    import aiohttp
    async with aiohttp.ClientSession() as session:
        async with session.get(url):  # ssrf aiohttp.ClientSession.request
            pass


def only_looked_up(host):
    try:
        socket.getaddrinfo(host, 80)  # ssrf never
    except (OSError, ValueError):
        pass


def sent_header(language):
    handler = BaseHTTPRequestHandler.__new__(BaseHTTPRequestHandler)
    handler.request_version, handler.wfile = "HTTP/1.1", BytesIO()
    handler.send_response_only(200)
    handler.send_header("Language", language)  # header-injection http.server.BaseHTTPRequestHandler.send_header
