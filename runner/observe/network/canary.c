#include "observe/network/canary.h"

#include "base/encoding.h"
#include "observe/network/http.h"

#include <ctype.h>

/* Twelve random characters do not occur by chance. Steps of two meet every base64 alignment. */
enum { WINDOW = 12, STEP = 2, MAX_DEPTH = 6, MAX_UNPACKED = 64, SHORTEST_RUN = 24 };

typedef struct {
    const network_settings *settings;
    decoy_set found;
    unsigned unpacked;
    bool cut;
} search;

/* Letters and digits alone, in lower case. A decoy's base64 never needs another symbol. */
static span squeezed(span text, arena *a)
{
    char *out = arena_alloc(a, text.len + 1);
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++)
        if (isalnum((unsigned char)text.ptr[i]))
            out[len++] = (char)tolower((unsigned char)text.ptr[i]);
    return (span){out, len};
}

static bool holds(span dense, span core, arena *a)
{
    for (size_t at = 0; at + WINDOW <= core.len; at += STEP) {
        span piece = span_slice(core, at, at + WINDOW);
        const span forms[] = {piece, hex_encode(a, piece), base64_encode(a, piece)};
        for (size_t i = 0; i < COUNT_OF(forms); i++)
            if (span_has(dense, squeezed(forms[i], a)))
                return true;
    }
    return false;
}

/* The bytes of the base64 that starts `text`, in either alphabet; `*used` gets its length. */
static span from_base64(span text, size_t *used, arena *a)
{
    buf symbols = buf_new(a);
    for (*used = 0; *used < text.len; ++*used) {
        char c = text.ptr[*used];
        if (isalnum((unsigned char)c) || c == '+' || c == '/' || c == '-' || c == '_')
            buf_char(&symbols, (char)(c == '-' ? '+' : c == '_' ? '/' : c));
        else if (c != '\r' && c != '\n' && c != '.' && c != '\\')
            break;
    }
    symbols.len -= symbols.len % 4 == 1;
    span bytes = {0};
    return base64_decode(&bytes, buf_span(&symbols), a) ? bytes : (span){0};
}

static span from_hex(span text, size_t *used, arena *a)
{
    buf bytes = buf_new(a);
    int high = -1;
    for (*used = 0; *used < text.len; ++*used) {
        int digit = hex_digit(text.ptr[*used]);
        if (digit < 0 && text.ptr[*used] != '.' && text.ptr[*used] != '\n')
            break;
        if (digit >= 0 && high >= 0)
            buf_char(&bytes, (char)(high << 4 | digit));
        if (digit >= 0)
            high = high < 0 ? digit : -1;
    }
    return buf_span(&bytes);
}

static span inflated(span text, size_t *used, arena *a)
{
    http_part part = {.head = SPAN("\ncontent-encoding: deflate"), .body = text};
    http_decode(&part, a);
    *used = 1;
    return part.body.ptr == text.ptr ? (span){0} : part.body;
}

/* How gzip's and zlib's streams start, in each encoding. */
static const struct {
    const char *start;
    span (*unpack)(span text, size_t *used, arena *a);
    bool anywhere; /* too short a start would match all over a binary body */
} PACKINGS[] = {
    {"\x1f\x8b\x08", inflated, true}, {"\x78\x9c", inflated, false}, {"\x78\xda", inflated, false},
    {"H4sI", from_base64, true},      {"1f8b08", from_hex, true},    {"1F8B08", from_hex, true},
};

static void look(search *s, span text, int depth);

static void look_in_packings(search *s, span text, int depth)
{
    for (size_t i = 0; i < COUNT_OF(PACKINGS); i++) {
        span where = PACKINGS[i].anywhere ? text : span_slice(text, 0, 2);
        for (size_t at = 0, used;
             (at = span_find(where, span_of(PACKINGS[i].start), at)) != SPAN_NONE; at += used) {
            if (s->unpacked == MAX_UNPACKED) {
                s->cut = true;
                return;
            }
            SCOPED_ARENA a = {0};
            s->unpacked++;
            look(s, PACKINGS[i].unpack(span_from(text, at), &used, &a), depth + 1);
        }
    }
}

/* For an encoding inside base64. The runs are searched as one text, which is much cheaper. */
static void look_in_runs(search *s, span text, int depth)
{
    SCOPED_ARENA a = {0};
    buf all = buf_new(&a);
    for (size_t at = 0, used; at < text.len; at += used + 1) {
        SCOPED_ARENA own = {0};
        span bytes = from_base64(span_from(text, at), &used, &own);
        if (used >= SHORTEST_RUN)
            buf_add(&all, bytes);
    }
    look(s, buf_span(&all), depth + 1);
}

static void look(search *s, span text, int depth)
{
    SCOPED_ARENA a = {0};
    if (text.len < WINDOW)
        return;
    if (depth > MAX_DEPTH) {
        s->cut = true;
        return;
    }
    span dense = squeezed(text, &a);
    for (size_t i = 0; i < s->settings->decoys.len; i++)
        if (holds(dense, span_of(s->settings->decoys.items[i].core), &a))
            s->found |= 1U << i;
    look_in_packings(s, text, depth);
    span unescaped = percent_decode(&a, text);
    if (unescaped.len < text.len)
        look(s, unescaped, depth + 1);
    if (depth == 0)
        look_in_runs(s, unescaped, depth);
}

decoy_set canary_search(bool *cut, const network_settings *n, span text)
{
    search s = {.settings = n};
    if (n->decoys.len)
        look(&s, text, 0);
    *cut |= s.cut;
    return s.found;
}

decoy_set canary_find(const network_settings *n, span text)
{
    return canary_search(&(bool){false}, n, text);
}
