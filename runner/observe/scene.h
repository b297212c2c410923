/* What one execution's system calls are read against. Everything is borrowed. */
#ifndef NYX_OBSERVE_SCENE_H
#define NYX_OBSERVE_SCENE_H

#include "model/observation.h"
#include "model/target.h"
#include "observe/listener.h"

typedef struct {
    const target *target;
    const language_set *languages;
    const sandbox_spec *spec;
    sandbox *box;
    span prefix;            /* what the sandbox puts before the project's path */
    const string_list *env; /* as the process got it, with the input in place */
    const stimulus *input;
    const listener *listener;
} scene;

static inline bool scene_marks(const scene *s, span text)
{
    return s->input->marker.len && span_has_fold(text, s->input->marker);
}

/* Whether the listener answers look-ups, and so hears of every request to a name. */
static inline bool scene_resolves(const scene *s)
{
    return s->listener && sandbox_resolver_fd(s->box) >= 0;
}

#endif
