#include "prove/exfiltration.h"

#include "prove/prove.h"

/* Code that leaks on every input would otherwise be reported for each of its parameters. */
static uint64_t leak_key(const probe *leak)
{
    return span_hash(span_hash(0, SPAN("leak")), probe_text(leak, 0));
}

void exfiltration_check(target_run *e, const step *what, const observation *seen, arena *a)
{
    const target *t = e->plan->target;
    const oracle *class = &oracle_exfiltration;
    if (t->network.decoys.len == 0 ||
        (t->classes.len && !string_list_has(&t->classes, class->name)))
        return;
    reaching_input through = {.where = what->input.where, .arena = a};
    payload any = {.id = what->input.id};
    /* No input is a control for this class: the replay alone is the proof. */
    attempt try = {class, &any, &through, *what, *what};
    hit_list hits = judge_run(e, &try, seen, NULL, a);
    if (hits.len == 0 || set_has(&e->proofs.settled, leak_key(hits.items[0].probe)))
        return;
    size_t before = e->result->findings.len;
    prove_hits(e, &try, &hits, a);
    if (e->result->findings.len > before)
        set_add(&e->arena, &e->proofs.settled, leak_key(hits.items[0].probe));
}
