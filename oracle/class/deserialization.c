/* Deserialization: the input picks a class or callable that the decoder resolves. */
#include "base/buf.h"
#include "oracle/attack.h"
#include "oracle/extent.h"
#include "oracle/lex/token.h"

#define BYTES(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

/*
 * Each input names a class or callable that does not exist, so nothing of the target's is built.
 * The lengths in binary formats count on a marker of nine letters.
 */
static const struct {
    const char *decoders;
    span input;
} INPUTS[] = {
    {"pickle", BYTES("c{marker}\n{marker}\n.")},
    /* For a decoder that allows whole modules, and for code that checks the protocol's byte. */
    {"pickle", BYTES("cbuiltins\n{marker}\n.")},
    {"pickle", BYTES("\x80\x04"
                     "c{marker}\n{marker}\n.")},
    {"pyyaml", BYTES("!!python/object/apply:{marker}.{marker} []")},
    {"pyyaml", BYTES("!!python/object/new:builtins.{marker} []")},
    {"jsonpickle", BYTES("{\"py/object\":\"{marker}.{marker}\"}")},
    {"jsonpickle",
     BYTES("{\"py/reduce\":[{\"py/function\":\"{marker}.{marker}\"},{\"py/tuple\":[]}]}")},
    {"marshal", BYTES("\x04\x08o:\x0fX{marker}\x00")},
    {"psych", BYTES("!ruby/object:X{marker} {}")},
    {"oj", BYTES("{\"^o\":\"X{marker}\"}")},
    {"json_class", BYTES("{\"json_class\":\"X{marker}\"}")},
    {"php", BYTES("O:9:\"{marker}\":0:{}")},
    /* For code that wants an array, or refuses "O:". */
    {"php", BYTES("a:1:{i:0;O:9:\"{marker}\":0:{}}")},
    {"php", BYTES("C:9:\"{marker}\":0:{}")},
    /* The stream's header, then an object of a serializable class with version 1 and no fields. */
    {"java", BYTES("\xac\xed\x00\x05sr\x00\x09{marker}\0\0\0\0\0\0\0\x01\x02\0\0xp")},
    {"snakeyaml", BYTES("!!{marker}.{marker} []")},
    {"snakeyaml", BYTES("a: !!{marker}.{marker} []")},
    {"xmldecoder", BYTES("<java><object class=\"{marker}.{marker}\"/></java>")},
    {"xstream", BYTES("<{marker}.{marker}/>")},
    {"jackson", BYTES("[\"{marker}.{marker}\",{}]")},
    {"jackson", BYTES("{\"@class\":\"{marker}.{marker}\"}")},
    {"jackson fastjson", BYTES("{\"@type\":\"{marker}.{marker}\"}")},
    {"node-serialize", BYTES("{\"a\":\"_$$ND_FUNC$$_{marker}()\"}")},
    {"js-yaml", BYTES("!!js/function 'function(){{marker}()}'")},
};

static size_t marker_at(const marked_call *seen, sink_kind kind)
{
    return seen->probe->kind == kind ? span_find_fold(probe_text(seen->probe, 0), seen->marker, 0)
                                     : SPAN_NONE;
}

static bool watches(const marked_call *harmless, arena *a)
{
    (void)a;
    return marker_at(harmless, SINK_DECODE) != SPAN_NONE ||
           marker_at(harmless, SINK_RESOLVE) != SPAN_NONE;
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    (void)baseline_call;
    (void)a;
    size_t at = marker_at(attack, SINK_RESOLVE);
    if (at == SPAN_NONE)
        return false;
    span name = probe_text(attack->probe, 0);
    extent input = extent_of_input(name, at, attack);
    *out = (evidence){name, input.start, input.end,
                      "picks a class or callable that the decoder resolves"};
    return true;
}

/* Where the input is a quoted value in a YAML document, the tag goes in an entry of its own. */
static void add(span_list *out, span input, const marked_call *harmless, arena *a)
{
    size_t at = marker_at(harmless, SINK_DECODE);
    span before = span_slice(probe_text(harmless->probe, 0), at ? at - 1 : 0, at);
    if (span_starts(input, SPAN("!")) && (span_is(before, "'") || span_is(before, "\"")))
        attack_add(out, a, "x%.*s\nx: %.*s #", SPAN_FMT(before), SPAN_FMT(input));
    else
        VEC_PUSH(a, out, input);
    /* The code may cut its input at a space, or at any blank, and a tag needs no value. */
    if (span_starts(input, SPAN("!"))) {
        VEC_PUSH(a, out, span_replace(a, input, SPAN(" "), SPAN("\n")));
        VEC_PUSH(a, out, span_cut(&input, ' '));
    }
}

static void build(span_list *out, const marked_call *harmless, arena *a)
{
    for (size_t i = 0; i < COUNT_OF(INPUTS); i++)
        if (word_among(harmless->probe->grammar, INPUTS[i].decoders))
            add(out, INPUTS[i].input, harmless, a);
}

const oracle oracle_deserialization = {
    .name = "deserialization",
    .cwe = 502,
    .title = "Unsafe deserialization",
    .description = "An input picks a class or a callable that a decoder resolves.",
    .severity = "9.8",
    .claimed_by = {94, 502},
    .kinds = SINK_BIT(SINK_DECODE) | SINK_BIT(SINK_RESOLVE),
    .advice =
        "Use a format that holds only data, such as JSON, or give the decoder a fixed list of "
        "classes.",
    .takes_over = true,
    .watches = watches,
    .judge = judge,
    .build = build,
};
