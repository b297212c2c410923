/* Memory error: the input draws a sanitizer's report or a fatal memory signal. */
#include "oracle/lex/token.h"
#include "oracle/oracle.h"

static bool watches(const marked_call *harmless, arena *a)
{
    (void)a;
    return harmless->probe->kind == SINK_CRASH;
}

/* This sanitizer lets the program go on, unless what it reports is a signal. */
static bool is_survived(const probe *crash)
{
    return span_is(crash->callee, "UndefinedBehaviorSanitizer") &&
           !word_among(probe_text(crash, 0), "SEGV BUS stack-overflow");
}

static bool same_place(const probe *x, const probe *y)
{
    if (x->stack.len == 0 || y->stack.len == 0)
        return true;
    return x->stack.items[0].line == y->stack.items[0].line &&
           span_eq(x->stack.items[0].file, y->stack.items[0].file);
}

/* The baseline call is a crash of the control, which must live to the end and not draw the same
 * report. */
static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    const probe *crash = attack->probe;
    if (crash->kind != SINK_CRASH)
        return false;
    if (baseline_call && baseline_call->probe->kind == SINK_CRASH &&
        (!is_survived(baseline_call->probe) ||
         (is_survived(crash) && same_place(crash, baseline_call->probe))))
        return false;
    span text = probe_text(crash, 0);
    const char *effect =
        span_starts(crash->callee, SPAN("SIG"))
            ? arena_printf(a, "ends the program with %.*s", SPAN_FMT(crash->callee))
            : arena_printf(a, "draws a report from %.*s", SPAN_FMT(crash->callee));
    *out = (evidence){text, 0, text.len, effect};
    return true;
}

const oracle oracle_memory = {
    .name = "memory-error",
    .cwe = 119,
    .title = "Memory error",
    .description = "An input makes the program access memory that it does not own.",
    .severity = "8.8",
    .claimed_by = {119, 120, 121, 122, 125, 416, 787},
    .kinds = SINK_BIT(SINK_CRASH),
    .advice = "Check the input's length, its range and that each part is there before you copy, "
              "index or follow it. A build with -g -fsanitize=address shows the exact line.",
    .blind = SINK_CRASH,
    .watches = watches,
    .judge = judge,
};
