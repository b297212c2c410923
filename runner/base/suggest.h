/* "Did you mean": the valid word nearest to a mistyped one. */
#ifndef NYX_BASE_SUGGEST_H
#define NYX_BASE_SUGGEST_H

#include "base/arena.h"

/* A list over an array of strings, for the functions here. */
#define STRING_LIST(array) ((string_list){(const char **)(array), COUNT_OF(array), 0})

/* The choice with the least edit distance from `word`; "" if there is none. */
const char *suggest_nearest(const char *word, const string_list *choices);

/* The choices joined by commas, in `a`. */
const char *suggest_all(arena *a, const string_list *choices);

/* `unknown WHAT "word"; did you mean "choice"?`, in `a`. */
const char *suggest_unknown(arena *a, const char *what, const char *word,
                            const string_list *choices);

#endif
