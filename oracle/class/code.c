/* Code injection: the input adds a call or other syntax to source that is compiled and run. */
#include "oracle/lex/code.h"
#include "oracle/extent.h"
#include "oracle/source.h"

typedef struct {
    span text;
    const code_grammar *known[2]; /* its grammar, if the language is known, and NULL */
} program;

/* Empty if the call runs no source that holds the marker. */
static program program_of(const marked_call *seen, arena *a)
{
    inline_program source = source_with_marker(seen, SINK_CODE, a);
    return (program){source.text, {code_grammar_named(source.grammar)}};
}

/* Those that it may be in. Ends with NULL. */
static const code_grammar *const *grammars_of(const program *source)
{
    return source->known[0] ? source->known : code_grammars;
}

static bool watches(const marked_call *harmless, arena *a)
{
    return program_of(harmless, a).text.len > 0;
}

/* The most that some tokens do, least first. */
typedef enum {
    ADDS_DATA,     /* names, literals, and the punctuation of lists, maps and dotted names */
    ADDS_OPERATOR, /* or a comment */
    ADDS_CODE,     /* a call or a keyword */
} addition;

static addition addition_of(span text, const token_list *tokens, extent added)
{
    addition most = ADDS_DATA;
    for (size_t i = token_index(tokens, added.start);
         i < tokens->len && tokens->items[i].start < added.end; i++) {
        const token *t = &tokens->items[i];
        if (t->start < added.start)
            continue;
        if (t->calls || (t->kind == TOKEN_KEYWORD && t->end <= added.end))
            return ADDS_CODE;
        if (t->kind == TOKEN_COMMENT ||
            (t->kind == TOKEN_PUNCT && !token_is_punct(text, t, "()[]{},:.-")))
            most = ADDS_OPERATOR;
    }
    return most;
}

/* What the bytes around the marker at `at` do to the source, or NULL if they are only data. */
static const char *effect_of(span text, const token_list *tokens, size_t at, extent added,
                             const marked_call *attack)
{
    size_t holder = token_index(tokens, at);
    if (holder == tokens->len)
        return NULL;
    addition adds = addition_of(text, tokens, added);
    extent input = extent_of_input(text, at, attack);
    /* Only the target's own literal counts: a seed's is part of an expression that it accepts. */
    if (tokens_left_enclosure(tokens, input.start, at) &&
        tokens_left_enclosure(tokens, added.start, at) &&
        (adds != ADDS_DATA || !token_encloses(&tokens->items[holder])))
        return tokens->items[token_index(tokens, added.start)].kind == TOKEN_COMMENT
                   ? "leaves its comment and is run as code"
                   : "leaves its literal and is run as code";
    /* Arithmetic on names that is all a filter left of an attack is what that filter allows. */
    bool unfiltered = input.end - input.start >= span_trim(attack->input).len;
    if (adds == ADDS_CODE || (adds == ADDS_OPERATOR && unfiltered))
        return "is run as code";
    return NULL;
}

static bool judge_as(evidence *out, const code_grammar *grammar, span text,
                     const marked_call *attack, const marked_call *baseline_call, arena *a)
{
    span baseline_text = program_of(baseline_call, a).text;
    token_list tokens = grammar->lex(text, a);
    if (!tokens_balanced(text, &tokens, a)) {
        /* Of a program in another process, nothing says that it compiled. */
        if (attack->probe->kind != SINK_CODE)
            return false;
        /* Unless the lexer misreads the target's own text too, this did not compile. */
        token_list baseline_tokens = grammar->lex(baseline_text, a);
        if (!baseline_call || baseline_call->probe->failed ||
            tokens_balanced(baseline_text, &baseline_tokens, a))
            return false;
    }
    offset_list markers = extent_markers(text, attack->marker, a);
    for (size_t i = 0; i < markers.len; i++) {
        extent added = extent_added(text, markers.items[i], attack, baseline_text, baseline_call);
        const char *effect = effect_of(text, &tokens, markers.items[i], added, attack);
        if (effect) {
            *out = (evidence){text, added.start, added.end, effect};
            return true;
        }
    }
    return false;
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    program source = program_of(attack, a);
    if (attack->probe->failed)
        return false;
    for (const code_grammar *const *each = grammars_of(&source); *each; each++)
        if (!judge_as(out, *each, source.text, attack, baseline_call, a))
            return false;
    return true;
}

static void build(span_list *out, const marked_call *harmless, arena *a)
{
    program source = program_of(harmless, a);
    offset_list markers = extent_markers(source.text, harmless->marker, a);
    for (const code_grammar *const *each = grammars_of(&source); *each; each++) {
        token_list tokens = (*each)->lex(source.text, a);
        for (size_t i = 0; i < markers.len; i++) {
            size_t at = markers.items[i];
            code_place place = {source.text, &tokens, token_index(&tokens, at), at};
            if (place.index < tokens.len)
                (*each)->escapes(out, &place, a);
        }
    }
}

const oracle oracle_code = {
    .name = "code-injection",
    .cwe = 94,
    .title = "Code injection",
    .description = "An input becomes part of source code that the program evaluates.",
    .severity = "9.8",
    .claimed_by = {77, 78, 94, 95, 96, 98, 470, 706, 917, 1336},
    .kinds = SINK_BIT(SINK_CODE) | SINK_BIT(SINK_MODULE),
    .advice = "Parse the input as data, or pass it to fixed code as a value; never put it in "
              "source.",
    .takes_over = true,
    .watches = watches,
    .judge = judge,
    .build = build,
};
