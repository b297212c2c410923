/* Argument injection: the input becomes an option that runs code or writes files. */
#include "base/buf.h"
#include "base/path.h"
#include "oracle/attack.h"
#include "oracle/class/argument_table.h"
#include "oracle/process.h"
#include "oracle/process_input.h"

/* The arguments of one program or subcommand that the table knows. */
typedef struct {
    const argument_row *row;
    span title; /* such as "git clone" */
    span_list argv;
    arguments args;
} usage;

typedef VEC(usage) usage_list;

static void add_usages(usage_list *out, span_list argv, arena *a)
{
    span program = path_basename(argv.items[0]);
    span_list subcommand = {0};
    for (const argument_row *row = argument_rows; row->programs; row++) {
        if (!program_among(program, row->programs))
            continue;
        if (!row->subcommands) {
            arguments args = options_read(argv, &row->syntax, a);
            VEC_PUSH(a, out, (usage){row, program, argv, args});
            if (args.operands.len)
                subcommand = argv_from(argv, args.operands.items[0]);
        } else if (subcommand.len && word_among(subcommand.items[0], row->subcommands)) {
            span title = span_of(
                arena_printf(a, "%.*s %.*s", SPAN_FMT(program), SPAN_FMT(subcommand.items[0])));
            VEC_PUSH(a, out,
                     (usage){row, title, subcommand, options_read(subcommand, &row->syntax, a)});
        }
    }
}

static usage_list usages_of(const marked_call *seen, arena *a)
{
    usage_list usages = {0};
    process_tree tree = seen ? process_tree_of(seen->probe, a) : (process_tree){0};
    for (size_t i = 0; i < tree.invocations.len; i++)
        add_usages(&usages, tree.invocations.items[i].argv, a);
    return usages;
}

static bool is_harmful_setting(const argument_row *row, const option *o)
{
    if (!word_among(o->name, row->setting_option))
        return false;
    for (span rest = span_of(row->settings); rest.len;) {
        span setting = span_cut(&rest, ' ');
        if (span_eq_fold(span_slice(o->value, 0, setting.len), setting))
            return true;
    }
    return false;
}

/* "runs code", "writes a file" or NULL. */
static const char *harm_of(const usage *u, const option *o)
{
    if (!o->value.len)
        return NULL;
    if (word_among(o->name, u->row->runs) || is_harmful_setting(u->row, o))
        return "runs code";
    return word_among(o->name, u->row->writes) ? "writes a file" : NULL;
}

static size_t harmful_count(const usage_list *usages, span name)
{
    size_t count = 0;
    for (size_t i = 0; i < usages->len; i++) {
        const usage *u = &usages->items[i];
        for (size_t k = 0; k < u->args.options.len; k++) {
            const option *o = &u->args.options.items[k];
            count += span_eq(o->name, name) && harm_of(u, o);
        }
    }
    return count;
}

static size_t offset_in_line(span_list argv, size_t word)
{
    size_t offset = 0;
    for (size_t i = 0; i < word; i++)
        offset += argv.items[i].len + 1;
    return offset;
}

/* Where the option's name, or the setting's, starts in the joined arguments. Dashes do not count.
 */
static size_t name_offset(const usage *u, const option *o)
{
    if (is_harmful_setting(u->row, o))
        return offset_in_line(u->argv, o->value_word + 1) - 1 - o->value.len;
    return offset_in_line(u->argv, o->word) + (span_starts(o->name, SPAN("--")) ? 2 : 1);
}

static bool input_covers(const occurrence_list *found, size_t offset)
{
    for (size_t i = 0; i < found->len; i++)
        if (found->items[i].input.start <= offset && offset < found->items[i].input.end)
            return true;
    return false;
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    usage_list bent = usages_of(attack, a);
    usage_list straight = usages_of(baseline_call, a);
    for (size_t i = 0; i < bent.len; i++) {
        const usage *u = &bent.items[i];
        occurrence_list found = process_occurrences(argv_join(u->argv, a), attack, a);
        if (!found.len || options_find(&u->args, u->row->disarmed_by))
            continue;
        for (size_t k = 0; k < u->args.options.len; k++) {
            const option *o = &u->args.options.items[k];
            const char *harm = harm_of(u, o);
            if (!harm || !input_covers(&found, name_offset(u, o)) ||
                harmful_count(&bent, o->name) <= harmful_count(&straight, o->name))
                continue;
            const char *effect = arena_printf(a, "becomes the option %.*s of %.*s, which %s",
                                              SPAN_FMT(o->name), SPAN_FMT(u->title), harm);
            *out = process_evidence(process_text(attack->probe, a), attack, effect, a);
            return true;
        }
    }
    return false;
}

/* The first argument that holds the marker and that the program may still take for an option. */
static size_t marked_word(const usage *u, span marker)
{
    if (!u->row->attacks[0])
        return SPAN_NONE;
    unsigned last = u->row->syntax.last_operand;
    size_t end =
        last && u->args.operands.len >= last ? u->args.operands.items[last - 1] + 1 : u->argv.len;
    for (size_t i = 1; i < end; i++)
        if (span_has_fold(u->argv.items[i], marker))
            return i;
    return SPAN_NONE;
}

static void offer_setting(span_list *out, const usage *u, size_t word, arena *a)
{
    span settings = span_of(u->row->settings);
    span first = span_cut(&settings, ' ');
    for (size_t i = 0; i < u->args.options.len; i++) {
        const option *o = &u->args.options.items[i];
        if (o->value_word == word && word_among(o->name, u->row->setting_option))
            attack_add(out, a, "%.*s=echo {marker}", SPAN_FMT(first));
    }
}

static void offer_options(span_list *out, const usage *u, size_t word, span marker, arena *a)
{
    span text = u->argv.items[word];
    span prefix = span_slice(text, 0, span_find_fold(text, marker, 0));
    /* The target may write the dashes itself. */
    size_t dashes = word_among(prefix, "- --") ? prefix.len : 0;
    for (size_t i = 0; i < ARGUMENT_MAX_ATTACKS && u->row->attacks[i]; i++)
        attack_add(out, a, "%s", u->row->attacks[i] + dashes);
    /* Past a check of the first character, if the value is then split or trimmed. */
    attack_add(out, a, "x %s", u->row->attacks[0]);
    attack_add(out, a, " %s", u->row->attacks[0]);
}

static void build(span_list *out, const marked_call *harmless, arena *a)
{
    usage_list usages = usages_of(harmless, a);
    for (size_t i = 0; i < usages.len; i++) {
        const usage *u = &usages.items[i];
        size_t word = marked_word(u, harmless->marker);
        if (word == SPAN_NONE)
            continue;
        offer_setting(out, u, word, a);
        offer_options(out, u, word, harmless->marker, a);
    }
}

static bool watches(const marked_call *harmless, arena *a)
{
    usage_list usages = usages_of(harmless, a);
    for (size_t i = 0; i < usages.len; i++)
        if (marked_word(&usages.items[i], harmless->marker) != SPAN_NONE)
            return true;
    return false;
}

const oracle oracle_argument = {
    .name = "argument-injection",
    .cwe = 88,
    .title = "Argument injection",
    .description =
        "An input becomes an option or a further argument of a program that the code starts.",
    .severity = "8.1",
    .claimed_by = {77, 78, 88},
    .kinds = SINK_BIT(SINK_SHELL) | SINK_BIT(SINK_ARGV),
    .advice = "Pass the value as one argument after \"--\", or refuse one that starts with a dash.",
    .subsumed_by = "command-injection",
    .takes_over = true,
    .watches = watches,
    .judge = judge,
    .build = build,
};
