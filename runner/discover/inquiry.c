#include "discover/inquiry.h"

#include "base/clock.h"
#include "discover/offer.h"
#include "discover/policy.h"
#include "model/secret.h"

enum { BASE_MS = 60000, MS_PER_FILE = 100, MAX_NOTES = 40, MAX_NOTE = 400, MAX_TARGETS = 20000 };

inquiry inquiry_for(const char *project, const language *lang)
{
    return (inquiry){.setting = {.name = lang->name,
                                 .kind = TARGET_MODULE,
                                 .language = lang,
                                 .project = project,
                                 .cwd = project}};
}

static const char *told(const inquiry *q, span text, arena *a)
{
    return offer_text(secret_redact(&q->setting, text, a), MAX_NOTE, a);
}

static void add_note(inquiry *q, span text, arena *a)
{
    if (text.len && q->notes.len < MAX_NOTES)
        string_list_add(a, &q->notes, told(q, text, a));
    else if (text.len && q->notes.len == MAX_NOTES)
        VEC_PUSH(a, &q->notes, "further notes are not shown");
}

static void keep_missed(inquiry *q, missed found, arena *a)
{
    found.file = found.file && *found.file ? told(q, span_of(found.file), a) : NULL;
    found.name = q->question.modules.len ? q->question.modules.items[0] : q->setting.name;
    found.detail = told(q, span_of(found.detail), a);
    VEC_PUSH(a, &q->missed, found);
}

static void take_missed(inquiry *q, const json *item, arena *a)
{
    uint64_t line = 0;
    json_uint64(&line, json_get(item, "line"));
    missed found = {.file = json_string(json_get(item, "file")).ptr,
                    .line = (unsigned)line,
                    .detail = json_string(json_get(item, "detail")).ptr};
    if (!missed_cause_named(&found.cause, json_string(json_get(item, "cause"))))
        found.cause = MISSED_BOUND;
    keep_missed(q, found, a);
}

static void take_offer(inquiry *q, const choice *chosen, const discover_request *request, arena *a)
{
    const json *offer = chosen->offer;
    found_target found;
    error err;
    if (!offer_accept(&found, offer, q->setting.language, request, a, &err)) {
        const char *name = told(q, span_of(offer_name(offer, a)), a);
        const char *why = told(q, span_of(err.message), a);
        VEC_PUSH(a, &q->missed, (missed){MISSED_REFUSED, .name = name, .detail = why});
        q->refusal = q->refusal ? q->refusal : arena_printf(a, "%s was refused: %s", name, why);
        return;
    }
    found.facts = q->facts;
    if (chosen->why && !*found.why)
        found.why = told(q, span_of(chosen->why), a);
    if (chosen->place != SPAN_NONE)
        VEC_PUSH(a, &found.places, q->place_indexes.items[chosen->place]);
    VEC_PUSH(a, &q->found, found);
}

/* A search takes at most half of what is left of the run's time. */
static unsigned time_for(const inquiry *q, const discover_request *request)
{
    int64_t allowed = request->timeout_ms ? request->timeout_ms
                                          : BASE_MS + MS_PER_FILE * (int64_t)q->question.files.len;
    int64_t share = request->deadline_ms ? (request->deadline_ms - clock_ms()) / 2 : allowed;
    return share <= 0 ? 0 : (unsigned)(share < allowed ? share : allowed);
}

bool inquiry_facts(inquiry *q, host *h, const discover_request *request, arena *a)
{
    unsigned timeout_ms = time_for(q, request);
    if (!timeout_ms)
        return failure_set(&q->failure, "out_of_time", "--time was up");
    if (!discovery_ask(&q->answer, h, &q->setting, &q->question, timeout_ms, a, &q->failure))
        return false;
    q->facts = ARENA_NEW(a, code_facts, 1);
    *q->facts = facts_read(json_get(q->answer, "functions"), a);
    return true;
}

bool inquiry_ask(inquiry *q, host *h, const discover_request *request, arena *a)
{
    if (!inquiry_facts(q, h, request, a))
        return false;
    const json *answer = q->answer;
    offer_choices made = policy_choose(answer, q->facts, &q->places, q->question.modules.len, a);
    if (made.chosen.len > MAX_TARGETS)
        return failure_set(&q->failure, "discovery_failed", "it has more than %d targets",
                           MAX_TARGETS);
    for (size_t i = 0; i < made.chosen.len; i++)
        take_offer(q, &made.chosen.items[i], request, a);
    JSON_EACH (note, json_get(answer, "notes"))
        add_note(q, json_string(note), a);
    for (size_t i = 0; i < made.missed.len; i++)
        take_missed(q, made.missed.items[i], a);
    for (size_t i = 0; i < made.cut.len; i++)
        keep_missed(q, made.cut.items[i], a);
    return true;
}
