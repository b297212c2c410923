/* The values that a manifest marks secret, which nothing that nyx-dyn prints or writes may hold. */
#ifndef NYX_MODEL_SECRET_H
#define NYX_MODEL_SECRET_H

#include "model/target.h"

#define SECRET_STAND_IN "[redacted]"

/* `value` may be NULL, and is borrowed. */
void secret_add(target *t, const char *value, arena *a);

/*
 * `text` without the target's secrets, plain or encoded, even where its start or end cuts one
 * short. It is `text` itself if that holds none, and otherwise lives in `a` and ends in a NUL.
 */
span secret_redact(const target *t, span text, arena *a);

#endif
