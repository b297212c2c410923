/* What a function does with a parameter, judged from the sink calls that a few words cause. */
#ifndef NYX_DISCOVER_USAGE_H
#define NYX_DISCOVER_USAGE_H

#include "base/set.h"
#include "exec/options.h"

/* The words, as the `id` of their inputs. */
extern const char USAGE_WORD[], USAGE_NESTED[], USAGE_UPWARD[], USAGE_ROOTED[], USAGE_URL[],
    USAGE_HEADED[], USAGE_OTHER[];

/* A working directory that is not the project, and that every sandbox shows. */
extern const char USAGE_ELSEWHERE[];

/* Start from `{0}`, and free the arena. */
typedef struct {
    arena arena;
    VEC(struct usage_site) sites;
    bool takes_text;     /* the input is the argument itself, and no part of a structure */
    bool opened;         /* the word or its folder was opened, listed, written or removed */
    bool upward, rooted; /* such paths get to the file system as they are */
    bool anchored;       /* a relative path was made absolute, from the project's folder */
    bool follows_cwd;    /* it was also opened as it is, or made absolute from USAGE_ELSEWHERE */
    bool unmoved, stays; /* or there it was left relative, or led to another folder */
} usage;

void usage_note(usage *u, const trace_event *event);

/* Whether a word got to the place of `f`. */
bool usage_has_seen(const usage *u, const finding *f);

typedef struct {
    sink_kind kind;
    const char *name;       /* such as "the command that it runs" */
    const char *classes[3]; /* that follow from the role; none means any */
} usage_role;

/* What the parameter is to the function, if `f` shows no more than that; else NULL. */
const usage_role *usage_explains(const usage *u, const finding *f);

/* False if `f` itself shows that no role explains it. */
bool usage_may_explain(const finding *f);

/* Whether `field` is a field of the parameter `param`. */
bool usage_has_field(const char *param, const char *field);

#endif
