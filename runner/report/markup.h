/* Text inside XML and HTML. */
#ifndef NYX_REPORT_MARKUP_H
#define NYX_REPORT_MARKUP_H

#include "base/buf.h"

/*
 * Appends `format` with each "%" replaced by the next of `values`, escaped for an element's content
 * or a quoted attribute. The values must be visible text (report/digest.h), or lines of it.
 */
void markup_fill(buf *out, const char *format, const span *values);
#define MARKUP(out, format, ...) markup_fill((out), (format), (const span[]){__VA_ARGS__})

#endif
