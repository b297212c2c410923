#include "exec/keep.h"

#include "base/buf.h"
#include "model/secret.h"

#include <ctype.h>

static span keep_redacted(target_run *e, span text)
{
    arena *a = &e->result->arena;
    span folder = span_of(scratch_path(e->plan->sandbox.scratch));
    if (!span_has(text, folder))
        return arena_copy(a, text);
    /* Below the scratch folder, each sandbox has one of its own. */
    buf out = buf_new(a);
    size_t from = 0;
    for (size_t at; (at = span_find(text, folder, from)) != SPAN_NONE;) {
        buf_add(&out, span_slice(text, from, at));
        buf_text(&out, "/sandbox");
        from = at + folder.len;
        from += span_starts(span_from(text, from), SPAN("/"));
        while (from < text.len && (isalnum((unsigned char)text.ptr[from]) ||
                                   text.ptr[from] == '.' || text.ptr[from] == '-'))
            from++;
    }
    buf_add(&out, span_from(text, from));
    return (span){buf_string(&out), out.len};
}

span outcome_keep(target_run *e, span text)
{
    SCOPED_ARENA a = {0};
    return keep_redacted(e, secret_redact(e->plan->target, text, &a));
}

span outcome_keep_name(target_run *e, span text)
{
    SCOPED_ARENA a = {0};
    return keep_redacted(e, secret_redact_name(e->plan->target, text, &a));
}

span outcome_keep_path(target_run *e, span text)
{
    SCOPED_ARENA a = {0};
    return keep_redacted(e, secret_redact_path(e->plan->target, text, &a));
}

span outcome_keep_sealed(target_run *e, span text)
{
    SCOPED_ARENA a = {0};
    return keep_redacted(e, secret_seal(e->plan->target, text, SEAL_FINDING, &a));
}

frame outcome_keep_frame(target_run *e, const frame *place)
{
    return (frame){outcome_keep_path(e, place->file), outcome_keep_path(e, place->function),
                   place->line};
}

static const char *keep_text(const char *text, void *e)
{
    return outcome_keep(e, span_of(text)).ptr;
}

const execution *outcome_keep_record(target_run *e, const execution *record)
{
    return record ? execution_copy(record, keep_text, e, &e->result->arena) : NULL;
}
