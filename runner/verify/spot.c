#include "verify/spot.h"

enum { SHORTEST_PIECE = 3, SHORTEST_ANCHOR = 6, MAX_PIECES = 64, MAX_CALL_LINES = 32 };
enum { LONGEST_HEADING = 200, LONGEST_CODE = 4000 };

static const char ANSWERS[] = "return send end write echo print println";
/* What may lie between a piece and the value that follows it. */
static const char FILLER[] = "'\"` \t\r\n\\";

static void add_call_lines(spot *out, const source_file *s, size_t bracket, arena *a)
{
    const token *opener = &s->tokens.items[bracket];
    const token *closer = &s->tokens.items[s->mates[bracket]];
    if (!opener->calls || out->call_lines.len >= MAX_CALL_LINES)
        return;
    /* Runtimes differ in which line of a long call they report. */
    VEC_PUSH(a, &out->call_lines, source_line_at(s, opener->start));
    VEC_PUSH(a, &out->call_lines, source_line_at(s, closer->start));
}

/* A chain of methods, such as a builder's, may run what the region began on a later line. */
static void add_chain(spot *out, const source_file *s, arena *a)
{
    for (unsigned line = out->region.last + 1; out->call_lines.len < MAX_CALL_LINES; line++) {
        size_t index = source_token_at(s, line);
        if (line == 0 || index == s->tokens.len ||
            !token_is_punct(s->text, &s->tokens.items[index], "."))
            return;
        VEC_PUSH(a, &out->call_lines, line);
    }
}

static bool opens_block(const source_file *s, size_t bracket)
{
    return token_is_punct(s->text, &s->tokens.items[bracket], "{") &&
           !token_is_punct(s->text, token_before(&s->tokens, bracket), "([,:=");
}

/* The length of the field, escape or delimiter that starts `rest`; 0 for plain text. */
static size_t break_length(span rest, span closer)
{
    char c = rest.ptr[0];
    size_t length = 1;
    if (c == '{' || span_starts(rest, SPAN("%("))) {
        size_t close = span_find(rest, c == '{' ? SPAN("}") : SPAN(")"), 0);
        return close == SPAN_NONE ? 1 : close + (c == '{' ? 1 : 2);
    }
    while (c == '$' && length < rest.len && byte_in_word(rest.ptr[length]))
        length++;
    if (byte_among(c, "\\%") && rest.len > 1 && byte_in_word(rest.ptr[1]))
        return 2;
    bool delimits = byte_among(c, "'\"`") && span_has(closer, span_slice(rest, 0, 1));
    return delimits || byte_among(c, "\r\n\\%$#}") ? length : 0;
}

static span past_filler(span text, const char *also)
{
    while (text.len && (byte_among(text.ptr[0], FILLER) || byte_among(text.ptr[0], also)))
        text = span_from(text, 1);
    return text;
}

/* Whether a value follows the string token `index`, of which `rest` is left. */
static bool value_follows(const source_file *s, size_t index, span rest)
{
    const token *t = &s->tokens.items[index];
    rest = past_filler(rest, "");
    if (rest.len)
        return byte_among(rest.ptr[0], "{%$#");
    if (index + 2 >= s->tokens.len)
        return false;
    bool joins = token_is_punct(s->text, t + 1, "+<") ||
                 (token_is_punct(s->text, t + 1, ".") &&
                  !word_among(token_text(s->text, t + 2), "format formatted strip"));
    return (joins && t[2].kind != TOKEN_QUOTED) || !span_ends(token_text(s->text, t), t->closer);
}

static void add_pieces(spot *out, const source_file *s, size_t index, arena *a)
{
    span rest = token_text(s->text, &s->tokens.items[index]);
    span closer = s->tokens.items[index].closer;
    while (rest.len && out->pieces.len < MAX_PIECES) {
        size_t plain = 0;
        while (plain < rest.len && !break_length(span_from(rest, plain), closer))
            plain++;
        span text = past_filler(span_slice(rest, 0, plain), "");
        while (text.len && byte_among(text.ptr[text.len - 1], FILLER))
            text.len--;
        rest = span_from(rest, plain);
        if (text.len >= SHORTEST_PIECE)
            VEC_PUSH(a, &out->pieces, (piece){arena_copy(a, text), value_follows(s, index, rest)});
        rest = span_from(rest, rest.len ? break_length(rest, closer) : 0);
    }
}

static bool only_in(span whole, span part, span text)
{
    size_t start = (size_t)(part.ptr - whole.ptr);
    return !span_has(span_slice(whole, 0, start), text) &&
           !span_has(span_from(whole, start + part.len), text);
}

static void choose_anchor(spot *out, span scope, span own)
{
    for (size_t i = 0; i < out->pieces.len; i++) {
        span text = out->pieces.items[i].text;
        if (text.len >= SHORTEST_ANCHOR && text.len > out->anchor.len && only_in(scope, own, text))
            out->anchor = text;
    }
}

static void find_answers(spot *out, const source_file *s)
{
    bool answers[2] = {false, false}; /* outside the region, and in it */
    bool redirects[2] = {false, false};
    for (size_t i = source_token_at(s, out->function.first); i < s->tokens.len; i++) {
        const token *t = &s->tokens.items[i];
        unsigned line = source_line_at(s, t->start);
        span word = token_text(s->text, t);
        if (line > out->function.last)
            break;
        if (t->kind != TOKEN_WORD && t->kind != TOKEN_KEYWORD)
            continue;
        bool called = i + 1 < s->tokens.len && t[1].calls;
        bool inside = range_has(out->region, line);
        answers[inside] |= word_among(word, ANSWERS) && (called || !span_is(word, "end"));
        redirects[inside] |= span_find_fold(word, SPAN("redirect"), 0) != SPAN_NONE &&
                             (inside || (called && !word_among(token_text(s->text, t - (i > 0)),
                                                               "def function void")));
    }
    out->sole_answer = answers[1] && !answers[0];
    out->sole_redirect = redirects[1] && !redirects[0];
}

/* Whether token `index` goes on with a string from the line before. Bandit cuts regions short. */
static bool continues_text(const source_file *s, size_t index)
{
    const token *t = &s->tokens.items[index];
    const token *before = token_before(&s->tokens, index);
    size_t parent = s->parents[index];
    bool in_brackets =
        parent != SPAN_NONE && token_is_punct(s->text, &s->tokens.items[parent], "(");
    return token_is_punct(s->text, t, "+") || token_is_punct(s->text, before, "+") ||
           (in_brackets && before->kind == TOKEN_QUOTED && t->kind == TOKEN_QUOTED);
}

spot spot_read(const source_file *s, span file, line_range region, arena *a)
{
    spot out = {.file = file, .region = region};
    out.function = source_function(&out.heading, s, region.first);
    out.heading = arena_copy(a, span_slice(out.heading, 0, LONGEST_HEADING));
    line_range covered = region; /* with the whole of each text that the region starts */
    size_t first = source_token_at(s, region.first);
    for (size_t i = first; i < s->tokens.len; i++) {
        const token *t = &s->tokens.items[i];
        unsigned line = source_line_at(s, t->start);
        if (line > covered.last && (i == first || !continues_text(s, i)))
            break;
        covered.last = line > covered.last ? line : covered.last;
        if (t->kind == TOKEN_QUOTED) {
            unsigned last = source_line_at(s, t->end - 1);
            covered.first = line < covered.first ? line : covered.first;
            covered.last = last > covered.last ? last : covered.last;
            add_pieces(&out, s, i, a);
        }
        if (line <= region.last &&
            source_line_at(s, s->tokens.items[s->mates[i]].start) > region.last)
            add_call_lines(&out, s, i, a);
    }
    bool has_code = first < s->tokens.len && s->tokens.items[first].kind != TOKEN_COMMENT &&
                    source_line_at(s, s->tokens.items[first].start) <= region.last;
    for (size_t at = has_code ? s->parents[first] : SPAN_NONE;
         at != SPAN_NONE && !opens_block(s, at); at = s->parents[at])
        add_call_lines(&out, s, at, a);
    if (has_code)
        add_chain(&out, s, a);

    out.code = arena_copy(a, span_slice(source_lines(s, covered), 0, LONGEST_CODE));
    out.function.first = covered.first < out.function.first ? covered.first : out.function.first;
    choose_anchor(&out, s->text, source_lines(s, covered));
    out.anchor_is_local = out.anchor.len == 0;
    if (out.anchor_is_local)
        choose_anchor(&out, source_lines(s, out.function), source_lines(s, covered));
    find_answers(&out, s);
    return out;
}

static link_kind link_of_frame(const spot *s, const frame *place)
{
    if (!span_eq(place->file, s->file))
        return LINK_NONE;
    if (range_has(s->region, place->line))
        return place->line == s->region.first ? LINK_START : LINK_REGION;
    for (size_t i = 0; i < s->call_lines.len; i++)
        if (s->call_lines.items[i] == place->line)
            return LINK_AROUND;
    return LINK_NONE;
}

/* A line that builds one statement may call a helper that runs another. */
static bool is_other_statement(const spot *s, const sink_call *call)
{
    bool has_own = false;
    for (size_t i = 0; call->is_sql && i < s->pieces.len; i++) {
        span text = s->pieces.items[i].text;
        if (text.len >= SHORTEST_ANCHOR && span_has(call->text, text))
            return false;
        has_own |= text.len >= SHORTEST_ANCHOR;
    }
    return has_own;
}

static bool is_builder(const spot *s, const built_text *part)
{
    return part->line == s->region.first && span_eq(part->file, s->file) && part->text.len;
}

link_kind spot_link(const spot *s, const sink_call *call)
{
    bool is_response = call->is_page || call->is_redirect;
    bool in_file = false;
    bool in_function = false;
    for (size_t i = 0; i < call->frames.len; i++) {
        const frame *place = &call->frames.items[i];
        link_kind link = link_of_frame(s, place);
        if (link != LINK_NONE && (i == 0 || !is_other_statement(s, call)))
            return i == 0 ? link : LINK_CALL;
        bool here = span_eq(place->file, s->file);
        in_file |= here;
        in_function |= here && range_has(s->function, place->line) &&
                       (is_response || place->line > s->region.last);
    }
    for (size_t i = 0; i < call->built.len; i++)
        if (is_builder(s, &call->built.items[i]))
            return LINK_TEXT;
    if (s->anchor.len && (s->anchor_is_local ? in_function : in_file) &&
        span_has(call->text, s->anchor))
        return LINK_TEXT;
    bool answers = call->is_redirect ? s->sole_redirect : call->is_page && s->sole_answer;
    return answers && in_function ? LINK_HANDLER : LINK_NONE;
}

bool spot_admitted(const spot *s, span text, size_t start, span input)
{
    span bare = past_filler(input, "%");
    for (size_t i = 0; i < s->pieces.len; i++) {
        const piece *p = &s->pieces.items[i];
        for (size_t at = 0; p->open_ended && (at = span_find(text, p->text, at)) != SPAN_NONE;) {
            at += p->text.len;
            /* The input follows whole, or all up to the injected part is the input's. */
            if ((bare.len && span_starts(past_filler(span_from(text, at), "%"), bare)) ||
                (at <= start && span_has(input, past_filler(span_slice(text, at, start), "%"))))
                return true;
        }
    }
    return false;
}

bool spot_built(const spot *s, const built_list *built, span text, size_t start)
{
    for (size_t i = 0; i < built->len; i++) {
        span part = built->items[i].text;
        size_t earliest = start < part.len ? 0 : start - part.len + 1;
        if (is_builder(s, &built->items[i]) && span_find(text, part, earliest) <= start)
            return true;
    }
    return false;
}

bool spot_mentions(const spot *s, span name)
{
    for (size_t at = 0; name.len && (at = span_find(s->code, name, at)) != SPAN_NONE; at++) {
        size_t end = at + name.len;
        if ((at == 0 || !byte_in_word(s->code.ptr[at - 1])) &&
            (end == s->code.len || !byte_in_word(s->code.ptr[end])))
            return true;
    }
    return false;
}
