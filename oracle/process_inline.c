/* The source that an interpreter or a database client is given in its arguments or its input. */
#include "base/buf.h"
#include "oracle/options.h"
#include "oracle/process.h"

typedef struct {
    const char *names;
    const char *grammar;
    option_syntax syntax;
    const char *source_options; /* each value is source */
    const char *other_source;   /* with one of these, standard input is only data */
    bool operands_are_source;   /* those after the first */
    bool first_is_source;       /* the first operand, unless an option gives the source */
    bool joins;                 /* the values of several options are the lines of one program */
} interpreter;

static sink_kind kind_of(const interpreter *row)
{
    return word_among(span_of(row->grammar), "sqlite postgres mysql") ? SINK_SQL : SINK_CODE;
}

static const interpreter interpreters[] = {
    {"python pypy", "python", {"-cmWX", 1, .final = "-c -m"}, "-c", .other_source = "-m"},
    {"node nodejs",
     "node",
     {"-e -p -pe -r --eval --print --require --import --input-type", 1, .whole_words = true},
     "-e -p -pe --eval --print",
     .other_source = "-c --check"},
    {"php", "php", {"-cdfrBRE", .last_operand = 1}, "-r -B -R -E", .other_source = "-f -l"},
    {"ruby", "ruby", {"-eCEIr", .last_operand = 1}, "-e", .other_source = "-c", .joins = true},
    {"perl",
     "perl",
     {"-eE", 1, .attached = "0CdDFiImMx"},
     "-e -E",
     .other_source = "-c",
     .joins = true},
    {"awk gawk mawk nawk",
     "awk",
     {"-eEfFilvW --assign --field-separator --file --source", .last_operand = 1},
     "-e --source",
     "-f -E --file",
     .first_is_source = true,
     .joins = true},
    {"sed gsed",
     "sed",
     {.valued = "-efl --expression --file --line-length", .attached = "i"},
     "-e --expression",
     "-f --file",
     .first_is_source = true,
     .joins = true},
    {"sqlite",
     "sqlite",
     {"-cmd -init -separator -newline -nullvalue -vfs", .whole_words = true},
     "-cmd",
     .operands_are_source = true},
    {"psql",
     "postgres",
     {.valued = "-cdfFhLoPpRTUv --command --dbname --file --host --port --username --set"},
     "-c --command",
     .other_source = "-f --file"},
    {"mysql mariadb",
     "mysql",
     {.valued = "-eDhPSu --execute --database --host --port --socket --user", .attached = "p"},
     .source_options = "-e --execute"},
};

/* Every command of a script inherits the same standard input, which is then read only once. */
static bool is_listed(const inline_program_list *list, const interpreter *row, span text)
{
    for (size_t back = 1; back <= list->len && back <= COUNT_OF(interpreters); back++) {
        const inline_program *known = &list->items[list->len - back];
        if (known->text.ptr == text.ptr && known->text.len == text.len &&
            span_is(known->grammar, row->grammar))
            return true;
    }
    return false;
}

static void join_lines(span_list *sources, arena *a)
{
    buf lines = buf_new(a);
    for (size_t i = 0; i < sources->len; i++) {
        buf_text(&lines, i ? "\n" : "");
        buf_add(&lines, sources->items[i]);
    }
    sources->items[0] = buf_span(&lines);
    sources->len = 1;
}

static void add_programs(inline_program_list *out, const interpreter *row, invocation call,
                         arena *a)
{
    span_list argv = call.argv;
    arguments args = options_read(argv, &row->syntax, a);
    span_list sources = {0};
    for (size_t i = 0; i < args.options.len; i++)
        if (word_among(args.options.items[i].name, row->source_options))
            VEC_PUSH(a, &sources, args.options.items[i].value);
    if (row->joins && sources.len > 1)
        join_lines(&sources, a);
    for (size_t i = 1; row->operands_are_source && i < args.operands.len; i++)
        VEC_PUSH(a, &sources, argv.items[args.operands.items[i]]);

    /* sed and gawk then refuse to run a program or to open a file that the source names. */
    if (row->first_is_source && options_find(&args, "--sandbox"))
        return;
    if (row->first_is_source && !sources.len && args.operands.len &&
        !options_find(&args, row->other_source))
        VEC_PUSH(a, &sources, argv.items[args.operands.items[0]]);

    bool has_script = kind_of(row) == SINK_CODE && args.operands.len &&
                      !span_is(argv.items[args.operands.items[0]], "-");
    if (!sources.len && !has_script && !row->first_is_source &&
        !options_find(&args, row->other_source))
        VEC_PUSH(a, &sources, call.stdin_text);
    for (size_t i = 0; i < sources.len; i++)
        if (sources.items[i].len && !is_listed(out, row, sources.items[i]))
            VEC_PUSH(a, out,
                     (inline_program){kind_of(row), span_of(row->grammar), sources.items[i]});
}

inline_program_list process_inline_programs(const probe *p, arena *a)
{
    inline_program_list programs = {0};
    process_tree tree = process_tree_of(p, a);
    for (size_t i = 0; i < tree.invocations.len; i++)
        for (size_t k = 0; k < COUNT_OF(interpreters); k++)
            if (program_among(tree.invocations.items[i].argv.items[0], interpreters[k].names))
                add_programs(&programs, &interpreters[k], tree.invocations.items[i], a);
    return programs;
}
