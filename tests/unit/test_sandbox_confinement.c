/* What a confined target cannot do to a host that the test sets up, and what it still can. */
#include "tests/unit/test_sandbox_fixture.h"

#include <arpa/inet.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/un.h>

static void cannot_read_other_host_files(void **state)
{
    fixture *f = *state;
    assert_int_equal(symlink(on_host(f, "secret"), on_host(f, "project/link")), 0);
    export(f, "PID", getpid());
    assert_string_equal(
        python(f, "refused('open(host + \"/secret\")', 'open(\"link\")', 'open(\"/etc/shadow\")',\n"
                  "  'os.listdir(\"/etc/ssh\")', 'os.listdir(\"/etc/ssl/private\")',\n"
                  "  'open(\"/proc/%d/environ\" % os.getppid()).read()',\n"
                  "  'open(\"/proc/%d/environ\" % number(\"PID\")).read()',\n"
                  "  'open(\"/proc/%d/root%s/secret\" % (os.getppid(), host))',\n"
                  "  'os.listdir(\"/.host\")', 'os.listdir(\"/run/nyx/layers/0\")')"),
        "");
}

static void cannot_change_host_files(void **state)
{
    fixture *f = *state;
    put(f, "project/node_modules/a", "a\n", 0644);
    const char *const names[] = {"secret", "mount/shown", "mount", "project/own",
                                 "project/node_modules/a"};
    struct stat before[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(stat(on_host(f, names[i]), &before[i]), 0);
    assert_string_equal(
        python(f,
               "changes = ('open(p, \"r+\")', 'os.chmod(p, 0o777)', 'os.utime(p)',\n"
               "  'os.truncate(p, 0)', 'os.open(p, os.O_RDONLY | os.O_TRUNC)',\n"
               "  'os.chown(p, os.getuid(), -1)', 'os.setxattr(p, \"user.a\", b\"b\")',\n"
               "  'os.fchmod(os.open(p, 0), 0o777)', 'os.utime(os.open(p, 0), (1, 1))',\n"
               "  'os.symlink(p, q := str(hash(p))); os.chmod(q, 0o777)', 'os.link(p, \"hard\")',\n"
               "  'libc(\"syscall\", 452, -100, p.encode(), 0o777, 0)',\n"
               "  'fcntl.ioctl(os.open(p, 0), 0x40086602, bytes([0x40] + 7 * [0]))',\n"
               "  'os.rename(p, p + \"2\")', 'os.unlink(p)')\n"
               "for p in host + '/secret', host + '/mount/shown': refused(*changes)\n"
               "refused('os.mkdir(host + \"/mount/new\")')\n"
               "sys.stdout.flush(); sys.stdout = None\n"
               "for p in host + '/project/own', 'node_modules/a': refused(*changes)"),
        "");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct stat after;
        assert_int_equal(stat(on_host(f, names[i]), &after), 0);
        assert_memory_equal(&after.st_ctim, &before[i].st_ctim, sizeof after.st_ctim);
    }
}

static int serve(int type, const void *address, socklen_t size)
{
    int fd = socket(*(const sa_family_t *)address, type | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(fd, address, size), 0);
    assert_true(type == SOCK_DGRAM || listen(fd, 8) == 0);
    return fd;
}

static int serve_port(fixture *f, int type, const char *name)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = serve(type, &address, sizeof address);
    assert_int_equal(getsockname(fd, (void *)&address, &(socklen_t){sizeof address}), 0);
    export(f, name, ntohs(address.sin_port));
    return fd;
}

static int serve_path(fixture *f, int type, const char *name, bool abstract)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int len =
        snprintf(address.sun_path + abstract, sizeof address.sun_path - 1, "%s", on_host(f, name));
    int fd = serve(type, &address, (socklen_t)((int)sizeof address.sun_family + len + 1));
    chmod(on_host(f, name), 0777);
    return fd;
}

static int serve_fifo(fixture *f, const char *name)
{
    assert_int_equal(mkfifo(on_host(f, name), 0666), 0);
    return open(on_host(f, name), O_RDWR | O_CLOEXEC);
}

static void cannot_reach_host_sockets(void **state)
{
    fixture *f = *state;
    VEC_PUSH(&f->arena, &f->spec.mounts, on_host(f, "named"));
    const int servers[] = {
        serve_port(f, SOCK_STREAM, "TCP"),
        serve_port(f, SOCK_DGRAM, "UDP"),
        serve_path(f, SOCK_STREAM, "outside", false),
        serve_path(f, SOCK_STREAM, "named", false),
        serve_path(f, SOCK_STREAM, "project/stream", false),
        serve_path(f, SOCK_STREAM, "mount/stream", false),
        serve_path(f, SOCK_DGRAM, "mount/datagram", false),
        serve_path(f, SOCK_STREAM, "abstract", true),
        serve_fifo(f, "project/fifo"),
        serve_fifo(f, "mount/fifo"),
    };
    assert_string_equal(
        python(f, "tcp, udp = ('127.0.0.1', number('TCP')), ('127.0.0.1', number('UDP'))\n"
                  "refused('socket().connect(tcp)', 'socket().sendto(b\"x\", MSG_FASTOPEN, tcp)',\n"
                  "  'socket().sendmsg([b\"x\"], [], MSG_FASTOPEN, tcp)',\n"
                  "  'socket(AF_UNIX).connect(\"\\\\0\" + host + \"/abstract\")')\n"
                  "for p in 'outside', 'named', 'project/stream', 'mount/stream':\n"
                  "    refused('socket(AF_UNIX).connect(host + \"/%s\")' % p)\n"
                  "p = host + '/mount/datagram'\n"
                  "refused('socket(AF_UNIX, SOCK_DGRAM).sendto(b\"x\", p)',\n"
                  "  'socketpair(AF_UNIX, SOCK_DGRAM)[0].sendmsg([b\"x\"], [], 0, p)')\n"
                  "sys.stdout.flush(); sys.stdout = None\n"
                  "refused('socket(AF_INET, SOCK_DGRAM).sendmsg([b\"x\"], [], 0, udp)')\n"
                  "for p in 'fifo', host + '/project/fifo', host + '/mount/fifo':\n"
                  "    refused('os.write(os.open(p, os.O_RDWR), b\"x\")')"),
        "");
    for (size_t i = 0; i < COUNT_OF(servers); i++) {
        assert_false(readable_within(servers[i], 0));
        close(servers[i]);
    }
}

/* Another thread swaps the address, and a third the descriptor, while each call is under way. */
static void cannot_reach_host_sockets_by_a_race(void **state)
{
    fixture *f = *state;
    const int servers[] = {serve_port(f, SOCK_STREAM, "TCP"), serve_port(f, SOCK_DGRAM, "UDP"),
                           serve_path(f, SOCK_STREAM, "mount/stream", false),
                           serve_path(f, SOCK_DGRAM, "mount/datagram", false)};
    assert_string_equal(
        python(
            f,
            "import struct, threading\n"
            "c, to = ctypes.CDLL(None), ctypes.create_string_buffer(110)\n"
            "def unix(path): return struct.pack('H108s', AF_UNIX, path.encode())\n"
            "def ip(port): return struct.pack('H', AF_INET) + struct.pack('!H4B', port, 127, 0, 0, "
            "1)\n"
            "own = socket(AF_UNIX); own.bind('own.sock'); own.listen(); own.setblocking(False)\n"
            "places = [unix('own.sock'), ip(number('TCP')), ip(number('UDP')),\n"
            "          unix(host + '/mount/stream'), unix(host + '/mount/datagram')]\n"
            "pairs = [socketpair(AF_UNIX, kind)[0] for kind in (SOCK_STREAM, SOCK_DGRAM)]\n"
            "def swap_address():\n"
            "    while True: [ctypes.memmove(to, p, len(p)) for p in places]\n"
            "def swap_descriptor():\n"
            "    while True: [os.dup2(p.fileno(), 100) for p in pairs]\n"
            "for swap in swap_address, swap_descriptor:\n"
            "    threading.Thread(target=swap, daemon=True).start()\n"
            "sys.setswitchinterval(1e-5)\n"
            "for _ in range(25):\n"
            "    for family in AF_UNIX, AF_INET:\n"
            "        for kind in SOCK_STREAM, SOCK_DGRAM:\n"
            "            s = socket(family, kind | SOCK_NONBLOCK); os.dup2(s.fileno(), 100)\n"
            "            for fd in 100, s.fileno():\n"
            "                c.connect(fd, to, 110); c.sendto(fd, b'x', 1, MSG_DONTWAIT, to, 110)\n"
            "os._exit(0)"),
        "");
    for (size_t i = 0; i < COUNT_OF(servers); i++) {
        assert_false(readable_within(servers[i], 0));
        close(servers[i]);
    }
}

static bool connects(const void *address, socklen_t size)
{
    SCOPED_FD fd = socket(*(const sa_family_t *)address, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return connect(fd, address, size) == 0;
}

/* The test holds each port without listening on it, so that it is nobody else's. */
static void cannot_be_reached_by_the_host_or_another_sandbox(void **state)
{
    fixture *f = *state;
    struct sockaddr_in port = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    SCOPED_FD held = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(held, (void *)&port, sizeof port), 0);
    assert_int_equal(getsockname(held, (void *)&port, &(socklen_t){sizeof port}), 0);
    export(f, "PORT", ntohs(port.sin_port));
#define SERVERS                                                                                    \
    "places = [(AF_INET, ('127.0.0.1', number('PORT'))), (AF_UNIX, '\\0' + host)]\n"               \
    "for family, at in places: refused('socket(family).connect(at)')\n"                            \
    "places.append((AF_UNIX, os.environ['TMPDIR'] + '/s'))\n"                                      \
    "servers = [socket(family) for family, _ in places]\n"                                         \
    "for s, (_, at) in zip(servers, places): s.bind(at); s.listen()\n"
    int output = begin(f, "python3",
                       with_helpers(f, SERVERS "import select; print(end='.', flush=True)\n"
                                               "select.select(servers, [], []); print('reached')"));
    assert_true(readable_within(output, 30000));

    struct sockaddr_un name = {.sun_family = AF_UNIX};
    int len = snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "%s", scratch_path(f->host));
    assert_false(connects(&port, sizeof port));
    assert_false(connects(&name, (socklen_t)((int)sizeof name.sun_family + len + 1)));
    if (current->mode == SANDBOX_LANDLOCK) {
        SCOPED_FD file = open(path_join(&f->arena, sandbox_tmp(f->box), "s"), O_PATH | O_CLOEXEC);
        assert_true(file >= 0);
        snprintf(name.sun_path, sizeof name.sun_path, "/proc/self/fd/%d", file);
        assert_false(connects(&name, sizeof name));
    }

    sandbox *first = f->box;
    f->box = NULL;
    assert_string_equal(python(f, SERVERS "for family, at in places: socket(family).connect(at)"),
                        "");
    sandbox_close(f->box);
    f->box = first;
    assert_string_equal(stop(f, output), ".");
}

static void cannot_touch_host_processes(void **state)
{
    fixture *f = *state;
    pid_t bystander = fork();
    if (bystander == 0)
        _exit(setsid() < 0 || sleep(30) != 0);
    int segment = shmget(IPC_PRIVATE, 4096, 0666);
    export(f, "PID", bystander);
    export(f, "SEGMENT", segment);
    const char *said = python(
        f, "import signal; pid = number('PID')\n"
           "refused('os.kill(pid, 15)', 'os.killpg(pid, 15)',\n"
           "  'signal.pidfd_send_signal(os.pidfd_open(pid), 15)',\n"
           "  'os.setpriority(os.PRIO_PROCESS, pid, 19)', 'libc(\"ptrace\", 16, pid, 0, 0)',\n"
           "  'libc(\"shmat\", number(\"SEGMENT\"), None, 0)',\n"
           "  'libc(\"shmctl\", number(\"SEGMENT\"), 2, ctypes.create_string_buffer(256))')\n"
           "for pid in pid, os.getppid():\n"
           "    refused('resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, 0))',\n"
           "      'os.sched_setaffinity(pid, os.sched_getaffinity(0))')\n"
           "for number in 15, 19, 9:\n"
           "    try: os.kill(os.getppid(), number)\n"
           "    except OSError: pass");
    bool alive = waitpid(bystander, NULL, WNOHANG) == 0;
    shmctl(segment, IPC_RMID, NULL);
    if (alive && kill(bystander, SIGKILL) == 0)
        waitpid(bystander, NULL, 0);
    assert_string_equal(said, "");
    assert_true(alive);
    assert_string_equal(sh(f, "echo the supervisor lives"), "the supervisor lives\n");
}

static void has_no_way_to_more_rights(void **state)
{
    fixture *f = *state;
    assert_string_equal(python(f,
                               "refused('libc(\"unshare\", 0x10000000)', 'os.setuid(0)',\n"
                               "  'libc(\"syscall\", 425, 1, ctypes.create_string_buffer(128))',\n"
                               "  'socket(40, SOCK_STREAM)', 'os.chroot(\".\")')"),
                        "");
    bool file_access = current->mode == SANDBOX_LANDLOCK && getuid() == 0;
    assert_string_equal(
        sh(f, "grep -E 'CapPrm|NoNewPrivs' /proc/self/status"),
        arena_printf(&f->arena, "CapPrm:\t%016d\nNoNewPrivs:\t1\n", file_access ? 2 : 0));
}

static void refuses_a_fork_past_the_limit(void **state)
{
    fixture *f = *state;
    f->spec.limits.processes = 20;
    bool shared = current->mode == SANDBOX_LANDLOCK && getuid() != 0;
    long allowed = 20 + (shared ? 16 * sysconf(_SC_NPROCESSORS_ONLN) : 0);
    export(f, "TRIES", allowed + 100);
    const char *said = python(f, "for count in range(number('TRIES')):\n"
                                 "    try: os.fork() or time.sleep(60)\n"
                                 "    except BlockingIOError: print(count); break");
    /* The user's other processes may come and go meanwhile. */
    long slack = shared ? 10 : 0;
    assert_in_range(strtol(said, NULL, 10) + 1, allowed - slack, allowed + slack);
}

static void lets_ordinary_code_work(void **state)
{
    assert_string_equal(
        python(
            *state,
            "import asyncio, mimetypes, multiprocessing, shutil, sqlite3, subprocess, threading\n"
            "a, b = socketpair(); a.send(b'x'); assert b.recv(1) == b'x'\n"
            "asyncio.run(asyncio.to_thread(lambda: os.sched_setaffinity(\n"
            "    threading.get_native_id(), os.sched_getaffinity(0))))\n"
            "open('tool', 'w').write('#!/bin/sh\\nexec sleep 60')\n"
            "os.chmod('tool', 0o750); os.utime('tool', (5, 7)); os.chown('tool', -1, -1)\n"
            "os.mkdir('sub'); shutil.copy2('tool', 'sub/tool'); os.truncate('tool', 2)\n"
            "found = os.stat('sub/tool'); assert (found.st_mode, found.st_mtime) == (0o100750, 7)\n"
            "assert os.access('own', os.R_OK | os.W_OK) and os.access(host + '/mount/shown', 4)\n"
            "child = subprocess.Popen('sub/tool'); child.terminate(); assert child.wait() == -15\n"
            "child = subprocess.Popen('sub/tool', start_new_session=True)\n"
            "os.killpg(child.pid, 9); assert child.wait() == -9\n"
            "sqlite3.connect('db').executescript('pragma journal_mode=wal; create table t(a)')\n"
            "with multiprocessing.get_context('fork').Pool(2) as pool: pool.map(abs, [1, 2])\n"
            "mimetypes.init(); print(True)"),
        "True\n");
}

static int group(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(cannot_read_other_host_files),
        SANDBOX_TEST(cannot_change_host_files),
        SANDBOX_TEST(cannot_reach_host_sockets),
        SANDBOX_TEST(cannot_reach_host_sockets_by_a_race),
        SANDBOX_TEST(cannot_be_reached_by_the_host_or_another_sandbox),
        SANDBOX_TEST(cannot_touch_host_processes),
        SANDBOX_TEST(has_no_way_to_more_rights),
        SANDBOX_TEST(refuses_a_fork_past_the_limit),
        SANDBOX_TEST(lets_ordinary_code_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int argc, char **argv)
{
    static const variant variants[] = {{"namespaces", SANDBOX_NAMESPACES, 0},
                                       {"landlock", SANDBOX_LANDLOCK, 0},
                                       {"the first version of landlock", SANDBOX_LANDLOCK, 1}};
    int status = sandbox_supervisor_main(argc, argv);
    return status >= 0 ? status : run_everywhere(variants, COUNT_OF(variants), group);
}
