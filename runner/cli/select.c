#include "cli/select.h"

#include "base/set.h"
#include "base/suggest.h"
#include "model/manifest.h"

#include <string.h>
#include <unistd.h>

static const char DEFAULT_MANIFEST[] = "nyx-dyn.json";

static bool names_a_file(arena *a, const char *word)
{
    span rest = span_of(word);
    return target_is_entry(word) && access(arena_string(a, span_cut(&rest, ':')), F_OK) == 0;
}

static bool select_one(target_list *out, cli *c, const target_list *known, const char *word,
                       error *err)
{
    arena *a = &c->arena;
    string_list names = {0};
    for (size_t i = 0; i < known->len; i++) {
        if (strcmp(known->items[i].name, word) == 0) {
            VEC_PUSH(a, out, known->items[i]);
            return true;
        }
        VEC_PUSH(a, &names, known->items[i].name);
    }
    if (target_is_entry(word)) {
        target made;
        if (!target_from_spec(&made, word, &c->languages, a, err))
            return false;
        VEC_PUSH(a, out, made);
        return true;
    }
    if (language_of_file(&c->languages, word))
        return error_set(err, "name a function too, as in %s:FUNCTION", word);
    if (names.len)
        return error_set(err, "%s", suggest_unknown(a, "target", word, &names));
    return error_set(err, "\"%s\" is not FILE:FUNCTION, and there is no %s here to name it", word,
                     DEFAULT_MANIFEST);
}

bool select_targets(target_list *out, cli *c, const char **manifest, const string_list *words,
                    error *err)
{
    /* FILE:FUNCTION stands by itself, whatever state a manifest nearby is in. */
    const char *config = *manifest;
    bool by_name = words->len == 0;
    for (size_t i = 0; i < words->len; i++)
        by_name = by_name || !names_a_file(&c->arena, words->items[i]);
    if (!config && by_name && access(DEFAULT_MANIFEST, F_OK) == 0)
        config = *manifest = DEFAULT_MANIFEST;
    if (!config && words->len == 0)
        return error_set(err, "there is no %s here; name a target, as in: nyx-dyn run app.py:ping",
                         DEFAULT_MANIFEST);

    target_list known = {0};
    if (config && !manifest_load(&known, config, &c->languages, &c->classes, &c->arena, err))
        return false;
    if (words->len == 0)
        *out = known;
    key_set taken = {0};
    for (size_t i = 0; i < words->len; i++)
        if (set_add(&c->arena, &taken, span_hash(0, span_of(words->items[i]))) &&
            !select_one(out, c, &known, words->items[i], err))
            return false;
    return true;
}

bool select_command(target_list *out, cli *c, const string_list *argv, error *err)
{
    target made;
    if (!target_from_command(&made, argv, &c->languages, &c->arena, err))
        return false;
    VEC_PUSH(&c->arena, out, made);
    return true;
}
