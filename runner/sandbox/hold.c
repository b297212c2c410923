/* The file is empty, or a NUL and then each word with a NUL after it. */
#include "sandbox/hold.h"

#include "base/buf.h"
#include "base/path.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MAX_BYTES = 64 << 10 };

/* The program through which a JVM starts every other. */
#define SPAWN_HELPER "jspawnhelper"

int hold_create(void)
{
    return memfd_create("hold", MFD_CLOEXEC);
}

bool hold_set(int file, const span_list *words, arena *a)
{
    buf text = buf_new(a);
    if (words)
        buf_char(&text, '\0');
    for (size_t i = 0; words && i < words->len; i++) {
        buf_add(&text, words->items[i]);
        buf_char(&text, '\0');
    }
    return pwrite(file, buf_string(&text), text.len, 0) == (ssize_t)text.len &&
           ftruncate(file, (off_t)text.len) == 0;
}

static bool has_word(span words, span word, arena *a)
{
    buf bounded = buf_new(a);
    buf_char(&bounded, '\0');
    buf_add(&bounded, word);
    buf_char(&bounded, '\0');
    return span_has(words, buf_span(&bounded));
}

static bool is_shell(span word)
{
    span name = path_basename(word);
    return span_is(name, "sh") || span_is(name, "bash") || span_is(name, "dash");
}

bool hold_is_open_shell(const span_list *argv)
{
    for (size_t i = 0; i < argv->len; i++) {
        span word = argv->items[i];
        /* A long option, such as --version, may be all that it is asked. */
        bool brief = span_starts(word, SPAN("-")) && !(word.len > 2 && word.ptr[1] == '-');
        if (!is_shell(word) && !(i && brief))
            return false;
    }
    return argv->len > 0;
}

hold_answer hold_judge(int file, const span_list *args, bool by_env, arena *a)
{
    char *text = arena_alloc(a, MAX_BYTES);
    ssize_t got = pread(file, text, MAX_BYTES, 0);
    if (got == 0)
        return HOLD_ALLOWED;
    if (got < 0 || args->len == 0)
        return HOLD_REFUSED;
    span words = {text, (size_t)got};
    span program = path_basename(args->items[0]);
    if (by_env || span_is(program, SPAWN_HELPER))
        return HOLD_PASSED_ON;
    bool known = has_word(words, program, a) && !hold_is_open_shell(args);
    for (size_t i = 2; known && i < args->len; i++)
        known = has_word(words, args->items[i], a);
    return known ? HOLD_ALLOWED : HOLD_REFUSED;
}
