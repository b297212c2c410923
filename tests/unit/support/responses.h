/* Whole HTTP responses made up from a template, for the tests of oracles. */
#ifndef NYX_TESTS_RESPONSES_H
#define NYX_TESTS_RESPONSES_H

#include "base/buf.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

/* "{}" stands for the input, and "@@" in that for the marker. */
typedef struct {
    int64_t status;
    const char *headers, *body, *input;
    bool found;
} judged_response;

static inline marked_call made_up_response(const judged_response *r, marked_call bare, arena *a)
{
    probe *call = ARENA_NEW(a, probe, 1);
    call->kind = SINK_RESPONSE;
    span body = span_replace(a, span_of(r->body), SPAN("{}"), bare.input);
    span headers = span_replace(a, span_of(r->headers), SPAN("{}"), bare.input);
    VEC_PUSH(a, &call->args, (probe_arg){.data = body});
    VEC_PUSH(a, &call->args, (probe_arg){.kind = ARG_INT, .number = r->status});
    VEC_PUSH(a, &call->args, (probe_arg){.data = headers});
    bare.probe = call;
    return bare;
}

/* Fails the test unless each response, with the bare marker as its baseline call, is judged as it
 * says. */
static inline void assert_responses(const oracle *class, const judged_response *all, size_t count)
{
    SCOPED_ARENA a = {0};
    for (const judged_response *r = all; r < all + count; r++) {
        marked_call attack = made_up_response(r, made_up_attack(0, "", "", r->input, &a), &a);
        marked_call baseline_call = made_up_response(r, made_up_baseline(0, "", "", "@@", &a), &a);
        if (class->judge(&(evidence){0}, &attack, &baseline_call, &a) != r->found)
            fail_msg("%s: %d <%s> <%s>", r->found ? "missed" : "false alarm", (int)r->status,
                     r->headers, r->body);
        assert_true(!r->found || class->watches(&baseline_call, &a));
    }
}

#endif
