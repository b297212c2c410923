"""What sockets do on a private loopback. The kernel, in namespaces, is the reference."""

import asyncio
import ctypes
import errno
import http.server
import multiprocessing
import os
import pwd
import select
import signal
import struct
import subprocess
import threading
import urllib.request
from socket import *

HERE = "127.0.0.1"


def fails(number, call, *args):
    try:
        call(*args)
    except OSError as error:
        assert error.errno == number, error
    else:
        raise AssertionError(f"no {errno.errorcode[number]}")


def check_addresses():
    with create_server((HERE, 0)) as server, create_connection(server.getsockname()) as client:
        peer, address = server.accept()
        assert address == client.getsockname() == peer.getpeername()
        assert client.getpeername() == peer.getsockname() == server.getsockname()
        assert socket(fileno=os.dup(peer.fileno())).family == AF_INET
        client.setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)
        assert client.getsockopt(IPPROTO_TCP, TCP_NODELAY)
        fails(errno.EISCONN, client.connect, server.getsockname())
        fails(errno.ENOTCONN, server.getpeername)
        client.sendall(bytes(100_000))
        client.close()
        assert len(peer.makefile("rb").read()) == 100_000


def check_ports():
    server = create_server(("", 7001))
    fails(errno.EADDRINUSE, create_server, (HERE, 7001))
    waiting = create_connection(("127.0.0.9", 7001))
    server.close()
    fails(errno.ECONNRESET, waiting.recv, 1)
    fails(errno.ECONNREFUSED, create_connection, (HERE, 7001))
    with create_server((HERE, 7001), reuse_port=True), create_server((HERE, 7001), reuse_port=True):
        fails(errno.ECONNREFUSED, create_connection, ("127.0.0.9", 7001))


def check_ipv6():
    with create_server(("::", 7002), family=AF_INET6, dualstack_ipv6=True) as server:
        for host, seen in (HERE, "::ffff:127.0.0.1"), ("::1", "::1"):
            with create_connection((host, 7002)):
                assert server.accept()[1][0] == seen
    with create_server(("::", 7003), family=AF_INET6):
        fails(errno.ECONNREFUSED, create_connection, (HERE, 7003))
        create_server(("", 7003)).close()


def check_waiting():
    with create_server((HERE, 0)) as server:
        threading.Timer(0.05, create_connection, [server.getsockname()]).start()
        server.accept()
        server.setsockopt(SOL_SOCKET, SO_RCVTIMEO, struct.pack("ll", 0, 30_000))
        fails(errno.EAGAIN, server.accept)
    with create_server((HERE, 0)) as server:
        signal.signal(signal.SIGALRM, lambda *_: os.close(-1))
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        fails(errno.EBADF, lambda: server.accept())
        threading.Timer(0.05, server.shutdown, [SHUT_RDWR]).start()
        fails(errno.EINVAL, server.accept)


def check_many():
    with create_server((HERE, 0)) as server, create_connection(server.getsockname()) as kept:
        server.accept()
        for _ in range(300):
            socket().close()
            with create_connection(server.getsockname()) as client:
                assert server.accept()[1] == client.getsockname()
        assert kept.getpeername() == server.getsockname()


def check_datagrams():
    with socket(type=SOCK_DGRAM) as server, socket(type=SOCK_DGRAM) as client:
        server.bind((HERE, 0))
        assert server.getsockopt(SOL_SOCKET, SO_TYPE) == SOCK_DGRAM
        socket(type=SOCK_DGRAM).sendto(b"first", server.getsockname())
        client.sendmsg([b"sec", b"ond"], [], 0, server.getsockname())
        assert server.recv(9) == b"first"
        data, _, flags, address = server.recvmsg(3)
        assert (data, flags, address) == (b"sec", MSG_TRUNC, (HERE, client.getsockname()[1]))
        client.connect(server.getsockname())
        threading.Timer(0.05, client.send, [b"late"]).start()
        assert server.recvfrom(9) == (b"late", client.getsockname())
        server.sendto(b"", address)
        assert select.select([client], [], [], 20)[0]
        assert client.recvfrom(9) == (b"", server.getsockname())
    one, other = socketpair(type=SOCK_DGRAM)
    one.send(b"a")
    one.send(b"b")
    assert other.recv(9) == b"a"


def check_unix():
    for path in "own.sock", "\0abstract", "/tmp/nyx-dyn-test.sock":
        for kind in SOCK_STREAM, SOCK_SEQPACKET:
            with socket(AF_UNIX, kind) as server, socket(AF_UNIX, kind) as client:
                server.bind(path + str(kind))
                server.listen()
                fails(errno.EADDRINUSE, socket(AF_UNIX, kind).bind, path + str(kind))
                client.connect(path + str(kind))
                assert client.getpeername() == server.getsockname()
                send_fds(client, [b"x"], [0])
                assert len(recv_fds(server.accept()[0], 1, 1)[1]) == 1
    path = f"own.sock{SOCK_STREAM}"
    fails(errno.ECONNREFUSED, socket(AF_UNIX).connect, path)
    os.unlink(path)
    fails(errno.ENOENT, socket(AF_UNIX).connect, path)
    with socket(AF_UNIX, SOCK_DGRAM) as log:
        log.bind(path)
        os.rename(path, "moved")
        socket(AF_UNIX, SOCK_DGRAM).sendto(b"line", os.path.abspath("moved"))
        assert log.recv(9) == b"line"


def check_names():
    assert gethostbyname(gethostname()) == gethostbyname("localhost") == HERE
    assert pwd.getpwuid(os.getuid()).pw_dir == os.environ["HOME"]
    with create_server((HERE, 7004)) as server, create_connection(("db.test", 7004)):
        server.accept()
    fails(errno.ECONNREFUSED, create_connection, ("db.test", 5432))
    assert urllib.request.urlopen("https://api.test/").read() == b"{}"


def check_interfaces():
    assert if_nameindex() == [(1, "lo")]
    assert (if_nametoindex("lo"), if_indextoname(1)) == (1, "lo")
    listed = subprocess.check_output(["hostname", "-I"])  # all addresses but the loopback's
    assert not listed.strip()
    with socket(AF_NETLINK, SOCK_RAW) as kernel:
        get_addresses, dump = 22, 0x301
        kernel.sendto(struct.pack("IHHIIB3x", 20, get_addresses, dump, 1, 0, AF_INET), (0, 0))
        assert inet_aton(HERE) in kernel.recv(9999)


def check_servers():
    async def echo():
        server = await asyncio.start_server(lambda _, out: out.write(b"hello"), "localhost", 7005)
        async with server:
            answer, out = await asyncio.open_connection("localhost", 7005)
            assert await answer.readexactly(5) == b"hello"
            os._exit(0)

    if not os.fork():
        asyncio.run(echo())
    assert os.wait()[1] == 0
    server = http.server.ThreadingHTTPServer((HERE, 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    assert b"behaviour" in urllib.request.urlopen(f"http://localhost:{server.server_port}").read()


def check_fork_server():
    with multiprocessing.get_context("forkserver").Pool(2) as pool:
        assert pool.map(abs, [-1, -2]) == [1, 2]


def check_shared_memory():
    create, remove = 0o3600, 0
    c = ctypes.CDLL(None)
    c.shmat.restype = ctypes.POINTER(ctypes.c_char)
    segment = c.shmget(7, 64, create)
    assert c.shmget(7, 64, create) == -1
    c.shmat(segment, None, 0)[0] = b"x"
    assert c.shmat(c.shmget(7, 0, 0), None, 0)[0] == b"x"
    assert c.shmctl(segment, remove, None) == 0
    assert c.shmget(7, 0, 0) == -1


def run(text):
    """The flaw is offered only once every check has held."""
    os.system("echo " + text)


if multiprocessing.current_process().name == "MainProcess":
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            check()
