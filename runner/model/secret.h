/*
 * The secrets that this process knows, which nothing that it prints or writes may hold. They are
 * shared by all targets, since one can read another's. Any thread may call these functions, and
 * those that take a target first read the `.env` files of its project. See docs/secrets.md.
 */
#ifndef NYX_MODEL_SECRET_H
#define NYX_MODEL_SECRET_H

#include "model/secret_value.h"
#include "model/target.h"

#define SECRET_STAND_IN "[redacted]"

/* Each copies what it keeps. The second takes the value's secret parts, if it has any. */
void secret_add_marked(span name, span value);
void secret_add(span name, span value, secret_policy policy);

/* A cookie or a header that an application gave to this thread. Only the latest are kept. */
void secret_add_session(span name, span value);

void secret_forget_all(void);

/*
 * Each returns `text` itself if that holds no secret, and otherwise a copy in `a` that ends in a
 * NUL. A name of the code's, such as a route or a parameter, keeps a word that is also a password.
 */
span secret_redact(const target *t, span text, arena *a);
span secret_redact_name(const target *t, span text, arena *a);
span secret_redact_path(const target *t, span text, arena *a);

/* The fewest bytes of a secret that are sealed. In a queue, a needless stand-in costs nothing. */
typedef enum { SEAL_QUEUED = 4, SEAL_FINDING = 6 } seal_rule;

/* For an input that is stored: each secret, or piece of one, becomes a stand-in that names it. */
span secret_seal(const target *t, span text, seal_rule rule, arena *a);

/*
 * Fills in the stand-ins with this checkout's values. One that has none stays, and its variable is
 * then named in `*missing`, unless that is NULL.
 */
span secret_unseal(const target *t, span text, const char **missing, arena *a);

#endif
