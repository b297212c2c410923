#include "base/encoding.h"

#include <ctype.h>
#include <string.h>

static const char BASE64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

size_t utf8_decode(uint32_t *out, span s)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (s.len == 0)
        return 0;
    uint32_t lead = (unsigned char)s.ptr[0];
    if (lead < 0x80) {
        *out = lead;
        return 1;
    }
    size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || s.len < length)
        return 0;
    uint32_t value = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        uint32_t next = (unsigned char)s.ptr[i];
        if ((next & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (next & 0x3F);
    }
    if (value < least[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *out = value;
    return length;
}

bool utf8_valid(span s)
{
    uint32_t unused;
    for (size_t length; (length = utf8_decode(&unused, s));)
        s = span_from(s, length);
    return s.len == 0;
}

size_t utf8_boundary(span s, size_t at)
{
    if (at >= s.len)
        return s.len;
    for (int back = 0; back < 3 && at && (s.ptr[at] & 0xC0) == 0x80; back++)
        at--;
    return at;
}

void utf8_encode(buf *out, uint32_t code_point)
{
    static const uint32_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    buf_char(out, (char)(lead[more] | code_point >> (6 * more)));
    while (more--)
        buf_char(out, (char)(0x80 | (code_point >> (6 * more) & 0x3F)));
}

span base64_encode(arena *a, span data)
{
    buf out = buf_new(a);
    for (size_t at = 0; at < data.len; at += 3) {
        span group = span_slice(data, at, at + 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < group.len ? (unsigned char)group.ptr[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buf_char(&out, (char)(i <= group.len ? BASE64[bits >> (18 - 6 * i) & 63] : '='));
    }
    return (span){buf_string(&out), out.len};
}

bool base64_decode(span *out, span text, arena *a)
{
    for (int i = 0; i < 2 && span_ends(text, SPAN("=")); i++)
        text.len--;
    buf data = buf_new(a);
    uint32_t bits = 0;
    int count = 0;
    for (size_t i = 0; i < text.len; i++) {
        const char *digit = text.ptr[i] ? strchr(BASE64, text.ptr[i]) : NULL;
        if (!digit)
            return false;
        bits = bits << 6 | (uint32_t)(digit - BASE64);
        count += 6;
        if (count >= 8) {
            count -= 8;
            buf_char(&data, (char)(bits >> count & 0xFF));
        }
    }
    *out = (span){buf_string(&data), data.len};
    return count < 6;
}

static void add_hex(buf *out, char byte, const char *digits)
{
    buf_char(out, digits[(unsigned char)byte >> 4]);
    buf_char(out, digits[byte & 15]);
}

span hex_encode(arena *a, span data)
{
    buf out = buf_new(a);
    for (size_t i = 0; i < data.len; i++)
        add_hex(&out, data.ptr[i], "0123456789abcdef");
    return (span){buf_string(&out), out.len};
}

span percent_encode(arena *a, span data)
{
    buf out = buf_new(a);
    for (size_t i = 0; i < data.len; i++) {
        char c = data.ptr[i];
        if (isalnum((unsigned char)c) || c == '-' || c == '_' || c == '.' || c == '~') {
            buf_char(&out, c);
        } else {
            buf_char(&out, '%');
            add_hex(&out, c, "0123456789ABCDEF");
        }
    }
    return (span){buf_string(&out), out.len};
}

span percent_decode(arena *a, span text)
{
    buf out = buf_new(a);
    for (size_t i = 0; i < text.len; i++) {
        int high = text.ptr[i] == '%' && i + 2 < text.len ? hex_digit(text.ptr[i + 1]) : -1;
        int low = high < 0 ? -1 : hex_digit(text.ptr[i + 2]);
        buf_char(&out, (char)(low < 0 ? text.ptr[i] : high * 16 + low));
        i += low < 0 ? 0 : 2;
    }
    return (span){buf_string(&out), out.len};
}

int hex_digit(char c)
{
    if (!isxdigit((unsigned char)c))
        return -1;
    return c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10;
}
