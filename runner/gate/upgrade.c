/* Lock files come in many formats, but all put a package's name on or just above its version. */
#include "gate/upgrade.h"

#include "base/path.h"
#include "base/set.h"
#include "gate/closure.h"
#include "gate/text.h"
#include "oracle/lex/token.h"

#include <ctype.h>

enum { MAX_LIST_BYTES = 64 << 20, LINES_ABOVE = 2 };

static bool lists_packages(const history *past, const change *c)
{
    const habit_table *table = &past->rules;
    return import_rules_match(&table->settings, c->path) &&
           !import_rules_match(&table->not_packages, c->path);
}

bool upgrade_is_possible(const history *past)
{
    for (size_t i = 0; i < past->changes.len; i++)
        if (lists_packages(past, &past->changes.items[i]))
            return true;
    return false;
}

/* What the changed lists say of the installed packages, at one revision. */
typedef struct {
    struct statement {
        uint64_t package, line;
    } * items;
    size_t len, cap;
    key_set lines; /* of each statement */
    key_set pins;  /* each word of a line, chained to its package's key and to 0 */
} listing;

/* The next name or version. `*before` is the two bytes ahead of it. */
static span next_word(span *rest, span *before)
{
    size_t start = 0;
    while (start < rest->len && !byte_in_word(rest->ptr[start]))
        start++;
    size_t end = start;
    while (end < rest->len && (byte_in_word(rest->ptr[end]) || byte_among(rest->ptr[end], ".-")))
        end++;
    span word = span_slice(*rest, start, end);
    *before = span_slice(*rest, start < 2 ? 0 : start - 2, start);
    *rest = span_from(*rest, end);
    return word;
}

/* A name may have two parts, as in @scope/name. */
static name_list named_in(span line, const key_set *installed, arena *a)
{
    name_list names = {0};
    span before;
    for (span last = {0}, word; (word = next_word(&line, &before)).len; last = word) {
        bool second = last.len && span_is(before, "/");
        uint64_t pair = second ? package_key((span){last.ptr, last.len + 1 + word.len}) : 0;
        if (second && set_has(installed, pair))
            VEC_PUSH(a, &names, pair);
        else if (set_has(installed, package_key(word)))
            VEC_PUSH(a, &names, package_key(word));
    }
    return names;
}

static void add_pins(listing *out, span line, uint64_t owner, arena *a)
{
    span before;
    for (span word; (word = next_word(&line, &before)).len;)
        if (isdigit((unsigned char)word.ptr[0]) && !span_ends(before, SPAN("<")) &&
            !span_is(before, "!="))
            set_add(a, &out->pins, span_hash(owner, word));
}

static void read_list(listing *out, const char *path, const key_set *installed, arena *a)
{
    SCOPED_ARENA own = {0};
    span text;
    if (!text_read(&text, path, MAX_LIST_BYTES, &own))
        return;
    name_list latest = {0};
    for (size_t distance = 0; text.len; distance++) {
        span line = span_trim(span_cut(&text, '\n'));
        if (span_starts(line, SPAN("#")))
            continue;
        name_list names = named_in(line, installed, &own);
        if (names.len) {
            latest = names;
            distance = 0;
        } else if (distance <= LINES_ABOVE && span_has_fold(line, SPAN("version"))) {
            names = latest;
        }
        line.len -= span_ends(line, SPAN(","));
        add_pins(out, line, 0, a);
        for (size_t i = 0; i < names.len; i++) {
            struct statement said = {names.items[i], span_hash(names.items[i], line)};
            VEC_PUSH(a, out, said);
            set_add(a, &out->lines, said.line);
            add_pins(out, line, said.package, a);
        }
    }
}

static void add_differing(key_set *out, const listing *one, const listing *other, arena *a)
{
    for (size_t i = 0; i < one->len; i++)
        if (!set_has(&other->lines, one->items[i].line))
            set_add(a, out, one->items[i].package);
}

/* For each package, the name of the upgraded one that it is or needs, or NULL. */
static const char **upgrades_behind(const package_list *installed, const checkout *base, arena *a)
{
    const history *past = base->past;
    uint64_t *keys = ARENA_NEW(a, uint64_t, installed->len);
    key_set names = {0};
    for (size_t i = 0; i < installed->len; i++)
        if ((keys[i] = package_key(span_of(installed->items[i].name))))
            set_add(a, &names, keys[i]);
    listing then = {0};
    listing now = {0};
    for (const change *c = past->changes.items; c < past->changes.items + past->changes.len; c++) {
        if (!lists_packages(past, c))
            continue;
        read_list(&then, path_join(a, base->root, c->old_path ? c->old_path : c->path), &names, a);
        read_list(&now, path_join(a, past->root, c->path), &names, a);
    }
    key_set differing = {0};
    add_differing(&differing, &then, &now, a);
    add_differing(&differing, &now, &then, a);

    const char **behind = ARENA_NEW(a, const char *, installed->len);
    VEC(size_t) queue = {0};
    for (size_t i = 0; i < installed->len; i++) {
        const package *p = &installed->items[i];
        uint64_t anywhere = span_hash(0, p->version);
        /* Maven and Gradle often keep a version in a variable, away from the name. */
        bool listed_anew =
            set_has(&differing, keys[i]) ||
            (p->always_used && set_has(&now.pins, anywhere) && !set_has(&then.pins, anywhere));
        if (listed_anew && !p->own && !set_has(&then.pins, span_hash(keys[i], p->version))) {
            behind[i] = p->name;
            VEC_PUSH(a, &queue, i);
        }
    }
    for (size_t next = 0; next < queue.len; next++) {
        size_t needed = queue.items[next];
        for (size_t i = 0; i < installed->len; i++) {
            const package *p = &installed->items[i];
            for (size_t j = 0; !behind[i] && !p->own && j < p->needs.len; j++) {
                if (p->needs.items[j] == keys[needed]) {
                    behind[i] = behind[needed];
                    VEC_PUSH(a, &queue, i);
                }
            }
        }
    }
    return behind;
}

static void add_mentions(key_set *out, const reading *read, arena *a)
{
    for (size_t i = 0; i < read->mentions.len; i++)
        set_add(a, out, read->mentions.items[i].name);
}

/* The names in the code that the target may load on the base. */
static key_set mentioned_by(upgrade_search *s, const target *t, arena *a)
{
    const checkout *base = s->base;
    if (!s->map.past) {
        s->unchanged = (history){.root = base->root, .rules = base->past->rules};
        s->map = file_index_build(&s->unchanged, &s->unchanged.rules.languages->names, base->arena);
    }
    const char *project = history_inside(&s->unchanged, t->project);
    const char *own_path = history_inside(&s->unchanged, t->file);
    indexed_file *own = own_path ? file_index_find(&s->map, own_path) : NULL;
    scope everywhere = {0};
    VEC_PUSH(a, &everywhere.folders, "");
    closure loads = closure_of(&s->map, t, own, &everywhere, NULL, ++s->visits);

    scope its_project = {0};
    VEC_PUSH(a, &its_project.folders, project);
    bool blind = loads.computed || !own;
    key_set names = {0};
    for (indexed_file *f = s->map.files.items; f < s->map.files.items + s->map.files.len; f++) {
        bool is_test = import_rules_match(&s->unchanged.rules.tests, f->path);
        if (f->own &&
            (f->visit == s->visits || (blind && !is_test && scope_holds(&its_project, f->path))))
            add_mentions(&names, file_index_read(&s->map, f), a);
    }
    const char *described[] = {t->module, t->call};
    for (size_t i = 0; i < COUNT_OF(described) + t->argv.len; i++) {
        span text = span_of(i < COUNT_OF(described) ? described[i]
                                                    : t->argv.items[i - COUNT_OF(described)]);
        reading read = mention_read(text, NULL, &s->unchanged.rules, a);
        add_mentions(&names, &read, a);
    }
    return names;
}

static bool is_spelled_out(const char *import, const key_set *names)
{
    bool any = false;
    for (size_t start = 0, end = 0; import[start]; start = end + (import[end] != '\0')) {
        for (end = start; byte_in_word(import[end]);)
            end++;
        uint64_t name = mention_name((span){import + start, end - start});
        if (name && !set_has(names, name))
            return false;
        any |= name != 0;
    }
    return any;
}

const char *upgrade_used(upgrade_search *s, const target *moved, const package_list *installed)
{
    SCOPED_ARENA a = {0};
    const char **behind = upgrades_behind(installed, s->base, &a);
    key_set names = {0};
    for (size_t i = 0; i < installed->len; i++) {
        const package *p = &installed->items[i];
        if (!behind[i])
            continue;
        if (names.count == 0)
            names = mentioned_by(s, moved, &a);
        bool used = p->always_used;
        for (size_t j = 0; j < p->provides.len; j++)
            used |= is_spelled_out(p->provides.items[j], &names);
        if (used)
            return behind[i];
    }
    return NULL;
}
