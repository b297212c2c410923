"""Writes to a TLS peer that lives in memory, so that only encryption and the tracer cost time."""

import contextlib
import ssl
import time
from urllib.parse import quote

PIECE = b"." * 16384

serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
serving.load_cert_chain("peer.pem")
trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
trusting.check_hostname = False
trusting.verify_mode = ssl.CERT_NONE


def connect():
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = trusting.wrap_bio(down, up, server_hostname="peer.test")
    server = serving.wrap_bio(up, down, server_side=True)
    for side in (client, server, client, server):
        with contextlib.suppress(ssl.SSLWantReadError):
            side.do_handshake()
    return client, up


def request(text):
    connect()[0].write(f"GET /{quote(text)} HTTP/1.1\r\nHost: peer.test\r\n\r\n".encode())


def stream(text, size, rate):
    """Writes `size` bytes, no faster than `rate` a second, and then how long that took."""
    client, wire = connect()
    started = time.perf_counter()
    for sent in range(0, size, len(PIECE)):
        client.write(PIECE)
        wire.read()
        early = sent / rate - (time.perf_counter() - started)
        if early > 0.002:
            time.sleep(early)
    client.write(f"{text} took {time.perf_counter() - started} s".encode())
