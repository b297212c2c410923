/* What this machine supports, found by trying it. */
#ifndef NYX_RUN_CHECKUP_H
#define NYX_RUN_CHECKUP_H

#include "model/language.h"

typedef struct {
    const char *name;
    bool works;
    bool faulty;        /* it starts, but fails a part of its self-test */
    const char *detail; /* what was found, or what is wrong and how to mend it */
    string_list notes;
} check;

typedef struct {
    VEC(check) sandboxes, languages, observers;
} checkup;

/* `only` names the languages to try; empty means all. Everything lives in `a`. */
checkup checkup_run(const language_set *languages, const string_list *only, arena *a);

#endif
