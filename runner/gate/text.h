/* Text files as editors and shells save them. */
#ifndef NYX_GATE_TEXT_H
#define NYX_GATE_TEXT_H

#include "base/arena.h"

/* Drops a byte-order mark, and turns the UTF-16 behind one into UTF-8. False if it is not that. */
bool text_unmark(span *text, arena *a);

/* A regular file's content, unmarked. It never waits for a pipe. */
bool text_read(span *out, const char *path, size_t limit, arena *a);

#endif
