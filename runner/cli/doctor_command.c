/* nyx-dyn doctor */
#include "cli/cli.h"
#include "engine/checkup.h"
#include "fuzz/fuzzer.h"
#include "report/terminal.h"

#include <unistd.h>

static const char HELP[] =
    "Usage: nyx-dyn doctor\n"
    "\n"
    "Tries each sandbox and each language, and says how to mend what is off.\n"
    "Exits 2 if no sandbox starts.\n";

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
        terminal_styled(out, each->works ? STYLE_GREEN : STYLE_YELLOW,
                        each->works ? SPAN("ok ") : SPAN("off"));
        buf_printf(&out->text, "  %-11s ", each->name);
        terminal_paragraph(&out->text, span_of(each->detail), INDENT);
        for (size_t i = 0; i < each->notes.len; i++)
            buf_printf(&out->text, "\n%s%s", INDENT, each->notes.items[i]);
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
    if (option == -1 && optind < argc)
        error_format(&err, false, "doctor takes no argument, but was given \"%s\"", argv[optind]);
    if (option != -1 || optind < argc)
        return cli_fail(&err);

    checkup found = checkup_run(&c->languages, &c->arena);
    page out = {buf_new(&c->arena), terminal_wants_colour(STDOUT_FILENO)};
    bool usable = add_checks(&out, "Sandboxes", found.sandboxes.items, found.sandboxes.len);
    add_checks(&out, "Languages", found.languages.items, found.languages.len);
    add_checks(&out, "Observers", found.observers.items, found.observers.len);
    check afl = {.name = "afl-fuzz"};
    afl.works = fuzzer_find(&afl.detail, &c->arena, &err);
    afl.detail = afl.works ? afl.detail : err.message;
    add_checks(&out, "Campaigns", &afl, 1);
    return cli_print(buf_span(&out.text), usable ? EXIT_CLEAN : EXIT_USAGE);
}
