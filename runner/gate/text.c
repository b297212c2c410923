#include "gate/text.h"

#include "base/file.h"

#include <iconv.h>
#include <sys/stat.h>

bool text_unmark(span *text, arena *a)
{
    if (span_starts(*text, SPAN("\xEF\xBB\xBF")))
        *text = span_from(*text, 3);
    if (!span_starts(*text, SPAN("\xFF\xFE")) && !span_starts(*text, SPAN("\xFE\xFF")))
        return true;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    size_t room = text->len / 2 * 3;
    char *start = arena_alloc(a, room);
    char *to = start;
    char *from = (char *)text->ptr;
    bool whole = iconv(converter, &from, &text->len, &to, &room) != (size_t)-1;
    iconv_close(converter);
    *text = (span){start, (size_t)(to - start)};
    return whole;
}

bool text_read(span *out, const char *path, size_t limit, arena *a)
{
    struct stat found;
    error ignored;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode) &&
           file_read(out, path, limit, a, &ignored) && text_unmark(out, a);
}
