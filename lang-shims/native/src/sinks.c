/* The hooked sinks, and which of their arguments go into a record. sinks.json has their kinds. */
#include "lang-shims/native/src/hook.h"
#include "lang-shims/native/src/record.h"
#include "lang-shims/native/src/stack.h"

#include <sys/mman.h>

#define LIBRARY .library = true

enum { MAX_NAME = 32, MAX_WIDE = 4096, MAX_WORDS = 4096, CURL_URL_OPTION = 10002 };

/* Under the name in the source: the compiler and the headers turn printf into __printf_chk. */
static void record(const hook *h, const nyx_arg *args, bool with_cwd)
{
    static const char *const ENDINGS[] = {"_chk", "_2", "64"};
    const char *start = h->name + strspn(h->name, "_");
    size_t length = strlen(start);
    for (size_t i = 0; i < sizeof ENDINGS / sizeof *ENDINGS; i++) {
        size_t ending = strlen(ENDINGS[i]);
        if (length > ending && memcmp(start + length - ending, ENDINGS[i], ending) == 0)
            length -= ending;
    }
    char name[MAX_NAME];
    memcpy(name, start, length);
    name[length] = '\0';
    record_call(name, args, with_cwd);
}

static void record_text(const hook *h, const char *text, size_t most)
{
    if (text)
        record(h, (nyx_arg[]){nyx_text(text, strnlen(text, most)), {0}}, false);
}

static void watch_text(const hook *h, const call *c)
{
    record_text(h, call_word(c, h->index).text, PTRDIFF_MAX);
}

static void watch_format(const hook *h, const call *c)
{
    if (!is_constant(call_word(c, h->index).text))
        watch_text(h, c);
}

/* Syntax and markers are ASCII, so each other character of `width` bytes becomes a question mark.
 */
static void record_wide(const hook *h, const char *text, size_t width, size_t most)
{
    char narrow[MAX_WIDE];
    size_t length = 0;
    for (; text && length < sizeof narrow && length < most / width; length++) {
        uint32_t character = 0;
        memcpy(&character, text + length * width, width);
        narrow[length] = (char)(character < 0x80 ? character : '?');
        if (!character)
            break;
    }
    record_text(h, narrow, length);
}

static void watch_wide_format(const hook *h, const call *c)
{
    const char *format = call_word(c, h->index).text;
    if (!is_constant(format))
        record_wide(h, format, sizeof(wchar_t), PTRDIFF_MAX);
}

/* SQLite's next argument is the most bytes to read, or negative. */
static size_t bound_of(const hook *h, const call *c)
{
    int most = call_word(c, h->index + 1).number;
    return most < 0 ? PTRDIFF_MAX : (size_t)most;
}

static void watch_bounded(const hook *h, const call *c)
{
    record_text(h, call_word(c, h->index).text, bound_of(h, c));
}

static void watch_utf16(const hook *h, const call *c)
{
    record_wide(h, call_word(c, h->index).text, sizeof(uint16_t), bound_of(h, c));
}

/* The next argument is the length. MariaDB takes -1 for a C string. */
static void watch_sized(const hook *h, const call *c)
{
    const char *text = call_word(c, h->index).text;
    size_t size = call_word(c, h->index + 1).address;
    if (text && size <= PTRDIFF_MAX)
        record(h, (nyx_arg[]){nyx_text(text, size), {0}}, false);
    else
        watch_text(h, c);
}

static void watch_option(const hook *h, const call *c)
{
    if (call_word(c, h->index - 1).number == CURL_URL_OPTION)
        watch_text(h, c);
}

static void watch_path(const hook *h, const call *c)
{
    const char *path = call_word(c, h->index).text;
    if (path && !record_is_channel(path))
        record(h, (nyx_arg[]){nyx_string(path), {0}}, *path != '/');
}

/* A path from another descriptor is left to the observer of system calls, which knows where. */
static void watch_path_at(const hook *h, const call *c)
{
    const char *path = call_word(c, h->index).text;
    if (path && (*path == '/' || call_word(c, h->index - 1).number == AT_FDCWD))
        watch_path(h, c);
}

static void watch_paths(const hook *h, const call *c)
{
    const char *from = call_word(c, h->index).text;
    const char *to = call_word(c, h->index + 1).text;
    record(h, (nyx_arg[]){nyx_string(from), nyx_string(to), {0}}, true);
}

/* `word_at` gives argv[i]. The record has the program in place of argv[0]. */
static void record_program(const hook *h, const call *c, const char *program,
                           const char *(*word_at)(const hook *, const call *, int))
{
    size_t size = (MAX_WORDS + 1) * sizeof(nyx_arg);
    nyx_arg *args = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (args == MAP_FAILED)
        return;
    for (int i = 0; i < MAX_WORDS && word_at(h, c, i); i++)
        args[i] = nyx_string(word_at(h, c, i));
    args[0] = nyx_string(program);
    record(h, args, true);
    munmap(args, size);
}

static const char *from_vector(const hook *h, const call *c, int i)
{
    const char *const *argv = call_word(c, h->index).texts;
    return argv ? argv[i] : NULL;
}

static const char *from_list(const hook *h, const call *c, int i)
{
    return call_word(c, h->index + i).text;
}

static void watch_vector(const hook *h, const call *c)
{
    record_program(h, c, call_word(c, 0).text, from_vector);
}

static void watch_spawn(const hook *h, const call *c)
{
    record_program(h, c, call_word(c, 1).text, from_vector);
}

static void watch_list(const hook *h, const call *c)
{
    record_program(h, c, call_word(c, 0).text, from_list);
}

/* The printf family */
HOOK(printf, watch_format, 0);
HOOK(vprintf, watch_format, 0);
HOOK(warn, watch_format, 0);
HOOK(vwarn, watch_format, 0);
HOOK(warnx, watch_format, 0);
HOOK(vwarnx, watch_format, 0);
HOOK(fprintf, watch_format, 1);
HOOK(vfprintf, watch_format, 1);
HOOK(dprintf, watch_format, 1);
HOOK(vdprintf, watch_format, 1);
HOOK(sprintf, watch_format, 1);
HOOK(vsprintf, watch_format, 1);
HOOK(asprintf, watch_format, 1);
HOOK(vasprintf, watch_format, 1);
HOOK(syslog, watch_format, 1);
HOOK(vsyslog, watch_format, 1);
HOOK(err, watch_format, 1);
HOOK(verr, watch_format, 1);
HOOK(errx, watch_format, 1);
HOOK(verrx, watch_format, 1);
HOOK(__printf_chk, watch_format, 1);
HOOK(__vprintf_chk, watch_format, 1);
HOOK(snprintf, watch_format, 2);
HOOK(vsnprintf, watch_format, 2);
HOOK(error, watch_format, 2);
HOOK(__fprintf_chk, watch_format, 2);
HOOK(__vfprintf_chk, watch_format, 2);
HOOK(__dprintf_chk, watch_format, 2);
HOOK(__vdprintf_chk, watch_format, 2);
HOOK(__asprintf_chk, watch_format, 2);
HOOK(__vasprintf_chk, watch_format, 2);
HOOK(__syslog_chk, watch_format, 2);
HOOK(__vsyslog_chk, watch_format, 2);
HOOK(__sprintf_chk, watch_format, 3);
HOOK(__vsprintf_chk, watch_format, 3);
HOOK(__snprintf_chk, watch_format, 4);
HOOK(__vsnprintf_chk, watch_format, 4);
HOOK(error_at_line, watch_format, 4);
HOOK(wprintf, watch_wide_format, 0);
HOOK(vwprintf, watch_wide_format, 0);
HOOK(fwprintf, watch_wide_format, 1);
HOOK(vfwprintf, watch_wide_format, 1);
HOOK(__wprintf_chk, watch_wide_format, 1);
HOOK(__vwprintf_chk, watch_wide_format, 1);
HOOK(swprintf, watch_wide_format, 2);
HOOK(vswprintf, watch_wide_format, 2);
HOOK(__fwprintf_chk, watch_wide_format, 2);
HOOK(__vfwprintf_chk, watch_wide_format, 2);
HOOK(__swprintf_chk, watch_wide_format, 4);
HOOK(__vswprintf_chk, watch_wide_format, 4);

/*
 * A project's library may have a variable or a function of its own by one of these names. A version
 * that is not the default stands in only for those who were linked against glibc's.
 */
__asm__(".irp name, err, warn, error\n"
        ".symver \\name, \\name@GLIBC_2.2.5, remove\n"
        ".endr");

/* Shells */
HOOK(system, watch_text, 0);
HOOK(popen, watch_text, 0);

/* Programs with their arguments in an array */
HOOK(execv, watch_vector, 1);
HOOK(execve, watch_vector, 1);
HOOK(execvp, watch_vector, 1);
HOOK(execvpe, watch_vector, 1);
HOOK(posix_spawn, watch_spawn, 4);
HOOK(posix_spawnp, watch_spawn, 4);

/* Programs with their arguments one by one */
HOOK(execl, watch_list, 1);
HOOK(execle, watch_list, 1);
HOOK(execlp, watch_list, 1);

/* Files */
HOOK(fopen, watch_path, 0);
HOOK(fopen64, watch_path, 0);
HOOK(freopen, watch_path, 0);
HOOK(freopen64, watch_path, 0);
HOOK(open, watch_path, 0);
HOOK(open64, watch_path, 0);
HOOK(__open_2, watch_path, 0);
HOOK(__open64_2, watch_path, 0);
HOOK(creat, watch_path, 0);
HOOK(creat64, watch_path, 0);
HOOK(opendir, watch_path, 0);
HOOK(unlink, watch_path, 0);
HOOK(remove, watch_path, 0);
HOOK(mkdir, watch_path, 0);
HOOK(rmdir, watch_path, 0);
HOOK(openat, watch_path_at, 1);
HOOK(openat64, watch_path_at, 1);
HOOK(__openat_2, watch_path_at, 1);
HOOK(__openat64_2, watch_path_at, 1);
HOOK(unlinkat, watch_path_at, 1);
HOOK(mkdirat, watch_path_at, 1);
HOOK(rename, watch_paths, 0);

/* SQLite */
HOOK(sqlite3_exec, watch_text, 1, LIBRARY);
HOOK(sqlite3_get_table, watch_text, 1, LIBRARY);
HOOK(sqlite3_prepare, watch_bounded, 1, LIBRARY);
HOOK(sqlite3_prepare_v2, watch_bounded, 1, LIBRARY);
HOOK(sqlite3_prepare_v3, watch_bounded, 1, LIBRARY);
HOOK(sqlite3_prepare16, watch_utf16, 1, LIBRARY);
HOOK(sqlite3_prepare16_v2, watch_utf16, 1, LIBRARY);
HOOK(sqlite3_prepare16_v3, watch_utf16, 1, LIBRARY);
HOOK(sqlite3_mprintf, watch_format, 0, LIBRARY);
HOOK(sqlite3_vmprintf, watch_format, 0, LIBRARY);
HOOK(sqlite3_snprintf, watch_format, 2, LIBRARY);
HOOK(sqlite3_vsnprintf, watch_format, 2, LIBRARY);

/* libpq */
HOOK(PQexec, watch_text, 1, LIBRARY);
HOOK(PQexecParams, watch_text, 1, LIBRARY);
HOOK(PQsendQuery, watch_text, 1, LIBRARY);
HOOK(PQsendQueryParams, watch_text, 1, LIBRARY);
HOOK(PQprepare, watch_text, 2, LIBRARY);
HOOK(PQsendPrepare, watch_text, 2, LIBRARY);

/* MySQL and MariaDB */
HOOK(mysql_query, watch_text, 1, LIBRARY);
HOOK(mysql_real_query, watch_sized, 1, LIBRARY);
HOOK(mysql_send_query, watch_sized, 1, LIBRARY);
HOOK(mysql_stmt_prepare, watch_sized, 1, LIBRARY);

/* libcurl */
HOOK(curl_easy_setopt, watch_option, 2, LIBRARY);
