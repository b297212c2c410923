#include "observe/native/crash.h"

#include <signal.h>
#include <stdlib.h>

enum { MAX_CRASHES = 64, MAX_FRAMES = 32 };

/* How glibc's heap, stack and buffer checks begin their messages. An assertion's does not. */
static const char *const GLIBC_CHECKS[] = {
    "*** stack smashing",
    "*** buffer overflow",
    "*** bit out of range",
    "double free or corruption",
    "corrupted ",
    "free(): ",
    "malloc(): ",
    "realloc(): ",
    "malloc_consolidate(): ",
    "munmap_chunk(): ",
    "mremap_chunk(): ",
    "invalid fastbin entry",
    "tcache_thread_shutdown(): ",
    "Fatal glibc error: malloc",
    "malloc.c:",
};

/* Reports that say the program ran out of something or was stopped, not that it misused memory. */
static const char *const NOT_ERRORS[] = {
    "ABRT",
    "ILL",
    "FPE",
    "TRAP",
    "out-of-memory",
    "allocation-size-too-big",
    "rss-limit-exceeded",
    "odr-violation",
};

static probe crash(span reporter, span description, arena *a)
{
    probe made = {.callee = reporter, .kind = SINK_CRASH};
    VEC_PUSH(a, &made.args, (probe_arg){ARG_STRING, description, 0});
    return made;
}

static span last_line(span text)
{
    span line = {0};
    for (text = span_trim(text); text.len;)
        line = span_cut(&text, '\n');
    return line;
}

bool crash_from_signal(probe *out, int signal, span message, arena *a)
{
    if (signal == SIGSEGV)
        *out = crash(SPAN("SIGSEGV"), SPAN("segmentation fault"), a);
    if (signal == SIGBUS)
        *out = crash(SPAN("SIGBUS"), SPAN("bus error"), a);
    if (signal != SIGABRT)
        return signal == SIGSEGV || signal == SIGBUS;

    /* The message may follow output that did not end its line. */
    span line = last_line(message);
    size_t start = SPAN_NONE;
    for (size_t i = 0; i < COUNT_OF(GLIBC_CHECKS); i++) {
        size_t at = span_find(line, span_of(GLIBC_CHECKS[i]), 0);
        start = at < start ? at : start;
    }
    if (start == SPAN_NONE || span_has(span_slice(line, 0, start), SPAN("Assertion `")))
        return false;
    *out = crash(SPAN("SIGABRT"), arena_copy(a, span_from(line, start)), a);
    return true;
}

bool crash_is_refusal(span output)
{
    span line = last_line(output);
    return (span_has(line, SPAN("Assertion ")) && span_ends(line, SPAN(" failed."))) ||
           span_has(output, SPAN("terminate called after throwing")) ||
           span_has(output, SPAN(" panicked at "));
}

bool crash_is_record(const probe *record)
{
    return span_is(record->callee, "nyx.signal") && record->args.len == 2;
}

bool crash_from_record(probe *out, const probe *record, arena *a)
{
    if (!crash_from_signal(out, (int)record->args.items[0].number, probe_text(record, 1), a))
        return false;
    out->stack = record->stack;
    return true;
}

/* "#1 0x55d0c3 (/app/prog+0x12c3)", where a build id may follow. */
static void read_frame(frame_list *out, span line, arena *a)
{
    size_t open = span_find(line, SPAN(" ("), 0);
    size_t plus = open == SPAN_NONE ? SPAN_NONE : span_find(line, SPAN("+0x"), open);
    if (plus == SPAN_NONE || out->len == MAX_FRAMES)
        return;
    span address = span_from(line, plus);
    VEC_PUSH(a, out, (frame){span_slice(line, open + 2, plus), span_cut(&address, ')'), 0});
}

/* "SUMMARY: AddressSanitizer: heap-use-after-free (/app/prog+0x12c3)". */
static void read_summary(probe_list *out, span line, frame_list stack, arena *a)
{
    span_cut(&line, ' ');
    span reporter = span_cut(&line, ':');
    line = span_trim(line);
    span kind = span_cut(&line, ' ');
    /* A count of leaked bytes stands where the kind would. */
    bool error = kind.len && (kind.ptr[0] < '0' || kind.ptr[0] > '9') &&
                 (!span_is(reporter, "ThreadSanitizer") || span_is(kind, "SEGV") ||
                  span_is(kind, "heap-use-after-free"));
    for (size_t i = 0; i < COUNT_OF(NOT_ERRORS); i++)
        error = error && !span_is(kind, NOT_ERRORS[i]);
    if (!error)
        return;
    /* Beside ASan, GCC's UBSan logs only its summary, which names the place: "a.c:12:5 in". */
    span file = span_cut(&line, ':');
    unsigned number = (unsigned)strtoul(arena_string(a, line), NULL, 10);
    if (stack.len == 0 && number)
        VEC_PUSH(a, &stack, (frame){file, SPAN(""), number});
    probe found = crash(reporter, kind, a);
    found.stack = stack;
    VEC_PUSH(a, out, found);
}

bool crash_read_log(probe_list *out, span log, arena *a)
{
    frame_list stack = {0};
    int stacks = 0; /* later ones tell where the memory was allocated or freed */
    while (log.len) {
        span line = span_trim(span_cut(&log, '\n'));
        stacks += span_starts(line, SPAN("#0 "));
        if (stacks == 1 && span_starts(line, SPAN("#"))) {
            read_frame(&stack, line, a);
        } else if (span_starts(line, SPAN("SUMMARY: "))) {
            read_summary(out, line, stack, a);
            stack = (frame_list){0};
            stacks = 0;
        }
        if (out->len > MAX_CRASHES) {
            out->len = MAX_CRASHES;
            return false;
        }
    }
    return true;
}
