/* nyx-dyn doctor */
#include "base/suggest.h"
#include "cli/cli.h"
#include "fuzz/fuzzer.h"
#include "report/terminal.h"
#include "run/checkup.h"

#include <unistd.h>

static const char HELP[] =
    "Usage: nyx-dyn doctor [LANGUAGE]...\n"
    "\n"
    "Tries each sandbox and each language, or only those named, and says how to mend what\n"
    "is off. A language is \"bad\" if one of its hooks does not work on this runtime.\n"
    "Exits 2 if no sandbox starts, and 3 if a language is bad, or is named and off.\n";

static const struct option OPTIONS[] = {{"help", no_argument, NULL, 'h'}, {0}};
static const char INDENT[] = "                   ";

/* Returns whether any of them works. */
static bool add_checks(page *out, const char *title, const check *checks, size_t count)
{
    bool any = false;
    terminal_styled(out, STYLE_BOLD, span_of(title));
    for (const check *each = checks; each && each < checks + count; each++) {
        any = any || each->works;
        buf_text(&out->text, "\n  ");
        if (each->faulty)
            terminal_styled(out, STYLE_RED, SPAN("bad"));
        else
            terminal_styled(out, each->works ? STYLE_GREEN : STYLE_YELLOW,
                            each->works ? SPAN("ok ") : SPAN("off"));
        buf_printf(&out->text, "  %-11s ", each->name);
        terminal_paragraph(&out->text, span_of(each->detail), INDENT);
        for (size_t i = 0; i < each->notes.len; i++) {
            buf_printf(&out->text, "\n%s", INDENT);
            terminal_paragraph(&out->text, span_of(each->notes.items[i]), INDENT);
        }
    }
    buf_char(&out->text, '\n');
    return any;
}

int cli_doctor(cli *c, int argc, char **argv)
{
    error err;
    int option = cli_next_option(argc, argv, OPTIONS, &err);
    if (option == 'h')
        return cli_print(span_of(HELP), EXIT_CLEAN);
    if (option != -1)
        return cli_fail(&err);
    string_list named = {0};
    for (int i = optind; i < argc; i++) {
        if (!language_named(&c->languages, argv[i])) {
            error_format(&err, false, "%s",
                         suggest_unknown(&c->arena, "language", argv[i], &c->languages.names));
            return cli_fail(&err);
        }
        VEC_PUSH(&c->arena, &named, argv[i]);
    }

    checkup found = checkup_run(&c->languages, &named, &c->arena);
    int status = EXIT_CLEAN;
    for (size_t i = 0; i < found.languages.len; i++)
        if (found.languages.items[i].faulty || (named.len && !found.languages.items[i].works))
            status = EXIT_INCONCLUSIVE;
    page out = {buf_new(&c->arena), terminal_wants_colour(STDOUT_FILENO)};
    bool usable = add_checks(&out, "Sandboxes", found.sandboxes.items, found.sandboxes.len);
    add_checks(&out, "Languages", found.languages.items, found.languages.len);
    add_checks(&out, "Observers", found.observers.items, found.observers.len);
    check afl = {.name = "afl-fuzz"};
    afl.works = fuzzer_find(&afl.detail, &c->arena, &err);
    afl.detail = afl.works ? afl.detail : err.message;
    add_checks(&out, "Campaigns", &afl, 1);
    return cli_print(buf_span(&out.text), usable ? status : EXIT_USAGE);
}
