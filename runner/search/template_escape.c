/* Undoes the escapes that a hole puts on a payload, as far as a sink shows that the target did. */
#include "search/template.h"

#include "base/encoding.h"
#include "oracle/extent.h"

#include <ctype.h>
#include <string.h>

/* What json_escape writes. Any other escape stays. */
static span json_unescaped(arena *a, span text)
{
    static const char letters[] = "\"\\bfnrt";
    static const char bytes[] = "\"\\\b\f\n\r\t";
    buf out = buf_new(a);
    for (size_t i = 0; i < text.len; i++) {
        span rest = span_from(text, i);
        const char *letter = rest.len > 1 && rest.ptr[0] == '\\' && rest.ptr[1]
                                 ? strchr(letters, rest.ptr[1])
                                 : NULL;
        if (letter) {
            buf_char(&out, bytes[letter - letters]);
            i++;
        } else if (rest.len >= strlen("\\u0000") && span_starts(rest, SPAN("\\u00")) &&
                   hex_digit(rest.ptr[4]) >= 0 && hex_digit(rest.ptr[5]) >= 0) {
            buf_char(&out, (char)(hex_digit(rest.ptr[4]) * 16 + hex_digit(rest.ptr[5])));
            i += strlen("u0000");
        } else {
            buf_char(&out, rest.ptr[0]);
        }
    }
    return buf_span(&out);
}

/* References of two digits, which is all that an XML slot writes. */
static span xml_unescaped(arena *a, span text)
{
    buf out = buf_new(a);
    for (size_t i = 0; i < text.len; i++) {
        span next = span_slice(text, i, i + strlen("&#00;"));
        bool refers = next.len == strlen("&#00;") && span_starts(next, SPAN("&#")) &&
                      isdigit((unsigned char)next.ptr[2]) && isdigit((unsigned char)next.ptr[3]) &&
                      next.ptr[4] == ';';
        buf_char(&out, (char)(refers ? (next.ptr[2] - '0') * 10 + next.ptr[3] - '0' : next.ptr[0]));
        i += refers ? next.len - 1 : 0;
    }
    return buf_span(&out);
}

/* The longest stretch of the input that stands around the first marker of an argument. */
static size_t agreement(const marked_call *seen)
{
    size_t longest = 0;
    for (size_t i = 0; i <= seen->probe->args.len; i++) {
        span text =
            i < seen->probe->args.len ? probe_text(seen->probe, i) : seen->probe->stdin_text;
        size_t at = span_find_fold(text, seen->marker, 0);
        extent found = at == SPAN_NONE ? (extent){0} : extent_of_input(text, at, seen);
        if (found.end - found.start > longest)
            longest = found.end - found.start;
    }
    return longest;
}

span template_unescaped(span input, span marker, const probe *p, arena *a)
{
    static const struct {
        char sign;
        span (*undo)(arena *a, span text);
    } escapes[] = {{'%', percent_decode}, {'\\', json_unescaped}, {'&', xml_unescaped}};
    marked_call best = {p, input, marker};
    for (size_t i = 0; i < COUNT_OF(escapes) && input.len && marker.len; i++) {
        if (!memchr(input.ptr, escapes[i].sign, input.len))
            continue;
        marked_call undone = {p, escapes[i].undo(a, input), marker};
        if (undone.input.len < input.len && agreement(&undone) > agreement(&best))
            best = undone;
    }
    return best.input;
}
