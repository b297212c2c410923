#include "base/suggest.h"

#include "base/buf.h"

#include <ctype.h>

enum { LONGEST = 64 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t distance(span a, span b)
{
    a = span_slice(a, 0, LONGEST);
    b = span_slice(b, 0, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= LONGEST; j++)
        row[j] = j;
    for (size_t i = 0; i < a.len; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.len; j++) {
            bool same = tolower((unsigned char)a.ptr[i]) == tolower((unsigned char)b.ptr[j]);
            /* A change costs as much as a removal and an insertion, which favours kept letters. */
            size_t changed = diagonal + (same ? 0 : 2);
            diagonal = row[j + 1];
            row[j + 1] = least(changed, least(row[j], row[j + 1]) + 1);
        }
    }
    return row[b.len];
}

const char *suggest_nearest(const char *word, const string_list *choices)
{
    const char *best = "";
    size_t best_score = SIZE_MAX;
    span typed = span_of(word);
    for (size_t i = 0; i < choices->len; i++) {
        span choice = span_of(choices->items[i]);
        /* Relative to the lengths, or a short word would always be nearest to a short choice. */
        size_t score = 1000 * distance(typed, choice) / (typed.len + choice.len + 1);
        if (typed.len > 2 && span_starts(choice, typed))
            score /= 2;
        if (score < best_score) {
            best_score = score;
            best = choices->items[i];
        }
    }
    return best;
}

const char *suggest_all(arena *a, const string_list *choices)
{
    buf out = buf_new(a);
    for (size_t i = 0; i < choices->len; i++)
        buf_printf(&out, "%s%s", i ? ", " : "", choices->items[i]);
    return buf_string(&out);
}

const char *suggest_unknown(arena *a, const char *what, const char *word,
                            const string_list *choices)
{
    return arena_printf(a, "unknown %s \"%.100s\"; did you mean \"%s\"?", what, word,
                        suggest_nearest(word, choices));
}
