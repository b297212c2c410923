"""A TLS server of the target's own, on the sandbox's loopback. Only the tracer can see into it."""

import gzip
import http.server
import socket
import ssl
import threading

EVENTS = b"".join(b"data: event %d %s\n\n" % (n, b"." * 100) for n in range(200))


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self):
        if "Transfer-Encoding" not in self.headers:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            return
        while size := int(self.rfile.readline(), 16):
            self.rfile.read(size + 2)
        self.rfile.readline()

    def do_GET(self):
        self.read_body()
        self.send_response(200)
        self.send_header("Connection", "close")
        if self.path == "/events":
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            for event in [*EVENTS.splitlines(keepends=True), b""]:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))
            return
        body = b"answer to " + self.path.encode()
        if self.path == "/packed":
            body = gzip.compress(body)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("peer.pem")
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
server.socket = context.wrap_socket(server.socket, server_side=True)
server.handle_error = lambda *_: None
threading.Thread(target=server.serve_forever, daemon=True).start()
PORT = server.server_address[1]

trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
trusting.check_hostname = False
trusting.verify_mode = ssl.CERT_NONE


def send(*pieces, name="peer.test"):
    """Write each piece on a new connection, and read until the server closes it."""
    with trusting.wrap_socket(socket.socket(), server_hostname=name) as connection:
        connection.connect(("127.0.0.1", PORT))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for piece in pieces:
            connection.sendall(piece)
        while connection.recv(1 << 16):
            pass
