#include "report/markup.h"

#include <limits.h>

static void add_escaped(buf *out, span text)
{
    static const char *const entities[UCHAR_MAX + 1] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;",
    };
    for (size_t i = 0; i < text.len; i++) {
        const char *entity = entities[(unsigned char)text.ptr[i]];
        if (entity)
            buf_text(out, entity);
        else
            buf_char(out, text.ptr[i]);
    }
}

void markup_fill(buf *out, const char *format, const span *values)
{
    for (; *format; format++) {
        if (*format == '%')
            add_escaped(out, *values++);
        else
            buf_char(out, *format);
    }
}
