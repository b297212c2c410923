/* A project's `.env` files: where they are, and the variables that they set. */
#ifndef NYX_MODEL_DOTENV_H
#define NYX_MODEL_DOTENV_H

#include "base/arena.h"

typedef struct {
    span name, value;
} variable;

typedef VEC(variable) variable_list;

/* Reads what the loaders of the five languages and a shell accept, and skips any other line. */
variable_list dotenv_parse(span text, arena *a);

/* Whether the path ends in a name such as `.env`, `.env.local` or `prod.env`. */
bool dotenv_is_named(span path);

/*
 * Appends the files in `folder` and up to `depth` levels below it, outside other people's code.
 * Of one folder's, those that override the others come first.
 */
void dotenv_find(string_list *out, const char *folder, unsigned depth, arena *a);

#endif
