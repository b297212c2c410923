#include "discover/suspect.h"

#include "base/buf.h"
#include "discover/caller.h"
#include "model/seed.h"

#include <ctype.h>
#include <string.h>

#define MARKER CALLER_MARKER

enum { LONGEST_WORD = 40, SHORTEST_NAME = 3 };

typedef struct {
    const suspect_shape *shape;
    suspect_set found;
    key_set known;
    arena *arena;
} sifter;

suspect_shape suspect_shape_of(sink_kind kind, const char *word, arena *a)
{
    suspect_shape shape = {kind, MARKER " " MARKER " ", "", " ", NULL};
    if (kind == SINK_SHELL || kind == SINK_ARGV)
        shape.before = MARKER " " MARKER " # ";
    /* The argument is not defined, so whatever takes the first marker's place is never called. */
    else if (kind == SINK_CODE)
        shape = (suspect_shape){kind, MARKER "(" MARKER ",\"", "\")", " ", NULL};
    else if (kind == SINK_NETWORK)
        shape = (suspect_shape){kind, "http://" MARKER ".test/" MARKER "/", "", "/", NULL};
    else if (kind == SINK_MODULE)
        shape = (suspect_shape){kind, MARKER ".", "", ".", NULL};
    else if (kind == SINK_PATH)
        shape = (suspect_shape){kind, MARKER "-folder/", arena_printf(a, "/%s", word), "/", NULL};
    shape.plain = arena_printf(a, "%s" MARKER "%s", shape.before, shape.after);
    return shape;
}

static size_t letters_in(span word)
{
    size_t count = 0;
    for (size_t i = 0; i < word.len; i++)
        count += isalpha((unsigned char)word.ptr[i]) != 0;
    return count;
}

static bool has_any(span word, const char *bytes)
{
    for (size_t i = 0; i < word.len; i++)
        if (strchr(bytes, word.ptr[i]))
            return true;
    return false;
}

static bool is_address(span word)
{
    for (size_t i = 1; i < word.len; i++)
        if (word.ptr[i] == '.' && isdigit((unsigned char)word.ptr[i - 1]) && letters_in(word) == 0)
            return true;
    return false;
}

static bool names_host(span word, arena *a)
{
    return is_address(word) || !span_eq(seed_without_hosts(word, a), word);
}

/* Clients know these too, for their proxies. Whether they are refused can be tried. */
static bool is_loopback(span word)
{
    return span_has(word, SPAN("localhost")) || span_starts(word, SPAN("127")) ||
           span_is(word, "0.0.0.0");
}

static bool looks_for_place(const sifter *s, const suspect *one)
{
    span word = one->word;
    if (s->shape->kind == SINK_PATH)
        return one->test == TEST_EQUAL && span_ends(one->have, span_of(s->shape->plain)) &&
               span_starts(word, SPAN("/")) && !span_starts(word, SPAN("/dev/")) &&
               letters_in(word) >= SHORTEST_NAME;
    if (s->shape->kind != SINK_NETWORK || is_loopback(word) ||
        !span_has_fold(one->have, SPAN(MARKER ".test")))
        return false;
    bool of_host = span_eq_fold(one->have, SPAN(MARKER ".test")) && one->test != TEST_PART;
    return names_host(word, s->arena) || (of_host && letters_in(word) >= SHORTEST_NAME);
}

/* Signs alone are syntax in a path, a URL or a module's name, and placeholders in a query. */
static bool may_be_forbidden(sink_kind kind, span word, arena *a)
{
    if (span_trim(word).len == 0 || word.len > LONGEST_WORD || has_any(word, "\n\r\"'\\") ||
        span_has_fold(word, SPAN(MARKER)) || names_host(word, a))
        return false;
    if (kind == SINK_PATH || kind == SINK_NETWORK || kind == SINK_MODULE)
        return letters_in(word) >= 2 && !has_any(word, ":*?{}[]() ") && !span_has(word, SPAN(".."));
    if (kind == SINK_SQL)
        return !has_any(word, "?:%$@{}");
    return kind != SINK_TEMPLATE || letters_in(word) || has_any(word, "_");
}

/* In a URL a word goes into the path, and a path keeps its marker, so that both stay harmless. */
static bool can_be_placed(const suspect_shape *shape, const suspect *one)
{
    bool is_part = one->have.len < strlen(shape->plain);
    if (shape->kind == SINK_NETWORK)
        return false;
    if (shape->kind == SINK_PATH && one->test == TEST_EQUAL)
        return is_part && span_has_fold(span_of(shape->plain), one->have);
    return true;
}

/* `spelt` is as much of the word as the code spells out. A pattern for any address names none. */
static void add(sifter *s, suspect one, span spelt)
{
    s->found.names_place |= looks_for_place(s, &(suspect){one.test, one.have, spelt});
    if (!may_be_forbidden(s->shape->kind, one.word, s->arena) ||
        (one.test != TEST_PART && !can_be_placed(s->shape, &one)))
        return;
    uint64_t place = one.test == TEST_PART ? 0 : span_hash(one.test + 1, one.have);
    if (set_add(s->arena, &s->known, span_hash(place, one.word)))
        VEC_PUSH(s->arena, one.test == TEST_PART ? &s->found.anywhere : &s->found.placed, one);
}

/* One branch of a regular expression, with and without a member of each class. */
typedef struct {
    buf word, spelt;
} branch;

static void add_literal(branch *b, char byte)
{
    buf_char(&b->word, byte);
    buf_char(&b->spelt, byte);
}

static void add_branch(sifter *s, const comparison *c, branch *b)
{
    span text = arena_copy(s->arena, buf_span(&b->word));
    span spelt = buf_span(&b->spelt);
    add(s, (suspect){TEST_PART, c->have, text}, spelt);
    if (span_starts(c->want, SPAN("^")))
        add(s, (suspect){TEST_PREFIX, c->have, text}, spelt);
    if (span_ends(c->want, SPAN("$")))
        add(s, (suspect){TEST_SUFFIX, c->have, text}, spelt);
    b->word.len = b->spelt.len = 0;
}

/* What each branch of a regular expression spells out. A class counts as its first member. */
static void add_pattern(sifter *s, const comparison *c)
{
    branch b = {buf_new(s->arena), buf_new(s->arena)};
    for (span rest = c->want; rest.len;) {
        char byte = rest.ptr[0];
        rest = span_from(rest, 1);
        if (byte == '\\' && rest.len) {
            byte = rest.ptr[0];
            rest = span_from(rest, 1);
            static const char classes[] = "swd";
            const char *named = byte ? strchr(classes, byte) : NULL;
            if (named)
                buf_char(&b.word, " a1"[named - classes]);
            else if (!isalpha((unsigned char)byte))
                add_literal(&b, byte);
        } else if (byte == '[' || byte == '{') {
            span inside = span_cut(&rest, byte == '[' ? ']' : '}');
            if (byte == '[' && inside.len && !strchr("^\\", inside.ptr[0]))
                buf_char(&b.word, inside.ptr[0]);
        } else if (strchr("|()", byte)) {
            rest = span_starts(rest, SPAN("?:")) ? span_from(rest, 2) : rest;
            add_branch(s, c, &b);
        } else if (!strchr("^$*+?", byte)) {
            add_literal(&b, byte);
        }
    }
    add_branch(s, c, &b);
}

suspect_set suspects_of(const suspect_shape *shape, const comparison_list *compares,
                        const string_list *spelt, arena *a)
{
    sifter s = {shape, .arena = a};
    for (size_t i = 0; i < compares->len; i++) {
        const comparison *c = &compares->items[i];
        /* Where neither side is a constant, either may be the input. */
        comparison turned = {c->test, c->want, c->have};
        if (c->test == TEST_EQUAL && !span_has_fold(c->have, SPAN(MARKER)))
            c = &turned;
        if (!span_has_fold(c->have, SPAN(MARKER)) || c->test == TEST_NUMBER)
            continue;
        if (c->test == TEST_PATTERN)
            add_pattern(&s, c);
        else
            add(&s, (suspect){c->test == TEST_SPLIT ? TEST_PART : c->test, c->have, c->want},
                c->want);
    }
    for (size_t i = 0; i < spelt->len; i++)
        add(&s, (suspect){TEST_PART, .word = span_of(spelt->items[i])}, SPAN(""));
    return s.found;
}

const char *suspect_input(const suspect_shape *shape, const suspect *s, arena *a)
{
    if (s->test == TEST_PART)
        return arena_printf(a, "%s%.*s%s", shape->before, SPAN_FMT(s->word), shape->after);
    span plain = span_of(shape->plain);
    size_t start = span_find_fold(plain, s->have, 0);
    size_t end = start == SPAN_NONE ? plain.len : start + s->have.len;
    start = start == SPAN_NONE ? 0 : start;
    bool is_folder = shape->kind == SINK_PATH && s->test == TEST_PREFIX;
    return arena_printf(a, "%.*s%.*s%s%.*s",
                        SPAN_FMT(span_slice(plain, 0, s->test == TEST_SUFFIX ? end : start)),
                        SPAN_FMT(s->word), is_folder ? "/" : "",
                        SPAN_FMT(span_from(plain, s->test == TEST_PREFIX ? start : end)));
}
