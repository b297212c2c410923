/* Finds marked source in a call's own argument or among a process's inline programs. */
#include "oracle/source.h"

inline_program source_with_marker(const marked_call *seen, sink_kind kind, arena *a)
{
    if (!seen)
        return (inline_program){0};
    const probe *call = seen->probe;
    inline_program_list programs = process_inline_programs(call, a);
    VEC_PUSH(a, &programs, (inline_program){call->kind, call->grammar, probe_text(call, 0)});
    for (size_t i = 0; i < programs.len; i++)
        if (programs.items[i].kind == kind && span_has_fold(programs.items[i].text, seen->marker))
            return programs.items[i];
    return (inline_program){0};
}
