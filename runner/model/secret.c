#include "model/secret.h"

#include "base/encoding.h"
#include "base/json_writer.h"

#include <string.h>

/* A shorter piece says little, and would match by chance. */
enum { SHORTEST_PIECE = 8 };

static void add_form(target *t, span form, arena *a)
{
    for (size_t i = 0; i < t->secret_forms.len; i++)
        if (span_eq(t->secret_forms.items[i], form))
            return;
    if (form.len >= SHORTEST_PIECE)
        VEC_PUSH(a, &t->secret_forms, form);
}

/* Inside a longer text, the secret starts at one of three places in a group. */
static void add_base64(target *t, span value, arena *a)
{
    add_form(t, base64_encode(a, value), a);
    for (size_t shift = 0; shift < 3 && shift < value.len; shift++) {
        size_t whole = (value.len - shift) / 3 * 3;
        span form = base64_encode(a, span_slice(value, shift, shift + whole));
        add_form(t, form, a);
        form = span_replace(a, form, SPAN("+"), SPAN("-"));
        add_form(t, span_replace(a, form, SPAN("/"), SPAN("_")), a);
    }
}

void secret_add(target *t, const char *value, arena *a)
{
    span plain = span_of(value);
    if (plain.len == 0)
        return;
    VEC_PUSH(a, &t->secret_forms, plain);
    buf escaped = buf_new(a);
    json_escape(&escaped, plain);
    add_form(t, buf_span(&escaped), a);
    add_form(t, span_replace(a, plain, SPAN("'"), SPAN("'\\''")), a);
    add_form(t, span_replace(a, plain, SPAN("'"), SPAN("'\"'\"'")), a);
    add_form(t, span_replace(a, plain, SPAN("'"), SPAN("''")), a);
    add_form(t, hex_encode(a, plain), a);
    span percent = percent_encode(a, plain);
    add_form(t, percent, a);
    add_form(t, span_replace(a, percent, SPAN("%20"), SPAN("+")), a);
    add_form(t, span_replace(a, percent, SPAN("%2F"), SPAN("/")), a);
    add_base64(t, plain, a);
    for (span rest = plain; rest.len;)
        add_form(t, span_trim(span_cut(&rest, '\n')), a);
}

/* Sets `hidden[i]` for each byte of `text` that belongs to `form`. */
static void mark(char *hidden, span text, span form)
{
    for (size_t at = 0; (at = span_find_fold(text, form, at)) != SPAN_NONE; at++)
        memset(hidden + at, 1, form.len);
    for (size_t len = SHORTEST_PIECE; len < form.len && len <= text.len; len++) {
        if (span_ends(text, span_slice(form, 0, len)))
            memset(hidden + text.len - len, 1, len);
        if (span_starts(text, span_from(form, form.len - len)))
            memset(hidden, 1, len);
    }
}

span secret_redact(const target *t, span text, arena *a)
{
    if (t->secret_forms.len == 0 || text.len == 0)
        return text;
    SCOPED_ARENA temporary = {0};
    char *hidden = arena_alloc(&temporary, text.len);
    for (size_t i = 0; i < t->secret_forms.len; i++)
        mark(hidden, text, t->secret_forms.items[i]);
    if (!memchr(hidden, 1, text.len))
        return text;
    buf out = buf_new(a);
    for (size_t i = 0; i < text.len; i++) {
        if (!hidden[i])
            buf_char(&out, text.ptr[i]);
        else if (i == 0 || !hidden[i - 1])
            buf_text(&out, SECRET_STAND_IN);
    }
    return (span){buf_string(&out), out.len};
}
