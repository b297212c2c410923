/* The targets that are run for a log, and what their sink calls showed of its questions. */
#ifndef NYX_VERIFY_ALERT_RUN_H
#define NYX_VERIFY_ALERT_RUN_H

#include "base/set.h"
#include "run/run.h"
#include "verify/question.h"

/* Sink calls that belong to a question's lines, by one link, under one parameter or route. */
typedef struct {
    size_t question;
    link_kind link;
    const char *route;     /* NULL unless the target is an application */
    const char *parameter; /* for an application, the field's name */
    reached_sink at;
    bool has_input;
    bool attacked;   /* the input was an attack, whether or not the call held it */
    bool direct;     /* the target is the very function that holds the lines */
    bool from_file;  /* its document may be from a file or a store */
    bool runs_input; /* the input is the whole name of the program */
    bool pollutes;   /* the call is itself the flaw */
} linked_call;

typedef struct {
    class_set classes; /* those that it is attacked with */
    bool is_private;
    key_set chosen_for; /* the questions that discovery offered it for, each by alert_run_key */
    const target_result *result;

    arena arena; /* owns what is below, which only the target's own thread writes */
    VEC(linked_call) calls;
    key_set seen;
    uint64_t opener; /* a hash of the last marker that was in a path */
} alert_run;

typedef struct {
    target_list targets;
    VEC(alert_run) alert_runs; /* one for each target */
    const question_set *asked;
    const language_set *languages;
    void (*trace)(const trace_event *event); /* the user's own, or NULL */
} alert_run_set;

static inline uint64_t alert_run_key(size_t index)
{
    return span_hash(index, SPAN(""));
}

/* Whether what `t` shows can answer `q`: it was attacked with each class that `q` stands for. */
bool alert_run_covers(const alert_run *t, const question *q, size_t index);

/*
 * Makes the run gather linked calls for `set`, and limits each target's time. A trace has no
 * context, so one set at a time.
 */
void alert_runs_watch(alert_run_set *set, run_request *request);
void alert_runs_free(alert_run_set *set);

#endif
