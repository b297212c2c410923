#include "oracle/unread.h"

#include "oracle/class/xss_place.h"
#include "oracle/options.h"
#include "oracle/process.h"
#include "oracle/process_input.h"

#define TOO_OFTEN "the input stands in it too many times"

static bool holds_more(span text, span marker, size_t most)
{
    size_t at = 0;
    for (size_t count = 0; count <= most; count++, at += marker.len)
        if ((at = span_find_fold(text, marker, at)) == SPAN_NONE)
            return false;
    return true;
}

static const char *of_process(const marked_call *seen, arena *a)
{
    process_tree tree = process_tree_of(seen->probe, a);
    for (size_t i = 0; i < tree.left_out.len; i++) {
        const process_omission *left = &tree.left_out.items[i];
        if (left->text.len == 0 || span_has_fold(left->text, seen->marker))
            return left->reason;
    }
    for (size_t i = 0; i < tree.strings.len; i++)
        if (holds_more(tree.strings.items[i].text, seen->marker, PROCESS_MAX_OCCURRENCES))
            return TOO_OFTEN;
    for (size_t i = 0; i < tree.invocations.len; i++) {
        const invocation *call = &tree.invocations.items[i];
        if (holds_more(argv_join(call->argv, a), seen->marker, PROCESS_MAX_OCCURRENCES))
            return TOO_OFTEN;
    }
    inline_program_list programs = process_inline_programs(seen->probe, a);
    for (size_t i = 0; i < programs.len; i++)
        if (holds_more(programs.items[i].text, seen->marker, EXTENT_MAX_MARKERS))
            return TOO_OFTEN;
    return NULL;
}

static const char *of_page(const marked_call *seen, arena *a)
{
    span body = probe_text(seen->probe, 0);
    if (holds_more(body, seen->marker, EXTENT_MAX_MARKERS))
        return page_of(seen, a).text.len ? TOO_OFTEN : NULL;
    place_list places = span_has_fold(body, SPAN("srcdoc")) ? places_of(seen, a) : (place_list){0};
    for (size_t i = 0; i < places.len; i++)
        if (places.items[i].too_deep)
            return "its frames lie too deep inside one another";
    return NULL;
}

const char *unread_reason(const marked_call *seen, arena *a)
{
    if (!probe_holds(seen->probe, seen->marker))
        return NULL;
    switch (seen->probe->kind) {
    case SINK_SHELL:
    case SINK_ARGV:
        return of_process(seen, a);
    case SINK_RESPONSE:
        return of_page(seen, a);
    case SINK_SQL:
    case SINK_CODE:
    case SINK_FORMAT:
    case SINK_TEMPLATE:
    case SINK_XPATH:
    case SINK_LDAP:
        return holds_more(probe_text(seen->probe, 0), seen->marker, EXTENT_MAX_MARKERS) ? TOO_OFTEN
                                                                                        : NULL;
    default:
        return NULL;
    }
}
