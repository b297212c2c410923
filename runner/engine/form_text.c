/* Orders a source file by what bears on one function, going by indentation alone. */
#include "engine/form.h"

#include "base/buf.h"
#include "base/set.h"
#include "oracle/lex/token.h"

/* The function names a helper, and that names a pattern or a table. */
enum { NAMING_STEPS = 2, MAX_OTHER_BYTES = 1 << 20, OWN_FACTOR = 32 };

typedef struct {
    span text; /* with its line break */
    size_t indent;
    bool blank, taken;
} line;

typedef struct {
    VEC(line) lines;
    key_set words; /* of all that is taken */
    buf out;
    arena *arena;
} ordering;

static void split_lines(ordering *o, span file)
{
    for (span rest = file; rest.len;) {
        span start = rest;
        span code = span_trim(span_cut(&rest, '\n'));
        bool blank = !code.len || span_starts(code, SPAN("#")) || span_starts(code, SPAN("//"));
        VEC_PUSH(o->arena, &o->lines,
                 (line){span_slice(start, 0, start.len - rest.len),
                        blank ? 0 : (size_t)(code.ptr - start.ptr), .blank = blank});
    }
}

static bool starts_with(const line *l, const char *any)
{
    return !l->blank && byte_among(l->text.ptr[l->indent], any);
}

/* The line after the definition that begins at `first`, or at a decorator there. */
static size_t block_end(const ordering *o, size_t first)
{
    const line *all = o->lines.items;
    size_t end = first + 1;
    for (bool decorated = starts_with(&all[first], "@"); end < o->lines.len; end++) {
        const line *l = &all[end];
        if (l->blank || l->indent > all[first].indent || starts_with(l, "{)]"))
            continue;
        if (!decorated)
            break;
        decorated = starts_with(l, "@");
    }
    return end;
}

static void take(ordering *o, line *l)
{
    if (l->taken)
        return;
    l->taken = true;
    buf_add(&o->out, l->text);
    if (!span_ends(l->text, SPAN("\n")))
        buf_char(&o->out, '\n');
}

static size_t take_block(ordering *o, size_t first)
{
    size_t end = block_end(o, first);
    for (size_t i = first; i < end; i++)
        take(o, &o->lines.items[i]);
    return end;
}

static void note_words(ordering *o, span text)
{
    for (size_t at = 0, end; at < text.len; at = end + 1)
        if ((end = form_word_end(text, at)) > at)
            set_add(o->arena, &o->words, span_hash(0, span_slice(text, at, end)));
}

/* The last word before the line's first bracket, colon or equals sign. */
static span defined_name(span text)
{
    span name = {0};
    for (size_t at = 0; at < text.len && !byte_among(text.ptr[at], "({:=");) {
        size_t end = form_word_end(text, at);
        name = end > at ? span_slice(text, at, end) : name;
        at = end > at ? end : at + 1;
    }
    return name;
}

/* Takes the definitions that the words so far name: those at the top, and the function's siblings.
 */
static void take_named(ordering *o, size_t indent)
{
    for (size_t i = 0; i < o->lines.len; i++) {
        const line *l = &o->lines.items[i];
        if (!l->blank && !l->taken && (l->indent == 0 || l->indent == indent) &&
            set_has(&o->words, span_hash(0, defined_name(l->text))))
            i = take_block(o, i) - 1;
    }
}

source_text form_text(span file, unsigned line_number, arena *a)
{
    SCOPED_ARENA work = {0};
    ordering o = {.out = buf_new(a), .arena = &work};
    source_text made = {0};
    split_lines(&o, file);
    bool known = line_number && line_number <= o.lines.len;
    size_t first = known ? line_number - 1 : 0;
    if (known) {
        take_block(&o, first);
        made.body = o.out.len;
        for (size_t step = 0, noted = 0; step < NAMING_STEPS; step++) {
            note_words(&o, span_from(buf_span(&o.out), noted));
            noted = o.out.len;
            take_named(&o, o.lines.items[first].indent);
        }
        made.own = o.out.len;
    }
    for (size_t i = 0; i < o.lines.len && o.out.len - made.own < MAX_OTHER_BYTES; i++)
        take(&o, &o.lines.items[(first + i) % o.lines.len]);
    made.text = span_slice(buf_span(&o.out), 0, made.own + MAX_OTHER_BYTES);
    return made;
}

bool form_has_room(source_text *s, size_t at, size_t count, size_t usual)
{
    if (count < usual || (at < s->own && count < usual * OWN_FACTOR))
        return true;
    s->body_cut |= at < s->body;
    s->own_cut |= at < s->own;
    return false;
}
