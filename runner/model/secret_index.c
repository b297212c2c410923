#include "model/secret_index.h"

#include "base/encoding.h"
#include "base/json_writer.h"
#include "model/unescape.h"

#include <ctype.h>
#include <string.h>

enum {
    GRAM = 4, /* a match starts from this many bytes */
    BUCKET_BITS = 12,
    MOST_GRAMS = 256, /* of one form; in a longer one they lie apart */
    SHORTEST_INSIDE_WORD = 6,
    ESCAPE_LAYERS = 3,
};

struct secret_gram {
    uint32_t bytes, offset;
    const secret_form *form;
    struct secret_gram *next;
};

static span recased(span text, int (*change)(int), arena *a)
{
    char *out = arena_string(a, text);
    for (size_t i = 0; i < text.len; i++)
        out[i] = (char)change((unsigned char)out[i]);
    return (span){out, text.len};
}

/* The characters that depend on the value alone, when `shift` other bytes come before it. */
static span base64_inside(span value, size_t shift, arena *a)
{
    buf padded = buf_new(a);
    buf_add(&padded, span_slice(SPAN("  "), 0, shift));
    buf_add(&padded, value);
    return span_slice(base64_encode(a, buf_span(&padded)), (shift * 8 + 5) / 6, padded.len * 8 / 6);
}

span secret_encode(span value, form_kind kind, arena *a)
{
    buf out = buf_new(a);
    switch (kind) {
    case FORM_LOWER:
        return recased(value, tolower, a);
    case FORM_UPPER:
        return recased(value, toupper, a);
    case FORM_JSON:
        json_escape(&out, value);
        return buf_span(&out);
    case FORM_PERCENT:
        return percent_encode(a, value);
    case FORM_PLUS:
        return span_replace(a, value, SPAN(" "), SPAN("+"));
    case FORM_HEX:
        return hex_encode(a, value);
    case FORM_HEX_UPPER:
        return recased(hex_encode(a, value), toupper, a);
    case FORM_BASE64:
        return base64_encode(a, value);
    case FORM_BASE64_AT_0:
    case FORM_BASE64_AT_1:
    case FORM_BASE64_AT_2:
        return base64_inside(value, kind - FORM_BASE64_AT_0, a);
    case FORM_BASE64_URL_AT_0:
    case FORM_BASE64_URL_AT_1:
    case FORM_BASE64_URL_AT_2:
        value = base64_inside(value, kind - FORM_BASE64_URL_AT_0, a);
        return span_replace(a, span_replace(a, value, SPAN("+"), SPAN("-")), SPAN("/"), SPAN("_"));
    case FORM_SHELL:
        return span_replace(a, value, SPAN("'"), SPAN("'\\''"));
    case FORM_SHELL_DOUBLE:
        return span_replace(a, value, SPAN("'"), SPAN("'\"'\"'"));
    case FORM_SQL:
        return span_replace(a, value, SPAN("'"), SPAN("''"));
    default:
        return value;
    }
}

static uint32_t gram_at(span text, size_t at)
{
    uint32_t bytes;
    memcpy(&bytes, text.ptr + at, GRAM);
    return bytes;
}

static struct secret_gram **bucket_of(const secret_index *index, uint32_t bytes)
{
    return &index->buckets[bytes * 0x9e3779b1U >> (32 - BUCKET_BITS)];
}

static void add_form(secret_index *index, secret_form added)
{
    arena *a = &index->arena;
    secret_form *form = ARENA_NEW(a, secret_form, 1);
    *form = (secret_form){added.of, added.kind, arena_copy(a, added.text)};
    if (form->text.len < GRAM)
        VEC_PUSH(a, &index->tiny, form);
    for (size_t at = 0; at + GRAM <= form->text.len; at += 1 + form->text.len / MOST_GRAMS) {
        uint32_t bytes = gram_at(form->text, at);
        struct secret_gram **bucket = bucket_of(index, bytes);
        if (*bucket && (*bucket)->form == form && (*bucket)->bytes == bytes)
            continue;
        struct secret_gram *gram = ARENA_NEW(a, struct secret_gram, 1);
        *gram = (struct secret_gram){bytes, (uint32_t)at, form, *bucket};
        *bucket = gram;
    }
}

const secret *secret_index_add(secret_index *index, secret added)
{
    SCOPED_ARENA own = {0};
    arena *a = &index->arena;
    if (!index->buckets)
        index->buckets = ARENA_NEW(a, struct secret_gram *, 1U << BUCKET_BITS);
    secret *kept = ARENA_NEW(a, secret, 1);
    *kept = (secret){arena_copy(a, added.name), arena_copy(a, added.value), added.rank};
    span texts[FORM_KINDS];
    for (form_kind kind = FORM_PLAIN; kind < FORM_KINDS; kind++) {
        texts[kind] = secret_encode(kept->value, kind, &own);
        bool wanted =
            kind == FORM_PLAIN ? texts[kind].len > 0 : texts[kind].len >= SECRET_SHORTEST_PIECE;
        for (size_t i = 0; i < kind; i++)
            wanted = wanted && !span_eq(texts[i], texts[kind]);
        if (wanted)
            add_form(index, (secret_form){kept, kind, texts[kind]});
    }
    return kept;
}

static bool continues_word(span text, size_t at)
{
    return at < text.len && (isalnum((unsigned char)text.ptr[at]) || text.ptr[at] == '_');
}

/* Not as in "latest", "test_a" or "a.test"; but an option's letter may come before it. */
static bool stands_alone(span text, const secret_match *m)
{
    size_t start = m->start;
    if (start >= 3 && span_eq(span_slice(text, start - 3, start - 1), SPAN(" -")))
        start--;
    return !continues_word(text, start - 1) && !continues_word(text, m->end) &&
           !span_ends(span_slice(text, 0, start), SPAN("."));
}

/* As in the placeholder "sk-xxxxxxxx". */
static bool is_filler(span piece)
{
    return piece.len > GRAM && memcmp(piece.ptr + 1, piece.ptr + 2, piece.len - 3) == 0;
}

static bool counts(span text, const secret_match *m, secret_query query)
{
    const secret *of = m->form->of;
    span piece = span_slice(text, m->start, m->end);
    if (piece.len == m->form->text.len)
        return of->rank == SECRET_MARKED || piece.len >= SECRET_SHORTEST_PIECE ||
               (of->rank == SECRET_RANDOM && piece.len >= SHORTEST_INSIDE_WORD) ||
               stands_alone(text, m);
    size_t bytes =
        m->form->kind == FORM_HEX || m->form->kind == FORM_HEX_UPPER ? piece.len / 2 : piece.len;
    if (bytes < query.shortest_piece || is_filler(piece))
        return false;
    /* Code and prose share words with a placeholder such as "your-client-secret". */
    bool most = m->form->kind != FORM_UPPER &&
                (piece.len >= m->form->text.len * 3 / 4 || piece.len >= 2 * query.shortest_words);
    return !secret_reads_as_words(piece) ||
           (bytes >= query.shortest_words &&
            (query.least == SECRET_POSSIBLE || (query.least == SECRET_WORDS && most)));
}

static secret_match widest(span text, size_t at, const struct secret_gram *gram)
{
    span form = gram->form->text;
    secret_match m = {at, at + GRAM, gram->form, gram->offset};
    while (m.start && m.offset && text.ptr[m.start - 1] == form.ptr[m.offset - 1]) {
        m.start--;
        m.offset--;
    }
    for (size_t next = gram->offset + GRAM;
         m.end < text.len && next < form.len && text.ptr[m.end] == form.ptr[next]; next++)
        m.end++;
    return m;
}

/* The longest. Among equals a whole form wins, since its stand-in also fits another value. */
static void prefer(secret_match *best, secret_match m, span text, secret_query query)
{
    size_t length = m.end - m.start;
    if ((length > best->end - best->start ||
         (length == best->end - best->start && length == m.form->text.len)) &&
        counts(text, &m, query))
        *best = m;
}

static secret_match best_at(const secret_index *index, span text, size_t at, secret_query query)
{
    secret_match best = {0};
    for (size_t i = 0; i < index->tiny.len; i++) {
        const secret_form *form = index->tiny.items[i];
        if (form->of->rank >= query.least && span_starts(span_from(text, at), form->text))
            prefer(&best, (secret_match){at, at + form->text.len, form, 0}, text, query);
    }
    if (at + GRAM > text.len)
        return best;
    uint32_t bytes = gram_at(text, at);
    for (const struct secret_gram *gram = *bucket_of(index, bytes); gram; gram = gram->next)
        if (gram->bytes == bytes && gram->form->of->rank >= query.least)
            prefer(&best, widest(text, at, gram), text, query);
    return best;
}

secret_matches secret_index_find(const secret_index *index, span text, secret_query query, arena *a)
{
    secret_matches all = {0};
    for (size_t at = 0; index->buckets && at < text.len; at++) {
        secret_match m = best_at(index, text, at, query);
        if (!m.form || (all.len && m.end <= all.items[all.len - 1].end))
            continue;
        while (all.len && m.start <= all.items[all.len - 1].start)
            all.len--;
        size_t covered = all.len ? all.items[all.len - 1].end : 0;
        if (covered > m.start) {
            m.offset += covered - m.start;
            m.start = covered;
        }
        VEC_PUSH(a, &all, m);
        at = m.end > at + GRAM ? m.end - GRAM : at;
    }
    return all;
}

void secret_index_mark(char *hidden, const secret_index *index, span text, secret_rank least)
{
    SCOPED_ARENA a = {0};
    unescaped view = {text, NULL};
    secret_query query = {least, SECRET_SHORTEST_PIECE, SECRET_SHORTEST_WORDS};
    for (int layer = 0; index->buckets && layer <= ESCAPE_LAYERS; layer++) {
        secret_matches all = secret_index_find(index, view.text, query, &a);
        for (size_t i = 0; i < all.len; i++) {
            size_t start = unescaped_origin(&view, all.items[i].start);
            memset(hidden + start, 1, unescaped_origin(&view, all.items[i].end) - start);
        }
        if (!unescape(&view, &a))
            return;
    }
}
