/* Which parts of a setting's value are secret. Pure. */
#ifndef NYX_MODEL_SECRET_VALUE_H
#define NYX_MODEL_SECRET_VALUE_H

#include "base/arena.h"

/* Each is hidden wherever the one before it is, and in further places. */
typedef enum {
    SECRET_POSSIBLE, /* only in stored inputs, where a stand-in loses nothing */
    SECRET_WORDS,    /* also in data, but not in the code's names, which may read the same */
    SECRET_RANDOM,   /* also in names, but not in the paths of source files */
    SECRET_MARKED,   /* by the manifest: everywhere, however short */
} secret_rank;

typedef struct {
    span name, value;
    secret_rank rank;
} secret;

typedef VEC(secret) secret_list;

/* What a value is that only looks like a secret, while its name does not call it one. */
typedef enum { UNNAMED_IS_PLAIN, UNNAMED_IS_POSSIBLE, UNNAMED_IS_SECRET } secret_policy;

/*
 * Appends the value, or the credentials in a URL, a header or a connection string; nothing for a
 * plain setting such as `3000` or `development`.
 */
void secret_parts(secret_list *out, span name, span value, secret_policy policy, arena *a);

/* Whether it is made of nothing but words and short numbers, as a path or a host name is. */
bool secret_reads_as_words(span text);

#endif
