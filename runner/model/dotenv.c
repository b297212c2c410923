#include "model/dotenv.h"

#include "base/buf.h"
#include "base/path.h"

#include <ctype.h>
#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_EXPANDED = 64 << 10 };

static span skip_blanks(span text)
{
    while (span_starts(text, SPAN(" ")) || span_starts(text, SPAN("\t")))
        text = span_from(text, 1);
    return text;
}

static span take_name(span *rest)
{
    size_t end = 0;
    while (end < rest->len && (isalnum((unsigned char)rest->ptr[end]) ||
                               (rest->ptr[end] && strchr("_.-", rest->ptr[end]))))
        end++;
    span name = span_slice(*rest, 0, end);
    *rest = skip_blanks(span_from(*rest, end));
    return name;
}

/* False if the quote at the start of `rest` is never closed. */
static bool take_quoted(buf *out, span *rest)
{
    char quote = rest->ptr[0];
    for (size_t i = 1; i < rest->len; i++) {
        char c = rest->ptr[i];
        if (c == quote) {
            *rest = span_from(*rest, i + 1);
            return true;
        }
        if (c == '\\' && quote == '"' && i + 1 < rest->len && strchr("n\"\\$", rest->ptr[i + 1]))
            c = (char)(rest->ptr[++i] == 'n' ? '\n' : rest->ptr[i]);
        buf_char(out, c);
    }
    return false;
}

/* Fills in ${NAME} and ${NAME:-default} from the lines above. */
static span expand(span value, const variable_list *above, arena *a)
{
    buf out = buf_new(a);
    for (size_t start, end; out.len < LONGEST_EXPANDED &&
                            (start = span_find(value, SPAN("${"), 0)) != SPAN_NONE &&
                            (end = span_find(value, SPAN("}"), start)) != SPAN_NONE;) {
        span filling = span_slice(value, start + 2, end);
        span name = span_cut(&filling, ':');
        filling = span_from(filling, 1);
        for (size_t i = 0; i < above->len; i++)
            filling = span_eq(above->items[i].name, name) ? above->items[i].value : filling;
        buf_add(&out, span_slice(value, 0, start));
        buf_add(&out, filling);
        value = span_from(value, end + 1);
    }
    buf_add(&out, value);
    return buf_span(&out);
}

/* Leaves `rest` at the next line. */
static span take_value(span *rest, const variable_list *above, arena *a)
{
    buf quoted = buf_new(a);
    bool literal = span_starts(*rest, SPAN("'"));
    bool closed = (literal || span_starts(*rest, SPAN("\"")) || span_starts(*rest, SPAN("`"))) &&
                  take_quoted(&quoted, rest);
    span line = span_cut(rest, '\n');
    span value = closed ? buf_span(&quoted) : span_slice(line, 0, span_find(line, SPAN(" #"), 0));
    if (!closed)
        value = span_trim(span_slice(value, 0, span_find(value, SPAN("\t#"), 0)));
    return literal ? value : expand(value, above, a);
}

variable_list dotenv_parse(span text, arena *a)
{
    variable_list all = {0};
    text = span_from(text, span_starts(text, SPAN("\xef\xbb\xbf")) ? 3 : 0);
    for (text = span_replace(a, text, SPAN("\r\n"), SPAN("\n")); text.len;) {
        text = skip_blanks(text);
        span name = take_name(&text);
        if (span_is(name, "export") && !span_starts(text, SPAN("=")))
            name = take_name(&text);
        if (name.len == 0 || !(span_starts(text, SPAN("=")) || span_starts(text, SPAN(": ")))) {
            span_cut(&text, '\n');
            continue;
        }
        text = skip_blanks(span_from(text, 1));
        span value = take_value(&text, &all, a);
        VEC_PUSH(a, &all, (variable){name, value});
    }
    return all;
}

enum { NO_DOTENV, LOCAL_FILE, MAIN_FILE, OTHER_FILE };

static int precedence(span name)
{
    if (span_is(name, ".env"))
        return MAIN_FILE;
    if (span_starts(name, SPAN(".env")))
        return span_ends(name, SPAN(".local")) ? LOCAL_FILE : OTHER_FILE;
    return span_ends(name, SPAN(".env")) || span_is(name, ".flaskenv") ? OTHER_FILE : NO_DOTENV;
}

bool dotenv_is_named(span path)
{
    return precedence(path_basename(path)) != NO_DOTENV;
}

static bool may_hold_settings(const char *folder, span name, arena *a)
{
    return (name.ptr[0] != '.' || span_starts(name, SPAN(".env"))) &&
           !span_is(name, "node_modules") && !span_is(name, "vendor") &&
           access(path_join(a, folder, "pyvenv.cfg"), F_OK) != 0;
}

void dotenv_find(string_list *out, const char *folder, unsigned depth, arena *a)
{
    SCOPED_ARENA own = {0};
    string_list names = {0};
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_type != DT_REG || precedence(span_of(entry->d_name)))
            VEC_PUSH(&own, &names, arena_string(&own, span_of(entry->d_name)));
    if (listing)
        closedir(listing);
    string_list_sort(&names);

    /* A pipe of that name, which some password managers make, would never end. */
    struct stat found;
    for (int rank = LOCAL_FILE; rank <= OTHER_FILE; rank++)
        for (size_t i = 0; i < names.len; i++)
            if (precedence(span_of(names.items[i])) == rank &&
                stat(path_join(&own, folder, names.items[i]), &found) == 0 &&
                S_ISREG(found.st_mode))
                VEC_PUSH(a, out, path_join(a, folder, names.items[i]));
    for (size_t i = 0; depth && i < names.len; i++) {
        const char *path = path_join(&own, folder, names.items[i]);
        if (lstat(path, &found) == 0 && S_ISDIR(found.st_mode) &&
            may_hold_settings(path, span_of(names.items[i]), &own))
            dotenv_find(out, path, depth - 1, a);
    }
}
