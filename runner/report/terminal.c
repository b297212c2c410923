#include "report/terminal.h"

#include "base/encoding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

bool terminal_wants_colour(int fd)
{
    return isatty(fd) && span_of(getenv("NO_COLOR")).len == 0 &&
           !span_is(span_of(getenv("TERM")), "dumb");
}

static bool is_hidden(uint32_t c)
{
    return (c >= 0x80 && c < 0xA0) || c == 0x61C || (c >= 0x200B && c <= 0x200F) ||
           (c >= 0x2028 && c <= 0x202E) || (c >= 0x2060 && c <= 0x2069) || c == 0xFEFF;
}

static bool is_wide(uint32_t c)
{
    return (c >= 0x2E80 && c <= 0xD7A3) || (c >= 0xFF00 && c <= 0xFF60) || c >= 0x1F300;
}

size_t terminal_escape(buf *out, span text)
{
    size_t columns = 0;
    while (text.len) {
        uint32_t c = 0;
        size_t length = utf8_decode(&c, text);
        size_t before = out->len;
        if (length == 0 || (c < ' ' && c != '\n' && c != '\t' && c != '\r') || c == 0x7F) {
            buf_printf(out, "\\x%02x", (unsigned char)text.ptr[0]);
        } else if (c < ' ') {
            buf_text(out, c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r");
        } else if (is_hidden(c)) {
            buf_printf(out, "\\u%04" PRIx32, c);
        } else {
            buf_add(out, span_slice(text, 0, length));
            before = out->len;
            columns += is_wide(c) ? 2 : 1;
        }
        columns += out->len - before;
        text = span_from(text, length ? length : 1);
    }
    return columns;
}

void terminal_paragraph(buf *out, span text, const char *indent)
{
    terminal_escape(out, span_cut(&text, '\n'));
    while (text.len) {
        buf_printf(out, "\n%s", indent);
        terminal_escape(out, span_cut(&text, '\n'));
    }
}

size_t terminal_styled(page *p, style how, span text)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",     [STYLE_RED] = "1;31",  [STYLE_YELLOW] = "1;33",
        [STYLE_GREEN] = "1;32", [STYLE_BLUE] = "1;34",
    };
    if (p->colour)
        buf_printf(&p->text, "\033[%sm", codes[how]);
    size_t columns = terminal_escape(&p->text, text);
    if (p->colour)
        buf_text(&p->text, "\033[0m");
    return columns;
}
