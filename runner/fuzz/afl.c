#include "fuzz/afl.h"

#include "base/buf.h"
#include "base/cancel.h"
#include "base/file.h"
#include "fuzz/features.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

enum { ORDERS_FD = 198, ANSWERS_FD = 199, MAX_INPUT = 1 << 20, QUIET_MS = 100 };

#define OLD_ENABLED 0x80000001U
#define OLD_MAP_SIZE 0x40000000U
#define OLD_DICTIONARY 0x10000000U
#define OLD_SHARED_INPUT 0x01000000U
#define NEW_HELLO 0x41464c01U /* "AFL" and the version */
#define NEW_MAP_SIZE 0x1U
#define NEW_SHARED_INPUT 0x2U
#define NEW_DICTIONARY 0x800U

static int id_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : -1;
}

/* The target speaks first, and nothing tells it who listens, so the parent's own text must. */
static bool parent_is_modern(void)
{
    enum { MAX_PROGRAM = 64 << 20 };
    SCOPED_ARENA a = {0};
    span program;
    error ignored;
    return file_read(&program, arena_printf(&a, "/proc/%d/exe", getppid()), MAX_PROGRAM, &a,
                     &ignored) &&
           span_has(program, SPAN("new fork server model"));
}

bool afl_find_contact(afl_contact *out)
{
    *out = (afl_contact){ORDERS_FD, ANSWERS_FD, id_in("__AFL_SHM_ID"), id_in("__AFL_SHM_FUZZ_ID"),
                         getpid(),  false};
    if (out->map_id < 0 || fcntl(ORDERS_FD, F_SETFD, FD_CLOEXEC) != 0 ||
        fcntl(ANSWERS_FD, F_SETFD, FD_CLOEXEC) != 0)
        return false;
    out->modern = parent_is_modern();
    return true;
}

static void add_word(buf *out, uint32_t word)
{
    buf_add(out, (span){(const char *)&word, sizeof word});
}

static bool send_word(const afl_link *link, uint32_t word)
{
    return fd_write_all(link->contact.answers, (span){(const char *)&word, sizeof word});
}

static bool read_word(uint32_t *out, const afl_link *link)
{
    return read(link->contact.orders, out, sizeof *out) == sizeof *out;
}

/* Its length, and then each word after its own length in one byte. */
static span pack_dictionary(const span_list *words, arena *a)
{
    buf entries = buf_new(a);
    for (size_t i = 0; i < words->len; i++) {
        buf_char(&entries, (char)words->items[i].len);
        buf_add(&entries, words->items[i]);
    }
    buf whole = buf_new(a);
    add_word(&whole, (uint32_t)entries.len);
    buf_add(&whole, buf_span(&entries));
    return words->len ? buf_span(&whole) : (span){0};
}

static bool greet_modern(afl_link *link, span dictionary, arena *a)
{
    uint32_t reply;
    if (!send_word(link, NEW_HELLO) || !read_word(&reply, link) || reply != ~NEW_HELLO)
        return false;
    buf rest = buf_new(a);
    add_word(&rest, NEW_MAP_SIZE | (link->input ? NEW_SHARED_INPUT : 0) |
                        (dictionary.len ? NEW_DICTIONARY : 0));
    add_word(&rest, FEATURE_SLOTS);
    buf_add(&rest, dictionary);
    add_word(&rest, NEW_HELLO);
    return fd_write_all(link->contact.answers, buf_span(&rest));
}

static bool greet_classic(afl_link *link, span dictionary)
{
    uint32_t reply;
    if (!send_word(link, OLD_ENABLED | OLD_MAP_SIZE | (FEATURE_SLOTS - 1) << 1 |
                             (link->input ? OLD_SHARED_INPUT : 0) |
                             (dictionary.len ? OLD_DICTIONARY : 0)) ||
        !read_word(&reply, link))
        return false;
    /* With nothing to reply to, the fuzzer goes straight to its first order. */
    link->ordered = (reply & OLD_ENABLED) != OLD_ENABLED;
    return link->ordered || !(reply & OLD_DICTIONARY) ||
           fd_write_all(link->contact.answers, dictionary);
}

static void *attach(int id, size_t least)
{
    struct shmid_ds about;
    void *memory = id >= 0 && shmctl(id, IPC_STAT, &about) == 0 && about.shm_segsz >= least
                       ? shmat(id, NULL, 0)
                       : NULL;
    return (intptr_t)memory == -1 ? NULL : memory;
}

bool afl_open(afl_link *out, afl_contact contact, const span_list *dictionary, error *err)
{
    SCOPED_ARENA a = {0};
    *out = (afl_link){contact, attach(contact.map_id, FEATURE_SLOTS),
                      attach(contact.input_id, sizeof(uint32_t) + MAX_INPUT), false};
    span packed = pack_dictionary(dictionary, &a);
    if (!out->map)
        return error_set(err, "cannot attach the fuzzer's map, which must have %d bytes or more",
                         FEATURE_SLOTS);
    return (contact.modern ? greet_modern(out, packed, &a) : greet_classic(out, packed)) ||
           error_set(err, "the fuzzer did not take the handshake");
}

void afl_close(afl_link *link)
{
    fd_close(&link->contact.orders);
    fd_close(&link->contact.answers);
    if (link->map)
        shmdt(link->map);
    if (link->input)
        shmdt(link->input);
    link->map = NULL;
    link->input = NULL;
}

static span read_input(const afl_link *link, arena *a)
{
    uint32_t size = 0;
    if (link->input) {
        memcpy(&size, link->input, sizeof size);
        return (span){(const char *)link->input + sizeof size, size < MAX_INPUT ? size : MAX_INPUT};
    }
    off_t end = lseek(STDIN_FILENO, 0, SEEK_END);
    size = end < 0 ? 0 : end < MAX_INPUT ? (uint32_t)end : MAX_INPUT;
    char *bytes = arena_alloc(a, size);
    ssize_t got = pread(STDIN_FILENO, bytes, size, 0);
    return (span){bytes, got > 0 ? (size_t)got : 0};
}

afl_event afl_await(span *input, afl_link *link, arena *a)
{
    struct pollfd ready[] = {{link->contact.orders, POLLIN, 0}, {cancel_fd(), POLLIN, 0}};
    uint32_t order;
    if (!link->ordered && (poll(ready, COUNT_OF(ready), QUIET_MS) <= 0 || !ready[0].revents))
        return AFL_QUIET;
    if (!link->ordered && !read_word(&order, link))
        return AFL_GONE;
    link->ordered = false;
    *input = read_input(link, a);
    return AFL_INPUT;
}

/*
 * The fuzzer's timer starts when it learns the child's id. It learns that only now, with the
 * result, so that a proof may take as long as it needs. The sandbox times the target.
 */
bool afl_answer(const afl_link *link, bool crashed)
{
    int32_t words[] = {link->contact.decoy, crashed ? SIGABRT : 0};
    return fd_write_all(link->contact.answers, (span){(const char *)words, sizeof words});
}
