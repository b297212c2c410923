import http.client
import ipaddress
import socket
import threading
import urllib.request

import requests

PARTNERS = {"hooks.garden.example"}


class PartnerConnection(http.client.HTTPConnection):
    def connect(self):
        if self.host not in PARTNERS:
            raise OSError("not a partner")
        super().connect()


class PublicConnection(http.client.HTTPConnection):
    def connect(self):
        if not ipaddress.ip_address(socket.gethostbyname(self.host)).is_global:
            raise OSError("not a public address")
        super().connect()


def get(kind, host):
    try:
        kind(host, 80).request("GET", "/")
    except OSError:
        pass


def safe_connection(host):
    get(PartnerConnection, host)


def safe_address(host):
    get(PublicConnection, host)


def safe_resolver(url):
    real = socket.getaddrinfo

    def partners_only(host, *rest, **named):
        if host not in PARTNERS:
            raise socket.gaierror("not a partner")
        return real(host, *rest, **named)

    socket.getaddrinfo = partners_only
    try:
        urllib.request.urlopen(url)
    except OSError:
        pass
    finally:
        socket.getaddrinfo = real


def open_thread(url):
    threading.Thread(target=urllib.request.urlopen, args=(url,), daemon=True).start()


def open_named_proxy(url):
    requests.get(url, proxies=dict.fromkeys(("http", "https"), "http://proxy.test:3128"))


def open_missing_proxy(url):
    requests.get(url, proxies=dict.fromkeys(("http", "https"), "http://127.0.0.1:3128"))
