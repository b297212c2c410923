/*
 * Examples come from a project's docs, tests and schemas, which name real hosts. No input may. This
 * is the one rule for all of them; the seeds that a user writes are left as they are.
 */
#ifndef NYX_MODEL_SEED_H
#define NYX_MODEL_SEED_H

#include "base/json_writer.h"

/* `text` with a reserved name or the loopback in the place of each host. It lives in `a`. */
span seed_without_hosts(span text, arena *a);

/* The test of a guard gives an attack, which is no valid input and may do harm. */
bool seed_is_attack(span text);

typedef enum {
    ATTACKS_KEPT,   /* where every example is a valid one, as in a schema */
    ATTACKS_NULLED, /* where the others must keep their places */
    ATTACKS_DROPPED,
} attack_policy;

/* json_put_value, without hosts in any string but the names of members. */
void seed_put(json_writer *w, const char *key, const json *value, attack_policy attacks);

#endif
