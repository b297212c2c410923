#include "base/json_writer.h"

#include "base/encoding.h"

#include <inttypes.h>

static size_t count_plain(span text)
{
    size_t count = 0;
    while (count < text.len && text.ptr[count] >= ' ' && text.ptr[count] <= '~' &&
           text.ptr[count] != '"' && text.ptr[count] != '\\')
        count++;
    return count;
}

void json_escape(buf *out, span text)
{
    while (text.len) {
        size_t plain = count_plain(text);
        buf_add(out, span_slice(text, 0, plain));
        if ((text = span_from(text, plain)).len == 0)
            break;
        uint32_t c = 0;
        size_t length = utf8_decode(&c, text);
        if (length == 0) {
            buf_text(out, "\\ufffd");
        } else if (c == '"' || c == '\\') {
            buf_char(out, '\\');
            buf_char(out, (char)c);
        } else if (c == '\n' || c == '\t') {
            buf_text(out, c == '\n' ? "\\n" : "\\t");
        } else if (c < ' ' || (c >= 0x7F && c < 0xA0)) {
            buf_printf(out, "\\u%04" PRIx32, c);
        } else {
            buf_add(out, span_slice(text, 0, length));
        }
        text = span_from(text, length ? length : 1);
    }
}

static void add_string(buf *out, span text)
{
    buf_char(out, '"');
    json_escape(out, text);
    buf_char(out, '"');
}

static void break_line(json_writer *w)
{
    if (!w->pretty)
        return;
    buf_char(w->out, '\n');
    for (unsigned i = 0; i < w->depth; i++)
        buf_text(w->out, "  ");
}

static void begin_value(json_writer *w, const char *key)
{
    if (w->after_value)
        buf_char(w->out, ',');
    if (w->depth)
        break_line(w);
    if (key) {
        add_string(w->out, span_of(key));
        buf_text(w->out, w->pretty ? ": " : ":");
    }
    w->after_value = true;
}

void json_open(json_writer *w, const char *key, char bracket)
{
    begin_value(w, key);
    buf_char(w->out, bracket);
    w->depth++;
    w->after_value = false;
}

void json_close(json_writer *w, char bracket)
{
    w->depth--;
    if (w->after_value)
        break_line(w);
    buf_char(w->out, bracket);
    w->after_value = true;
}

static void put_literal(json_writer *w, const char *key, span literal)
{
    begin_value(w, key);
    buf_add(w->out, literal);
}

void json_put_span(json_writer *w, const char *key, span text)
{
    begin_value(w, key);
    add_string(w->out, text);
}

void json_put_text(json_writer *w, const char *key, const char *text)
{
    if (text)
        json_put_span(w, key, span_of(text));
    else
        put_literal(w, key, SPAN("null"));
}

void json_put_count(json_writer *w, const char *key, uint64_t number)
{
    begin_value(w, key);
    buf_printf(w->out, "%" PRIu64, number);
}

void json_put_bool(json_writer *w, const char *key, bool value)
{
    put_literal(w, key, value ? SPAN("true") : SPAN("false"));
}

void json_put_strings(json_writer *w, const char *key, const string_list *list)
{
    json_open(w, key, '[');
    for (size_t i = 0; i < list->len; i++)
        json_put_text(w, NULL, list->items[i]);
    json_close(w, ']');
}

void json_put_value(json_writer *w, const char *key, const json *value)
{
    json_type type = json_type_of(value);
    if (type == JSON_ARRAY || type == JSON_OBJECT) {
        json_open(w, key, type == JSON_ARRAY ? '[' : '{');
        JSON_EACH (item, value)
            json_put_value(w, type == JSON_ARRAY ? NULL : json_key(item), item);
        json_close(w, type == JSON_ARRAY ? ']' : '}');
    } else if (type == JSON_STRING) {
        json_put_span(w, key, json_string(value));
    } else if (type == JSON_NUMBER) {
        put_literal(w, key, json_number(value));
    } else if (type == JSON_BOOL) {
        json_put_bool(w, key, json_true(value));
    } else {
        json_put_text(w, key, NULL);
    }
}
