#include "model/dialogue.h"

#include "base/suggest.h"

#include <signal.h>

enum { DEFAULT_ROWS = 24, DEFAULT_COLS = 80, MAX_SIDE = 10000 };

static const char *const WINDOW_KEYS[] = {"rows", "cols"};
static const char *const TURN_KEYS[] = {
    [TURN_WAIT] = "wait", [TURN_TYPE] = "type", [TURN_RESIZE] = "resize", [TURN_SIGNAL] = "signal"};

static const struct {
    const char *name;
    int number;
} SIGNALS[] = {
    {"INT", SIGINT},   {"TERM", SIGTERM}, {"HUP", SIGHUP},     {"QUIT", SIGQUIT},
    {"KILL", SIGKILL}, {"USR1", SIGUSR1}, {"USR2", SIGUSR2},   {"ALRM", SIGALRM},
    {"TSTP", SIGTSTP}, {"STOP", SIGSTOP}, {"WINCH", SIGWINCH}, {"CONT", SIGCONT},
};

static window read_window(document *doc, const json *size, window before)
{
    document_keys(doc, size, "a terminal's size", STRING_LIST(WINDOW_KEYS));
    uint64_t rows = document_count(doc, json_get(size, "rows"), 1, MAX_SIDE);
    uint64_t cols = document_count(doc, json_get(size, "cols"), 1, MAX_SIDE);
    return (window){rows ? (unsigned short)rows : before.rows,
                    cols ? (unsigned short)cols : before.cols};
}

static int read_signal(document *doc, const json *value)
{
    span name = json_string(value);
    name = span_starts(name, SPAN("SIG")) ? span_from(name, 3) : name;
    string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        if (span_is(name, SIGNALS[i].name))
            return SIGNALS[i].number;
        VEC_PUSH(doc->arena, &names, SIGNALS[i].name);
    }
    document_choice(doc, value, "signal", &names);
    return 0;
}

/* `size` follows the terminal through the steps. */
static turn read_turn(document *doc, const json *step, window *size)
{
    document_keys(doc, step, "a step", STRING_LIST(TURN_KEYS));
    const json *value = json_first(step);
    if (!value || json_next(value))
        document_fail(doc, step,
                      "a step needs exactly one of \"wait\", \"type\", \"resize\" and \"signal\"");
    turn read = {0};
    if (doc->failed)
        return read;
    while (!json_get(step, TURN_KEYS[read.kind]))
        read.kind++;

    if (read.kind == TURN_SIGNAL) {
        read.signal = read_signal(doc, value);
    } else if (read.kind == TURN_RESIZE) {
        if (!size->rows)
            document_fail(doc, value, "\"resize\" goes with \"pty\"");
        read.size = *size = read_window(doc, value, *size);
    } else {
        read.text = json_string(document_typed(doc, value, JSON_STRING));
        if (read.text.len == 0)
            document_fail(doc, value, "\"%s\" is empty", json_key(value));
    }
    return read;
}

dialogue dialogue_read(document *doc, const json *object, unsigned max_wait_ms)
{
    const window usual = {DEFAULT_ROWS, DEFAULT_COLS};
    dialogue read = {0};
    const json *pty = json_get(object, "pty");
    if (json_type_of(pty) == JSON_OBJECT)
        read.terminal = read_window(doc, pty, usual);
    else if (json_true(document_typed(doc, pty, JSON_BOOL)))
        read.terminal = usual;

    window size = read.terminal;
    JSON_EACH (step, document_typed(doc, json_get(object, "steps"), JSON_ARRAY))
        VEC_PUSH(doc->arena, &read.turns, read_turn(doc, step, &size));
    read.idle_timeout_ms =
        (unsigned)document_count(doc, json_get(object, "idle_timeout_ms"), 1, max_wait_ms);
    return read;
}
