/* nyx-dyn corpus */
#include "base/json_writer.h"
#include "base/suggest.h"
#include "cli/cli.h"
#include "model/corpus.h"
#include "report/terminal.h"

#include <string.h>

static const char HELP[] =
    "Usage: nyx-dyn corpus list|check [OPTION]... [curated|PATH]...\n"
    "\n"
    "  list    show each payload's class, id, attack and control\n"
    "  check   validate corpus files; exit 2 with file and line if one is faulty\n"
    "\n"
    "PATH is a corpus file or a folder of them. With none, the curated corpus is meant.\n"
    "\n"
    "  --corpus curated|PATH  the same as giving it last\n"
    "  --format text|json     for list (default: text)\n";

enum { OPT_CORPUS = 128, OPT_FORMAT };

static const struct option OPTIONS[] = {
    {"corpus", required_argument, NULL, OPT_CORPUS},
    {"format", required_argument, NULL, OPT_FORMAT},
    {"help", no_argument, NULL, 'h'},
    {0},
};
static const char *const FORMATS[] = {"text", "json"};

static void list_text(buf *out, const payload_list *all)
{
    for (size_t i = 0; i < all->len; i++) {
        const payload *p = &all->items[i];
        if (i == 0 || strcmp(p->class_name, all->items[i - 1].class_name) != 0)
            buf_printf(out, "%s%s\n", i ? "\n" : "", p->class_name);
        buf_text(out, "  ");
        terminal_escape(out, span_of(p->id));
        buf_text(out, "\n    attack:  ");
        terminal_escape(out, p->attack);
        buf_text(out, "\n    control: ");
        terminal_escape(out, p->control);
        buf_char(out, '\n');
    }
}

static void list_json(buf *out, const payload_list *all)
{
    json_writer w = {.out = out, .pretty = true};
    json_open(&w, NULL, '{');
    json_put_count(&w, "schema", CORPUS_SCHEMA);
    json_open(&w, "payloads", '[');
    for (size_t i = 0; i < all->len; i++) {
        json_open(&w, NULL, '{');
        json_put_text(&w, "class", all->items[i].class_name);
        json_put_text(&w, "id", all->items[i].id);
        json_put_span(&w, "attack", all->items[i].attack);
        json_put_span(&w, "control", all->items[i].control);
        json_close(&w, '}');
    }
    json_close(&w, ']');
    json_close(&w, '}');
    buf_char(out, '\n');
}

int cli_corpus(cli *c, int argc, char **argv)
{
    error err;
    string_list sources = {0};
    size_t as_json = 0;
    for (int option; (option = cli_next_option(argc, argv, OPTIONS, &err)) != -1;) {
        if (option == 'h')
            return cli_print(span_of(HELP), EXIT_CLEAN);
        if (option == OPT_CORPUS)
            VEC_PUSH(&c->arena, &sources, optarg);
        else if (option != OPT_FORMAT ||
                 !cli_choice(&as_json, "format", STRING_LIST(FORMATS), &err))
            return cli_fail(&err);
    }
    span action = span_of(optind < argc ? argv[optind] : NULL);
    bool list = span_is(action, "list");
    if (!list && !span_is(action, "check")) {
        error_format(&err, false, "say what to do: nyx-dyn corpus list, or nyx-dyn corpus check");
        return cli_fail(&err);
    }
    for (int i = optind + 1; i < argc; i++)
        VEC_PUSH(&c->arena, &sources, argv[i]);
    if (sources.len == 0)
        VEC_PUSH(&c->arena, &sources, "curated");

    payload_list all = {0};
    buf out = buf_new(&c->arena);
    for (size_t i = 0; i < sources.len; i++) {
        size_t before = all.len;
        if (!corpus_load(&all, sources.items[i], &c->languages, &c->classes, &c->arena, &err))
            return cli_fail(&err);
        if (!list) {
            terminal_escape(&out, span_of(sources.items[i]));
            buf_printf(&out, ": ok, %zu payload%s\n", all.len - before,
                       all.len - before == 1 ? "" : "s");
        }
    }
    if (list)
        (as_json ? list_json : list_text)(&out, &all);
    return cli_print(buf_span(&out), EXIT_CLEAN);
}
