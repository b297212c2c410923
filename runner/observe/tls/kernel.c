#include "observe/tls/kernel.h"

#include "base/assets.h"

static const char NOT_BUILT[] =
    "nyx-dyn was built without its tracer, which needs clang and the headers of libbpf 1";

#if __has_include(<bpf/libbpf_version.h>)

#include "base/clock.h"
#include "base/library.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* clang-format off */
#define EACH_FUNCTION(X)                                                                           \
    X(libbpf_set_print) X(bpf_link__destroy)                                                       \
    X(bpf_object__open_mem) X(bpf_object__load) X(bpf_object__close)                               \
    X(bpf_object__find_program_by_name) X(bpf_object__find_map_fd_by_name)                         \
    X(bpf_program__fd) X(bpf_program__set_expected_attach_type) X(bpf_program__attach_uprobe_opts) \
    X(ring_buffer__new) X(ring_buffer__free) X(ring_buffer__consume) X(ring_buffer__epoll_fd)
/* clang-format on */
#define POINTER(name) __typeof__ (&(name))(name);
#define WANTED(name) {#name, &lib.name},

static struct {
    EACH_FUNCTION(POINTER)
} lib;

/* Linux 6.6's link of many uprobes, which older headers and libbpf 1.1 do not know. */
enum { UPROBE_MULTI = 48 };

typedef struct {
    uint32_t program, target, attach_type, link_flags;
    uint64_t path, offsets, counters, cookies;
    uint32_t count, on_return, process, padding;
} multi_request;

typedef struct {
    int fd;                  /* a link of many probes, or -1 */
    struct bpf_link *single; /* or else one probe */
    pthread_t closer;
    bool closing;
} attachment;

struct tls_kernel {
    struct bpf_object *object;
    struct bpf_program *programs[2]; /* on entry, and on return */
    struct ring_buffer *ring;
    int slots;
    char *positions; /* two pages, which start with how much of the ring is read and reserved */
    tls_receiver *receive;
    void *context;
    VEC(attachment) links;
    arena arena;
};

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static int pass_on(void *context, void *data, size_t size)
{
    (void)size;
    const tls_kernel *k = context;
    k->receive(k->context, data);
    return 0;
}

static bool load(tls_kernel *k, error *err)
{
    static const library_function wanted[] = {EACH_FUNCTION(WANTED)};
    static const char *const names[] = {"on_entry", "on_return"};
    const asset *file = assets;
    while (file->name && strcmp(file->name, "bpf/tls.bpf.o") != 0)
        file++;
    if (!file->name)
        return error_set(err, "%s", NOT_BUILT);
    if (!library_bind("libbpf.so.1", wanted, COUNT_OF(wanted)))
        return error_set(err, "libbpf 1 is not installed");
    lib.libbpf_set_print(NULL);

    /* libelf wants it aligned. */
    span code = arena_copy(&k->arena, asset_content(file));
    k->object = lib.bpf_object__open_mem(code.ptr, code.len, NULL);
    if (!k->object)
        return error_errno(err, "libbpf cannot read the tracer");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        k->programs[i] = lib.bpf_object__find_program_by_name(k->object, names[i]);
        /* A kernel that has no such link ignores this. */
        lib.bpf_program__set_expected_attach_type(k->programs[i],
                                                  (enum bpf_attach_type)UPROBE_MULTI);
    }
    if (lib.bpf_object__load(k->object) != 0)
        return errno == EPERM
                   ? error_set(err, "loading eBPF needs root, with CAP_SYS_ADMIN")
                   : error_errno(err, "the kernel refuses the tracer, which needs Linux 5.15");
    k->slots = lib.bpf_object__find_map_fd_by_name(k->object, "slots");
    int events = lib.bpf_object__find_map_fd_by_name(k->object, "events");
    void *positions = mmap(NULL, 2 * page_size(), PROT_READ, MAP_SHARED, events, 0);
    k->positions = positions == MAP_FAILED ? NULL : positions;
    k->ring = k->positions ? lib.ring_buffer__new(events, pass_on, k, NULL) : NULL;
    return k->ring || error_errno(err, "cannot map the tracer's ring");
}

tls_kernel *tls_kernel_open(tls_receiver *receive, void *context, error *err)
{
    tls_kernel *k = malloc(sizeof *k);
    if (!k)
        abort();
    *k = (tls_kernel){.receive = receive, .context = context};
    if (load(k, err))
        return k;
    tls_kernel_close(k);
    return NULL;
}

static void *detach(void *context)
{
    const attachment *link = context;
    if (link->single)
        lib.bpf_link__destroy(link->single);
    else
        close(link->fd);
    return NULL;
}

void tls_kernel_close(tls_kernel *k)
{
    if (!k)
        return;
    /* Each waits out a grace period of the kernel's, and side by side they share one. */
    for (size_t i = 0; i < k->links.len; i++) {
        attachment *link = &k->links.items[i];
        link->closing = pthread_create(&link->closer, NULL, detach, link) == 0;
    }
    if (k->ring)
        lib.ring_buffer__free(k->ring);
    if (k->positions)
        munmap(k->positions, 2 * page_size());
    for (size_t i = 0; i < k->links.len; i++) {
        if (k->links.items[i].closing)
            pthread_join(k->links.items[i].closer, NULL);
        else
            detach(&k->links.items[i]);
    }
    if (k->object)
        lib.bpf_object__close(k->object);
    arena_free(&k->arena);
    free(k);
}

static bool attach_side(tls_kernel *k, const char *path, const tls_sites *sites, bool on_return)
{
    uint64_t *offsets = ARENA_NEW(&k->arena, uint64_t, sites->len);
    uint64_t *cookies = ARENA_NEW(&k->arena, uint64_t, sites->len);
    multi_request request = {.program = (uint32_t)lib.bpf_program__fd(k->programs[on_return]),
                             .attach_type = UPROBE_MULTI,
                             .path = (uintptr_t)path,
                             .offsets = (uintptr_t)offsets,
                             .cookies = (uintptr_t)cookies,
                             .on_return = on_return};
    for (size_t i = 0; i < sites->len; i++) {
        offsets[request.count] = sites->items[i].offset;
        cookies[request.count] = sites->items[i].call;
        request.count += !on_return || sites->items[i].call != TLS_CALL_FREE;
    }
    int fd = (int)syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof request);
    if (fd >= 0) {
        VEC_PUSH(&k->arena, &k->links, (attachment){.fd = fd});
        return true;
    }
    for (size_t i = 0; i < request.count; i++) {
        struct bpf_uprobe_opts options = {.sz = offsetof(struct bpf_uprobe_opts, retprobe) +
                                                sizeof options.retprobe,
                                          .bpf_cookie = cookies[i],
                                          .retprobe = on_return};
        struct bpf_link *single = lib.bpf_program__attach_uprobe_opts(k->programs[on_return], -1,
                                                                      path, offsets[i], &options);
        if (!single)
            return false;
        VEC_PUSH(&k->arena, &k->links, (attachment){.fd = -1, .single = single});
    }
    return true;
}

bool tls_kernel_attach(tls_kernel *k, const char *path, const tls_sites *sites, error *err)
{
    return (attach_side(k, path, sites, false) && attach_side(k, path, sites, true)) ||
           error_errno(err, "the kernel refuses a uprobe");
}

static bool use_slot(const tls_kernel *k, int command, uint32_t index, const tls_slot *slot)
{
    union bpf_attr request;
    memset(&request, 0, sizeof request);
    request.map_fd = (uint32_t)k->slots;
    request.key = (uintptr_t)&index;
    request.value = (uintptr_t)slot;
    return syscall(SYS_bpf, command, &request, sizeof request) == 0;
}

bool tls_kernel_set_slot(tls_kernel *k, uint32_t index, const tls_slot *slot)
{
    return use_slot(k, BPF_MAP_UPDATE_ELEM, index, slot);
}

uint64_t tls_kernel_drops(const tls_kernel *k, uint32_t index)
{
    tls_slot slot = {0};
    use_slot(k, BPF_MAP_LOOKUP_ELEM, index, &slot);
    return slot.drops;
}

int tls_kernel_fd(const tls_kernel *k)
{
    return lib.ring_buffer__epoll_fd(k->ring);
}

bool tls_kernel_consume(tls_kernel *k)
{
    enum { PATIENCE_MS = 500, REST_US = 50 };
    const atomic_ulong *taken = (const void *)k->positions;
    const unsigned long reserved = *(const atomic_ulong *)(k->positions + page_size());
    /* libbpf stops at an event that is still being written, though whole ones may follow it. */
    for (int64_t deadline = clock_ms() + PATIENCE_MS;; usleep(REST_US)) {
        lib.ring_buffer__consume(k->ring);
        if (*taken >= reserved || clock_ms() >= deadline)
            return *taken >= reserved;
    }
}

#else

/* Nothing opens, so the rest are never reached. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

tls_kernel *tls_kernel_open(tls_receiver *receive, void *context, error *err)
{
    error_format(err, false, "%s", NOT_BUILT);
    return NULL;
}

void tls_kernel_close(tls_kernel *k)
{
}

bool tls_kernel_attach(tls_kernel *k, const char *path, const tls_sites *sites, error *err)
{
    return error_set(err, "%s", NOT_BUILT);
}

bool tls_kernel_set_slot(tls_kernel *k, uint32_t index, const tls_slot *slot)
{
    return false;
}

uint64_t tls_kernel_drops(const tls_kernel *k, uint32_t index)
{
    return 0;
}

int tls_kernel_fd(const tls_kernel *k)
{
    return -1;
}

bool tls_kernel_consume(tls_kernel *k)
{
    return false;
}

#endif
