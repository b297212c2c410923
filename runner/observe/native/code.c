#include "observe/native/code.h"

#include "base/buf.h"
#include "base/file.h"
#include "base/path.h"
#include "lang-shims/native/src/system.h"
#include "model/target.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The target writes the stacks, so the work that they cause is bounded. */
enum { MAX_MODULES = 32, MAX_ADDRESSES = 2048, READING = O_RDONLY | O_NONBLOCK | O_CLOEXEC };

/* Sources that get compiled into a program without being its own. */
static const char *const TOOLCHAIN_SOURCES[] = {"/usr/include/", "/usr/lib/", "/rustc/",
                                                "/libsanitizer/", "/compiler-rt/"};
static const char *const SANITIZER_FUNCTIONS[] = {
    "__interceptor_", "___interceptor_", "__asan", "__msan", "__ubsan", "__sanitizer"};

void code_cache_free(code_cache *cache)
{
    for (size_t i = 0; i < cache->modules.len; i++)
        binary_close(&cache->modules.items[i]->file);
    arena_free(&cache->arena);
}

span code_host_text(const code_cache *cache, span text, arena *a)
{
    return span_replace(a, text, span_of(sandbox_project(cache->box)),
                        span_of(cache->spec->project));
}

static int open_under(int dir, span path, uint64_t rule, arena *a)
{
    struct open_how how = {.flags = READING, .resolve = rule | RESOLVE_NO_MAGICLINKS};
    return (int)syscall(SYS_openat2, dir, arena_string(a, path), &how, sizeof how);
}

/* A build leaves its files in the sandbox alone, whose root lies above the workdir. */
static int open_in_namespace(const sandbox *box, span path, arena *a)
{
    buf up = buf_new(a);
    for (const char *at = sandbox_workdir(box); *at; at++)
        if (*at == '/')
            buf_text(&up, "../");
    SCOPED_FD root = openat(sandbox_workdir_fd(box), buf_string(&up), O_PATH | O_CLOEXEC);
    return open_under(root, path, RESOLVE_IN_ROOT, a);
}

static int open_on_host(const code_cache *cache, span path, arena *a)
{
    span project = span_of(cache->spec->project);
    if (path_within(path, project)) {
        SCOPED_FD copy = open(sandbox_project(cache->box), O_PATH | O_NOFOLLOW | O_CLOEXEC);
        int fd = open_under(copy, path_relative(path, project), RESOLVE_BENEATH, a);
        if (fd >= 0)
            return fd;
    }
    const char *real = target_real_path(a, arena_string(a, path));
    for (size_t i = 0; real && i < cache->spec->mounts.len; i++)
        if (path_within(span_of(real), span_of(cache->spec->mounts.items[i])))
            return open(real, READING);
    return -1;
}

static int open_module(const code_cache *cache, span path, arena *a)
{
    int fd = cache->spec->mode == SANDBOX_NAMESPACES ? open_in_namespace(cache->box, path, a)
                                                     : open_on_host(cache, path, a);
    struct stat found;
    if (fd >= 0 && (fstat(fd, &found) != 0 || !S_ISREG(found.st_mode)))
        fd_close(&fd);
    return fd;
}

code_module *code_module_at(code_cache *cache, span path)
{
    SCOPED_ARENA a = {0};
    path = path_resolve(&a, SPAN("/"), code_host_text(cache, path, &a));
    for (size_t i = 0; i < cache->modules.len; i++)
        if (span_eq(cache->modules.items[i]->path, path))
            return cache->modules.items[i];
    if (cache->modules.len == MAX_MODULES || is_system_file(arena_string(&a, path)))
        return NULL;
    code_module *added = ARENA_NEW(&cache->arena, code_module, 1);
    added->path = arena_copy(&cache->arena, path);
    added->file = binary_open(open_module(cache, path, &a));
    VEC_PUSH(&cache->arena, &cache->modules, added);
    return added;
}

static bool is_toolchains(const frame *place)
{
    for (size_t i = 0; i < COUNT_OF(TOOLCHAIN_SOURCES); i++)
        if (span_has(place->file, span_of(TOOLCHAIN_SOURCES[i])))
            return true;
    for (size_t i = 0; i < COUNT_OF(SANITIZER_FUNCTIONS); i++)
        if (span_starts(place->function, span_of(SANITIZER_FUNCTIONS[i])))
            return true;
    return false;
}

static frame_list frames_at(code_cache *cache, code_module *module, uint64_t address)
{
    for (size_t i = 0; i < module->placed.len; i++)
        if (module->placed.items[i].address == address)
            return module->placed.items[i].frames;
    arena *a = &cache->arena;
    frame_list own = {0};
    if (module->placed.len == MAX_ADDRESSES)
        return own;
    frame_list all = binary_frames(&module->file, address, a);
    for (size_t i = 0; i < all.len; i++) {
        frame place = all.items[i];
        /* Without a file it is not worth saying that the program was started. */
        if (is_toolchains(&place) || (!place.file.len && span_is(place.function, "_start")))
            continue;
        place.file = place.file.len ? path_resolve(a, span_of(cache->spec->project),
                                                   code_host_text(cache, place.file, a))
                                    : module->path;
        VEC_PUSH(a, &own, place);
    }
    VEC_PUSH(a, &module->placed, (placed_address){address, own});
    return own;
}

/* Where some frames have lines, those without are most often a runtime that was linked in. */
static frame_list prefer_lines(frame_list all, arena *a)
{
    frame_list lined = {0};
    for (size_t i = 0; i < all.len; i++)
        if (all.items[i].line)
            VEC_PUSH(a, &lined, all.items[i]);
    return lined.len ? lined : all;
}

frame_list code_place(code_cache *cache, const frame_list *stack, arena *a)
{
    frame_list placed = {0};
    for (size_t i = 0; i < stack->len; i++) {
        frame given = stack->items[i];
        if (!span_starts(given.function, SPAN("+0x"))) {
            VEC_PUSH(a, &placed, given);
            continue;
        }
        code_module *module = code_module_at(cache, given.file);
        uint64_t address = strtoull(arena_string(a, given.function), NULL, 16);
        frame_list frames = module ? frames_at(cache, module, address) : (frame_list){0};
        for (size_t j = 0; j < frames.len; j++) {
            frame place = frames.items[j];
            VEC_PUSH(a, &placed,
                     (frame){arena_copy(a, place.file), arena_copy(a, place.function), place.line});
        }
    }
    return prefer_lines(placed, a);
}
