/* The forms of input that are read from a target's source. */
#include "engine/form.h"
#include "tests/fuzz/fuzz.h"

static void parse_forms(span data, arena *a)
{
    form_list forms = {0};
    source_text source = form_text(data, 1 + data.len % 3, a);
    form_add_source(&forms, &source, a);
    probe call = {.stdin_text = span_from(data, data.len / 2)};
    fuzz_touch(form_unescaped(data, SPAN("nyx"), &call, a));
    span filled;
    for (size_t i = 0; i < forms.len; i++)
        if (form_fill(&filled, &forms.items[i], span_slice(data, 0, 110), a))
            fuzz_touch(form_decoded(filled, SPAN("nyx"), a));
}

static void seed_forms(span_list *out, arena *a)
{
    FUZZ_SEED(out, a,
              "nyx = /^(?<a>[^b-d\\d]{2,5}|\\w+?)(?!e)(.+)\\.git$/ or '~f(?:g.*){3}~i' %r{^h.i}");
    FUZZ_SEED(out, a, "nyx JSON.parse(a).b['c'][:d].dig('e', :f) $g->h xml configparser b64 jwt");
    FUZZ_SEED(out, a, "nyx '\0a' urlparse toml ['b'] %27\\u0027&#39;nyx");
    FUZZ_SEED(out, a, "nyx csv fromhex zlib gzip zipfile tarfile base64 'Basic ' split('|')");
}

FUZZ_ENTRY(forms)
