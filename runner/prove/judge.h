/* Step three: which sink calls of an attack's run were bent, seen beside a harmless run. */
#ifndef NYX_PROVE_JUDGE_H
#define NYX_PROVE_JUDGE_H

#include "search/attempt.h"

typedef struct {
    const probe *probe;
    uint64_t site;
    evidence evidence;
    const execution *record;
} hit;

typedef VEC(hit) hit_list;

/*
 * One hit for each site that is not settled. A call is compared with the control's calls from its
 * site, or failing those with the reaching input's harmless ones. `control` may be NULL.
 */
hit_list judge_run(const target_run *e, const attempt *try, const observation *attack,
                   const observation *control, arena *a);

/* The same, settled or not. */
hit_list judge_all(const target_run *e, const attempt *try, const observation *attack,
                   const observation *control, arena *a);

/* Whether a call that might be a hit has no harmless baseline call in the reaching input, so the
 * control must run. */
bool judge_needs_control(const target_run *e, const attempt *try, const observation *attack,
                         arena *a);

/* Whether the control shows what the attack is to prove, so that the attack proves nothing. */
bool judge_collides(const attempt *try, const observation *control);

/* Settled: proved for this parameter and class, or for a class that subsumes it, or given up. */
bool judge_settled(const target_run *e, const scenario *where, const oracle *class, uint64_t site);
void judge_settle(target_run *e, const scenario *where, const oracle *class, uint64_t site);

/* Settles it as proved. Only that counts for judge_proved. */
void judge_prove(target_run *e, const scenario *where, const oracle *class, uint64_t site);
bool judge_proved(const target_run *e, const scenario *where, const oracle *class, uint64_t site);

/* The site that stands for "any": it is settled along with every other. */
#define ANY_SITE 0

#endif
