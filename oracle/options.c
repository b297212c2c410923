/* Reads arguments by the conventions of getopt_long and its relatives. */
#include "oracle/options.h"

#include "base/buf.h"

#include <ctype.h>
#include <string.h>

bool program_among(span path, const char *names)
{
    const char *slash = path.len ? memrchr(path.ptr, '/', path.len) : NULL;
    span name = slash ? span_from(path, (size_t)(slash - path.ptr) + 1) : path;
    if (word_among(name, names))
        return true;
    while (name.len &&
           (isdigit((unsigned char)name.ptr[name.len - 1]) || name.ptr[name.len - 1] == '.'))
        name.len--;
    return word_among(name, names);
}

span_list argv_from(span_list argv, size_t start)
{
    if (start >= argv.len)
        return (span_list){0};
    return (span_list){argv.items + start, argv.len - start, argv.len - start};
}

span argv_join(span_list argv, arena *a)
{
    buf line = buf_new(a);
    for (size_t i = 0; i < argv.len; i++) {
        if (i)
            buf_char(&line, ' ');
        buf_add(&line, argv.items[i]);
    }
    return buf_span(&line);
}

typedef struct {
    arena *arena;
    const option_syntax *syntax;
    span_list argv;
    size_t next;
    arguments found;
} option_reader;

static bool letter_takes_value(const option_syntax *syntax, char letter)
{
    for (span rest = span_of(syntax->valued); rest.len;) {
        span group = span_cut(&rest, ' ');
        if (!span_starts(group, SPAN("--")) && span_has(span_from(group, 1), (span){&letter, 1}))
            return true;
    }
    return false;
}

static void take_next_word(option_reader *s, option *o)
{
    if (s->next < s->argv.len) {
        o->value_word = s->next++;
        o->value = s->argv.items[o->value_word];
    }
}

static void read_whole(option_reader *s, size_t index)
{
    span word = s->argv.items[index];
    option o = {.value = word, .word = index, .value_word = index};
    o.name = span_cut(&o.value, '=');
    if (o.name.len == word.len && word_among(o.name, s->syntax->valued))
        take_next_word(s, &o);
    VEC_PUSH(s->arena, &s->found.options, o);
}

/* In a bundle each value is a word of its own; after a dash it may be the rest of this word. */
static void read_letters(option_reader *s, size_t index, bool bundle)
{
    span word = s->argv.items[index];
    for (size_t i = bundle ? 0 : 1; i < word.len && word.ptr[i] != ' '; i++) {
        option o = {.word = index, .value_word = index};
        o.name = arena_copy(s->arena, (span){(char[]){'-', word.ptr[i]}, 2});
        bool valued = letter_takes_value(s->syntax, word.ptr[i]);
        bool attached = span_has(span_of(s->syntax->attached), span_from(o.name, 1));
        if (valued && (bundle || i + 1 == word.len))
            take_next_word(s, &o);
        else if (valued || attached)
            o.value = span_from(word, i + 1);
        VEC_PUSH(s->arena, &s->found.options, o);
        if (attached || (valued && !bundle))
            return;
    }
}

arguments options_read(span_list argv, const option_syntax *syntax, arena *a)
{
    option_reader s = {.arena = a, .syntax = syntax, .argv = argv, .next = 1};
    bool ended = false;
    while (s.next < argv.len) {
        size_t index = s.next++;
        span word = argv.items[index];
        bool dashed = word.len > 1 && word.ptr[0] == '-';
        if (index == 1 && syntax->bundled && !dashed) {
            read_letters(&s, index, true);
        } else if (ended || !dashed) {
            VEC_PUSH(a, &s.found.operands, index);
            ended = ended || s.found.operands.len == syntax->last_operand;
        } else if (word_among(word, "-- --end-of-options")) {
            ended = true;
        } else if (syntax->whole_words || word.ptr[1] == '-') {
            read_whole(&s, index);
        } else {
            read_letters(&s, index, false);
        }
        size_t count = s.found.options.len;
        ended =
            ended || (count && word_among(s.found.options.items[count - 1].name, syntax->final));
    }
    return s.found;
}

const option *options_find(const arguments *args, const char *names)
{
    for (size_t i = 0; i < args->options.len; i++)
        if (word_among(args->options.items[i].name, names))
            return &args->options.items[i];
    return NULL;
}
