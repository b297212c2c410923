#include "tests/fuzz/mutate.h"

#include "base/buf.h"

size_t mutate_below(uint64_t *state, size_t bound)
{
    *state = span_hash(*state, SPAN("next"));
    return bound ? *state % bound : 0;
}

static span any_part(uint64_t *state, span text, size_t longest)
{
    size_t start = mutate_below(state, text.len);
    return span_slice(text, start, start + 1 + mutate_below(state, longest));
}

static span edit(uint64_t *state, span text, const span_list *seeds, arena *a)
{
    enum { OVERWRITE, INSERT, REMOVE, SPLICE, REPEAT, NUMBER, TRUNCATE, EDITS };
    static const char BYTES[] = "\0\xff\x80\r\n \"'`\\{}[]()<>$%#;|&=,:/*-0";
    static const char *const NUMBERS[] = {
        "0", "-1", "255", "65536", "2147483648", "4294967295", "18446744073709551615", "1e999"};
    size_t at = mutate_below(state, text.len + 1);
    size_t removed = 0;
    buf out = buf_new(a);
    buf_add(&out, span_slice(text, 0, at));
    switch (mutate_below(state, EDITS)) {
    case OVERWRITE:
        buf_char(&out, (char)mutate_below(state, 256));
        removed = 1;
        break;
    case INSERT:
        buf_char(&out, BYTES[mutate_below(state, sizeof BYTES - 1)]);
        break;
    case REMOVE:
        removed = 1 + mutate_below(state, 16);
        break;
    case SPLICE:
        buf_add(&out, any_part(state, seeds->items[mutate_below(state, seeds->len)], 40));
        break;
    case REPEAT: {
        span unit = span_slice(text, at, at + 1 + mutate_below(state, 8));
        for (size_t times = mutate_below(state, 80); times; times--)
            buf_add(&out, unit);
        break;
    }
    case NUMBER:
        buf_text(&out, NUMBERS[mutate_below(state, COUNT_OF(NUMBERS))]);
        removed = 1;
        break;
    default:
        removed = mutate_below(state, 3) ? 0 : text.len;
    }
    buf_add(&out, span_from(text, at + removed));
    return buf_span(&out);
}

span mutate_seed(uint64_t *state, const span_list *seeds, arena *a)
{
    span text = seeds->items[mutate_below(state, seeds->len)];
    for (size_t edits = (size_t)1 << mutate_below(state, 4); edits; edits--)
        text = edit(state, text, seeds, a);
    return text;
}
