#include "gate/new_trust.h"

#include <string.h>

static bool is_note_on(const char *sentence, const char *parameter)
{
    SCOPED_ARENA a = {0};
    return span_starts(span_of(sentence), span_of(arena_printf(&a, "\"%s\" is ", parameter))) &&
           strstr(sentence, ", so it is taken as trusted.");
}

bool trust_was_given(const target_result *t, const char *parameter)
{
    for (size_t i = 0; i < t->trusted.len; i++)
        if (strcmp(t->trusted.items[i].parameter, parameter) == 0)
            return true;
    /* The first reports had only the sentence. */
    for (size_t i = 0; i < t->limitations.len; i++)
        if (is_note_on(t->limitations.items[i], parameter))
            return true;
    return false;
}

finding_refs trust_withdrawn(target_result *t, arena *a)
{
    finding_refs all = {0};
    for (size_t i = 0; i < t->trusted.len; i++)
        for (size_t j = 0; j < t->trusted.items[i].findings.len; j++)
            VEC_PUSH(a, &all, &t->trusted.items[i].findings.items[j]);
    return all;
}

static bool has_new(const finding_list *findings)
{
    for (size_t i = 0; i < findings->len; i++)
        if (findings->items[i].is_new)
            return true;
    return false;
}

static void withdraw_trust(target_result *t, const trusted_parameter *given)
{
    for (size_t i = 0; i < given->findings.len; i++) {
        finding f = given->findings.items[i];
        if (f.is_new)
            f.comparison = arena_printf(&t->arena, "\"%s\" is %s, but trust in it is new: %s",
                                        given->parameter, given->role, f.comparison);
        VEC_PUSH(&t->arena, &t->findings, f);
    }
    size_t kept = 0;
    for (size_t i = 0; i < t->limitations.len; i++)
        if (!is_note_on(t->limitations.items[i], given->parameter))
            t->limitations.items[kept++] = t->limitations.items[i];
    t->limitations.len = kept;

    t->status = STATUS_CONFIRMED;
    t->unfinished = t->reason ? t->reason : t->unfinished;
    t->reason = t->detail = t->remedy = NULL;
}

void trust_revoke_new(target_result *t)
{
    size_t kept = 0;
    for (size_t i = 0; i < t->trusted.len; i++) {
        if (has_new(&t->trusted.items[i].findings))
            withdraw_trust(t, &t->trusted.items[i]);
        else
            t->trusted.items[kept++] = t->trusted.items[i];
    }
    t->trusted.len = kept;
}
