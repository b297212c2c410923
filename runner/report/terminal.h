/* Text for a terminal: whatever a target wrote stays text, and colour is optional. */
#ifndef NYX_REPORT_TERMINAL_H
#define NYX_REPORT_TERMINAL_H

#include "base/buf.h"

typedef enum { STYLE_BOLD, STYLE_RED, STYLE_YELLOW, STYLE_GREEN, STYLE_BLUE } style;

typedef struct {
    buf text;
    bool colour;
} page;

/* Whether `fd` is a terminal on which colour is welcome. */
bool terminal_wants_colour(int fd);

/*
 * Appends `text` with controls, direction marks and bytes that are not UTF-8 written as escapes.
 * Returns about how many columns that took.
 */
size_t terminal_escape(buf *out, span text);

/* The same, but a line break stays one, followed by `indent`. */
void terminal_paragraph(buf *out, span text, const char *indent);

/* Appends escaped text in a style. */
size_t terminal_styled(page *p, style how, span text);

#endif
