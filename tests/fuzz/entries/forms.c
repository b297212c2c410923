/* The templates that are cut from an input, in each encoding. */
#include "search/template.h"
#include "tests/fuzz/fuzz.h"

static void parse_forms(span data, arena *a)
{
    template_list templates = {0};
    template_add_seed(&templates, span_slice(data, 0, 200), a);
    for (packing pack = PACK_NONE; pack < PACK_COUNT; pack++)
        template_add(&templates, (input_template){.before = span_slice(data, 0, 20), .pack = pack},
                     a);
    probe call = {.stdin_text = span_from(data, data.len / 2)};
    fuzz_touch(template_unescaped(data, SPAN("nyx"), &call, a));
    span filled;
    for (size_t i = 0; i < templates.len; i++)
        if (template_fill(&filled, &templates.items[i], span_slice(data, 0, 110), a))
            fuzz_touch(template_decoded(filled, SPAN("nyx"), a));
}

static void seed_forms(span_list *out, arena *a)
{
    FUZZ_SEED(out, a, "{\"a\": [\"nyx\\\"\", -1.5e3], \"b\": {}}");
    FUZZ_SEED(out, a, "<a b=\"nyx\">c</a>");
    FUZZ_SEED(out, a, "a=nyx&b=\"c\\\" %27\\u0027&#39;nyx");
}

FUZZ_ENTRY(forms)
