/* Prototype pollution: the input makes the target write to a built-in prototype. */
#include "base/buf.h"
#include "oracle/oracle.h"

enum { PROTOTYPE, KEY, VALUE };

static bool holds_marker(const marked_call *seen, size_t index)
{
    return span_has_fold(probe_text(seen->probe, index), seen->marker);
}

static bool watches(const marked_call *harmless, arena *a)
{
    (void)a;
    return harmless->probe->kind == SINK_PROTOTYPE;
}

/* A write that harmless input makes too, such as a polyfill's, is the target's own. */
static bool baseline_writes_it(const marked_call *attack, const marked_call *baseline_call)
{
    return baseline_call && baseline_call->probe->kind == SINK_PROTOTYPE &&
           span_eq(probe_text(attack->probe, KEY), probe_text(baseline_call->probe, KEY));
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    const probe *write = attack->probe;
    if (write->kind != SINK_PROTOTYPE)
        return false;
    if (!holds_marker(attack, KEY) && !holds_marker(attack, VALUE) &&
        baseline_writes_it(attack, baseline_call))
        return false;
    buf text = buf_new(a);
    buf_add(&text, probe_text(write, PROTOTYPE));
    buf_char(&text, '.');
    size_t start = text.len;
    buf_add(&text, probe_text(write, KEY));
    size_t end = text.len;
    if (write->args.len > VALUE) {
        buf_text(&text, " = ");
        buf_add(&text, probe_text(write, VALUE));
    }
    if (holds_marker(attack, VALUE))
        end = text.len;
    *out = (evidence){buf_span(&text), start, end, "writes to a built-in prototype"};
    return true;
}

const oracle oracle_prototype = {
    .name = "prototype-pollution",
    .cwe = 1321,
    .title = "Prototype pollution",
    .description = "An input sets a property on a prototype that unrelated objects inherit from.",
    .severity = "7.3",
    .claimed_by = {915, 1321},
    .kinds = SINK_BIT(SINK_PROTOTYPE),
    .advice = "Refuse the keys __proto__, constructor and prototype, or keep such data in a Map "
              "or an object with no prototype.",
    .blind = SINK_PROTOTYPE,
    .watches = watches,
    .judge = judge,
};
