/*
 * Files that each call creates under the same name, and that the next one trips over, as a copy
 * does whose destination exists. Removing them is much cheaper than a new sandbox for each input.
 */
#ifndef NYX_EXEC_LEFTOVERS_H
#define NYX_EXEC_LEFTOVERS_H

#include "exec/session.h"

/* Adds to `out`, in `kept`, what `record` lists as created, but for names that hold `marker`. */
void leftovers_add(string_list *out, const execution *record, span marker, arena *kept);

/* Removes them from the session's sandbox, if it has one. */
void leftovers_remove(session *s, const string_list *paths);

#endif
