/* Which source files are the product, so that leaving them untested is a gap. */
#ifndef NYX_DISCOVER_PRODUCT_H
#define NYX_DISCOVER_PRODUCT_H

#include "base/arena.h"

/*
 * False for type declarations, documentation, examples, what builds the project, and what runs in a
 * browser. `file` starts from `project`.
 */
bool product_includes(const char *project, const char *file);

/* Whether it is a script for the browser, among the static files of a server in another language.
 */
bool product_is_page_script(const char *project, const char *file);

/* Whether a name fits one of the shell patterns. */
bool product_matches(string_list patterns, const char *name);

#endif
