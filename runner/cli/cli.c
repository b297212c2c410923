#include "cli/cli.h"

#include "base/file.h"
#include "base/suggest.h"
#include "report/terminal.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int cli_fail(const error *err)
{
    SCOPED_ARENA a = {0};
    page out = {buf_new(&a), terminal_wants_colour(STDERR_FILENO)};
    buf_text(&out.text, "nyx-dyn: ");
    terminal_styled(&out, STYLE_RED, SPAN("error: "));
    terminal_paragraph(&out.text, span_of(err->message), "  ");
    buf_char(&out.text, '\n');
    fd_write_all(STDERR_FILENO, buf_span(&out.text));
    return EXIT_USAGE;
}

int cli_print(span text, int status)
{
    /* A reader that has seen enough, such as head, is no failure. */
    if (fd_write_all(STDOUT_FILENO, text) || errno == EPIPE)
        return status;
    error err;
    error_format(&err, true, "cannot write to standard output");
    return cli_fail(&err);
}

int cli_next_option(int argc, char **argv, const struct option *options, error *err)
{
    SCOPED_ARENA a = {0};
    string_list names = {0};
    buf letters = buf_new(&a);
    buf_char(&letters, ':');
    for (const struct option *each = options; each->name; each++) {
        VEC_PUSH(&a, &names, arena_printf(&a, "--%s", each->name));
        if (each->val < 128 && isalpha(each->val))
            buf_printf(&letters, "%c%s", each->val, each->has_arg ? ":" : "");
    }

    int index = -1;
    int before = optind;
    int found = getopt_long(argc, argv, buf_string(&letters), options, &index);
    if (found == -1)
        return found;
    bool separate = optarg && optarg == argv[optind - 1];
    const char *typed = optind == before ? argv[optind] : argv[optind - 1 - separate];
    const char *name = arena_string(&a, span_cut(&(span){typed, strlen(typed)}, '='));
    bool known = string_list_has(&names, name);
    /* An abbreviation that works today would break when a later option shares it. */
    if (found != '?' && found != ':' && (index < 0 || known))
        return found;

    if (found == ':')
        error_format(err, false, "%s needs a value", name);
    else if (known)
        error_format(err, false, "%s takes no value", name);
    else
        error_format(err, false, "%s", suggest_unknown(&a, "option", name, &names));
    return '?';
}

bool cli_number(uint64_t *out, const char *option, uint64_t least, uint64_t most, error *err)
{
    char *end;
    errno = 0;
    *out = strtoull(optarg, &end, 10);
    if (isdigit((unsigned char)optarg[0]) && !errno && !*end && *out >= least && *out <= most)
        return true;
    return error_set(err, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                     option, least, most, optarg);
}

bool cli_choice(size_t *out, const char *what, string_list choices, error *err)
{
    for (*out = 0; *out < choices.len; ++*out)
        if (strcmp(choices.items[*out], optarg) == 0)
            return true;
    SCOPED_ARENA a = {0};
    return error_set(err, "unknown %s \"%s\"; it is one of: %s", what, optarg,
                     suggest_all(&a, &choices));
}
