"""Each function sends its input to the peer, in one way or through one client."""

import gzip
import os
import subprocess
from urllib.parse import quote

from peer import PORT, send


def url(text):
    return f"https://localhost:{PORT}/{quote(text, safe='')}"


def run(*command):
    subprocess.run(command, check=True, capture_output=True)


def post(path, body, extra=""):
    head = f"POST {path} HTTP/1.1\r\nHost: peer.test\r\n{extra}Content-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def python(text):
    send(post("/" + quote(text, safe=""), b""), name="localhost")


def curl(text):
    run("curl", "--insecure", "--noproxy", "*", url(text))


def wget(text):
    run("wget", "--no-check-certificate", "--no-proxy", "--no-hsts", "-O-", url(text))


def node(text):
    run("node", "client.js", url(text))


def php(text):
    options = '["ssl" => ["verify_peer" => false, "verify_peer_name" => false]]'
    run("php", "-n", "-r", f"readfile($argv[1], false, stream_context_create({options}));", url(text))


def ruby(text):
    run("ruby", "--disable-gems", "client.rb", url(text))


def libssl(text):
    run("./openssl-client", str(PORT), quote(text, safe=""), "0")


def corked(text):
    run("./gnutls-client", str(PORT), quote(text, safe=""))


def crowd(text):
    run("./openssl-client", str(PORT), quote(text, safe=""), "0", "1000" if "crowd" in text else "1")


def http2(text):
    run("node", "http2.js", quote(text, safe=""))


def split(text):
    send(*(bytes([byte]) for byte in post("/", b"\0\0" + text.encode())))


def chunked(text):
    head = b"POST /events HTTP/1.1\r\nHost: peer.test\r\nTransfer-Encoding: chunked\r\n\r\n"
    send(head, *(b"1\r\n%c\r\n" % byte for byte in text.encode()), b"0\r\n\r\n")


def packed(text):
    send(post("/packed", gzip.compress(text.encode() * 20), "Content-Encoding: gzip\r\n"))


def large(text):
    send(post("/", "é".encode() * (2 << 20) + text.encode()))


def one_write(text):
    run("./openssl-client", str(PORT), quote(text, safe=""), str(4 << 20))


def flood(text):
    """One write that is larger than the kernel's ring."""
    size = 65 << 20 if "crowd" in text else 0
    run("./openssl-client", str(PORT), quote(text, safe=""), str(size), "1")


def not_http(text):
    send(b"HELLO from " + text.encode() + b" again\r\n\r\n")


def header(text):
    send(post("/", b"", f"X-Name: {text}\r\n"))


def header_safe(text):
    send(post("/", b"", f"X-Name: {quote(text)}\r\n"))


def host(text):
    send(f"GET / HTTP/1.1\r\nHost: {text}\r\n\r\n".encode(), name=text)


def wait(text):
    """Stays long enough for a process outside the sandbox to talk meanwhile."""
    with open("/proc/self/maps") as maps:
        inode = next(line.split()[4] for line in maps if "libssl" in line)
    send(post("/" + quote(text, safe=""), f"inode {inode}.".encode()))
    os.system("sleep 0.1")
