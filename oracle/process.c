/* Follows a process sink through shells and wrappers to every program that it starts. */
#include "oracle/process.h"

#include "base/buf.h"
#include "oracle/options.h"

#include <ctype.h>
#include <string.h>

/* These bound the work that a hostile record can cause. */
enum { MAX_DEPTH = 8, MAX_STRINGS = 64, MAX_VARIABLES = 64, MAX_EXPANDED_BYTES = 1 << 20 };
/* What takes memory is commands and words, so a string of few may be as long as any record. */
enum { MAX_WEIGHT = 8 << 20, BLANK_WEIGHT = 4, OPERATOR_WEIGHT = 32 };

typedef struct {
    span name, value;
} variable;

/* What a shell is known to hold. */
typedef struct {
    sh_dialect dialect;
    span_list positional; /* from $0 on */
    VEC(variable) variables;
} scope;

typedef struct {
    arena *arena;
    process_tree tree;
    unsigned depth;
    size_t expanded_bytes, weight;
} walk;

static void add_invocation(walk *w, invocation call, const scope *caller);

static void leave_out(walk *w, span text, const char *reason)
{
    VEC_PUSH(w->arena, &w->tree.left_out, (process_omission){reason, text});
}

/* The values of a variable: none if unknown, several for "$@". */
static span_list look_up(const scope *s, span name)
{
    if (word_among(name, "@ *"))
        return argv_from(s->positional, 1);
    span_list values = {0};
    if (name.len == 1 && isdigit((unsigned char)name.ptr[0]))
        values = argv_from(s->positional, (size_t)(name.ptr[0] - '0'));
    values.len = values.len ? 1 : 0;
    for (size_t i = 0; i < s->variables.len; i++)
        if (span_eq(s->variables.items[i].name, name))
            values = (span_list){&s->variables.items[i].value, 1, 1};
    return values;
}

static void end_field(walk *w, span_list *fields, buf *field)
{
    VEC_PUSH(w->arena, fields, buf_span(field));
    *field = buf_new(w->arena);
}

static void add_value(walk *w, span_list *fields, buf *field, span value, bool split)
{
    w->expanded_bytes += value.len + 1;
    for (size_t i = 0; i < value.len; i++) {
        if (!split || !span_has(SPAN(" \t\n"), span_slice(value, i, i + 1)))
            buf_char(field, value.ptr[i]);
        else if (field->len)
            end_field(w, fields, field);
    }
}

/* Appends the fields that `word` becomes once the known variables are put in. */
static void expand(walk *w, span_list *fields, const sh_word *word, const scope *s, bool split)
{
    buf field = buf_new(w->arena);
    size_t done = 0;
    for (size_t i = 0; i < word->variables.len && w->expanded_bytes < MAX_EXPANDED_BYTES; i++) {
        const sh_variable *use = &word->variables.items[i];
        span_list values = look_up(s, use->name);
        if (!values.len)
            continue;
        buf_add(&field, span_slice(word->text, done, use->start));
        done = use->end;
        for (size_t k = 0; k < values.len; k++) {
            if (k && use->quoted && span_is(use->name, "*"))
                buf_char(&field, ' ');
            else if (k)
                end_field(w, fields, &field);
            add_value(w, fields, &field, values.items[k], split && !use->quoted);
        }
    }
    buf_add(&field, span_from(word->text, done));
    if (field.len || word->quoted)
        end_field(w, fields, &field);
}

static span expand_whole(walk *w, const sh_word *word, const scope *s)
{
    span_list fields = {0};
    expand(w, &fields, word, s, false);
    return argv_join(fields, w->arena);
}

static span_list expand_words(walk *w, const sh_command *command, const scope *s)
{
    span_list argv = {0};
    for (size_t i = 0; i < command->words.len; i++)
        expand(w, &argv, &command->words.items[i], s, true);
    return argv;
}

static void assign(walk *w, scope *s, span assignment)
{
    span name = span_cut(&assignment, '=');
    if (s->variables.len < MAX_VARIABLES)
        VEC_PUSH(w->arena, &s->variables, (variable){name, assignment});
    else if (assignment.len)
        leave_out(w, assignment, "its shell sets too many variables");
}

/* What a command reads, where the script itself spells that out. */
static span input_of(walk *w, const sh_command *command, const scope *s, span inherited)
{
    if (command->input.text.len)
        return expand_whole(w, &command->input, s);
    if (!command->piped_from)
        return inherited;
    span_list writer = expand_words(w, command->piped_from, s);
    if (writer.len == 1 && program_among(writer.items[0], "cat"))
        return expand_whole(w, &command->piped_from->input, s);
    if (writer.len < 2 || !program_among(writer.items[0], "echo printf"))
        return (span){0};
    bool skips_first = word_among(writer.items[1], "-n -e %s %s\\n");
    return argv_join(argv_from(writer, skips_first ? 2 : 1), w->arena);
}

/* `text` up to a NUL. Past the limit, it is the whole lines that fit, which a shell runs first. */
static span affordable(walk *w, span text)
{
    size_t lines = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '\0')
            return span_slice(text, 0, i);
        if (w->weight >= MAX_WEIGHT) {
            leave_out(w, span_from(text, lines), "its shell text is too long");
            return span_slice(text, 0, lines);
        }
        w->weight += isalnum((unsigned char)c)     ? 1
                     : strchr("\n;&|()<>`$'\"", c) ? OPERATOR_WEIGHT
                                                   : BLANK_WEIGHT;
        lines = c == '\n' ? i + 1 : lines;
    }
    return text;
}

static void add_string(walk *w, span text, scope s, span stdin_text)
{
    if (w->tree.strings.len >= MAX_STRINGS) {
        leave_out(w, (span){0}, "it hands too many strings to other shells");
        return;
    }
    text = affordable(w, text);
    if (!text.len)
        return;
    sh_script parsed = sh_parse(text, s.dialect, w->arena);
    /* A record may not name its shell, and a string with bash's syntax was written for bash. */
    bool bash_syntax =
        !parsed.complete || span_has(text, SPAN("$'")) || span_has(text, SPAN("[[ "));
    if (bash_syntax && s.dialect == SH_POSIX) {
        sh_script as_bash = sh_parse(text, SH_BASH, w->arena);
        if (as_bash.complete)
            parsed = as_bash;
    }
    if (parsed.too_deep)
        leave_out(w, (span){0}, "its quotes and brackets lie too deep inside one another");
    s.dialect = parsed.dialect;
    s.variables.cap = s.variables.len; /* so that a push copies the caller's variables */
    VEC_PUSH(w->arena, &w->tree.strings, (shell_string){text, parsed});
    for (size_t i = 0; i < parsed.commands.len; i++) {
        const sh_command *command = parsed.commands.items[i];
        invocation call = {expand_words(w, command, &s), input_of(w, command, &s, stdin_text)};
        scope during = s;
        for (size_t k = 0; k < command->assignments.len; k++)
            assign(w, &during, expand_whole(w, &command->assignments.items[k], &s));
        if (call.argv.len && word_among(call.argv.items[0], "export local readonly"))
            for (size_t k = 1; k < call.argv.len; k++)
                assign(w, &s, call.argv.items[k]);
        if (call.argv.len)
            add_invocation(w, call, &during);
        else
            s = during;
    }
}

/* A call of a wrapper, with its arguments sorted. */
typedef struct {
    invocation call;
    arguments args;
    span_list rest; /* the operands after the wrapper's own */
    const scope *caller;
} wrapped;

typedef struct {
    const char *names;
    void (*follow)(walk *w, const wrapped *c);
    const char *valued;
    unsigned own_operands;     /* such as a duration or a host */
    const char *script_option; /* its value is a shell string */
    const char *idle_option;   /* with it, no operand is run */
} wrapper;

static const char SHELLS[] = "sh dash ash bash zsh ksh mksh";

static void follow_shell(walk *w, const wrapped *c)
{
    scope s = {.variables = c->caller->variables};
    s.dialect = program_among(c->call.argv.items[0], "sh dash ash") ? SH_POSIX : SH_BASH;
    if (options_find(&c->args, "-c")) {
        s.positional = argv_from(c->rest, 1);
        if (c->rest.len)
            add_string(w, c->rest.items[0], s, c->call.stdin_text);
    } else if (!c->rest.len || span_is(c->rest.items[0], "-") || options_find(&c->args, "-s")) {
        add_string(w, c->call.stdin_text, s, (span){0});
    }
}

static void follow_eval(walk *w, const wrapped *c)
{
    add_string(w, argv_join(argv_from(c->call.argv, 1), w->arena), *c->caller, c->call.stdin_text);
}

/* The operands are joined by spaces and handed to a shell, which loses their boundaries. */
static void follow_joined(walk *w, const wrapped *c)
{
    if (c->rest.len)
        add_string(w, argv_join(c->rest, w->arena), (scope){0}, c->call.stdin_text);
    else
        add_string(w, c->call.stdin_text, (scope){0}, (span){0});
}

static void follow_program(walk *w, const wrapped *c)
{
    add_invocation(w, (invocation){c->rest, c->call.stdin_text}, c->caller);
}

/* NAME=value operands come before the program. */
static void follow_environment(walk *w, const wrapped *c)
{
    scope s = *c->caller;
    span_list rest = c->rest;
    for (; rest.len && span_has(rest.items[0], SPAN("=")); rest = argv_from(rest, 1))
        assign(w, &s, rest.items[0]);
    add_invocation(w, (invocation){rest, c->call.stdin_text}, &s);
}

/* With -I the first line of input takes a placeholder's place, even within a shell string. */
static void follow_xargs(walk *w, const wrapped *c)
{
    const option *placeholder = options_find(&c->args, "-I");
    span input = c->call.stdin_text;
    span line = span_cut(&input, '\n');
    /* xargs reads quotes and backslashes by rules of its own. */
    bool known = placeholder && placeholder->value.len && line.len && line.len < 1024 &&
                 !span_has(line, SPAN("'")) && !span_has(line, SPAN("\"")) &&
                 !span_has(line, SPAN("\\"));
    span_list argv = {0};
    for (size_t i = 0; i < c->rest.len; i++) {
        span word = c->rest.items[i];
        if (known && i && w->expanded_bytes < MAX_EXPANDED_BYTES && word.len < 1024) {
            word = span_replace(w->arena, word, placeholder->value, line);
            w->expanded_bytes += word.len;
        }
        VEC_PUSH(w->arena, &argv, word);
    }
    add_invocation(w, (invocation){.argv = argv}, c->caller);
}

static void follow_find(walk *w, const wrapped *c)
{
    span_list argv = c->call.argv;
    for (size_t i = 1; i < argv.len; i++) {
        if (!word_among(argv.items[i], "-exec -execdir -ok -okdir"))
            continue;
        span_list action = argv_from(argv, ++i);
        for (action.len = 0; i < argv.len && !word_among(argv.items[i], "; +"); i++)
            action.len++;
        if (i < argv.len)
            add_invocation(w, (invocation){.argv = action}, c->caller);
    }
}

/* For tools with too many options to list: a shell among the arguments starts the command. */
static void follow_embedded_shell(walk *w, const wrapped *c)
{
    for (size_t i = 1; i < c->call.argv.len; i++) {
        if (program_among(c->call.argv.items[i], SHELLS)) {
            invocation shell = {argv_from(c->call.argv, i), c->call.stdin_text};
            add_invocation(w, shell, &(scope){0});
            return;
        }
    }
}

static const wrapper wrappers[] = {
    {SHELLS, follow_shell, .valued = "-oO --rcfile --init-file", .idle_option = "-n"},
    {"eval", .follow = follow_eval},
    {"exec", follow_program, .valued = "-a"},
    {"command", follow_program, .idle_option = "-v -V"},
    {"nohup setsid busybox builtin unbuffer fakeroot", .follow = follow_program},
    {"time", follow_program, .valued = "-fo --format --output"},
    {"nice ionice", follow_program, .valued = "-cn --adjustment --class --classdata"},
    {"stdbuf", follow_program, .valued = "-ioe --input --output --error"},
    {"timeout", follow_program, "-ks --kill-after --signal", .own_operands = 1},
    {"chroot taskset chrt gosu su-exec", follow_program, .own_operands = 1},
    {"flock", follow_program, "-cwE --command --timeout", 1, .script_option = "-c --command"},
    {"sshpass", follow_program, .valued = "-dfpP"},
    {"env", follow_environment, .valued = "-uCS --unset --chdir --split-string"},
    {"sudo doas", follow_environment, "-CDghprRtTuU --user --group --chdir --prompt --host",
     .idle_option = "-l -e -v --list --edit"},
    {"su runuser", NULL, "-cgGsuw --command --group --shell --user", UINT8_MAX,
     .script_option = "-c --command"},
    {"script", NULL, "-cBEIOTm --command", UINT8_MAX, .script_option = "-c --command"},
    {"ssh", follow_joined, "-BbcDEeFIiJLlmOoPpQRSWw", 1, .idle_option = "-N -G -V -W -s"},
    {"watch", follow_joined, "-nq --interval", .idle_option = "-x --exec"},
    {"xargs", follow_xargs, .valued = "-adEILnPs --arg-file --delimiter --max-args --max-procs"},
    {"find", .follow = follow_find},
    {"docker podman docker-compose kubectl oc lxc nsenter unshare bwrap systemd-run strace",
     .follow = follow_embedded_shell},
};

static void follow(walk *w, const wrapper *row, invocation call, const scope *caller)
{
    option_syntax syntax = {.valued = row->valued, .last_operand = row->own_operands + 1};
    wrapped c = {call, options_read(call.argv, &syntax, w->arena), .caller = caller};
    if (options_find(&c.args, row->idle_option))
        return;
    if (c.args.operands.len > row->own_operands)
        c.rest = argv_from(call.argv, c.args.operands.items[row->own_operands]);
    const option *script = options_find(&c.args, row->script_option);
    if (script)
        add_string(w, script->value, (scope){0}, call.stdin_text);
    else if (row->follow)
        row->follow(w, &c);
}

static void add_invocation(walk *w, invocation call, const scope *caller)
{
    if (!call.argv.len)
        return;
    if (w->depth >= MAX_DEPTH) {
        leave_out(w, (span){0}, "its shells and wrappers lie too deep inside one another");
        return;
    }
    VEC_PUSH(w->arena, &w->tree.invocations, call);
    scope own = *caller;
    own.variables.cap = own.variables.len;
    w->depth++;
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (program_among(call.argv.items[0], wrappers[i].names))
            follow(w, &wrappers[i], call, &own);
    w->depth--;
}

static span_list argv_of(const probe *p, arena *a)
{
    span_list argv = {0};
    for (size_t i = 0; i < p->args.len; i++)
        VEC_PUSH(a, &argv, probe_text(p, i));
    return argv;
}

process_tree process_tree_of(const probe *p, arena *a)
{
    walk w = {.arena = a};
    scope top = {.dialect = span_is(p->grammar, "bash") ? SH_BASH : SH_POSIX};
    if (p->kind == SINK_SHELL)
        add_string(&w, probe_text(p, 0), top, p->stdin_text);
    else if (p->kind == SINK_ARGV)
        add_invocation(&w, (invocation){argv_of(p, a), p->stdin_text}, &top);
    if (w.expanded_bytes >= MAX_EXPANDED_BYTES)
        leave_out(&w, (span){0}, "its shell's variables expand to too much text");
    return w.tree;
}

span process_text(const probe *p, arena *a)
{
    return p->kind == SINK_SHELL ? probe_text(p, 0) : argv_join(argv_of(p, a), a);
}
