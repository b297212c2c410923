#include "observe/network/dns.h"

#include "base/buf.h"
#include "sandbox/gateway.h"

#include <arpa/inet.h>
#include <ctype.h>

enum { HEADER = 12, LONGEST_LABEL = 63, LONGEST_NAME = 255, IS_RESPONSE = 0x80 };

/* Never the broadcast address, nor one that ends in 0. */
static uint32_t address_for(span name)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < name.len; i++)
        hash = span_hash(hash, (span){&(char){(char)tolower((unsigned char)name.ptr[i])}, 1});
    return GATEWAY_NAMED | ((uint32_t)hash & ~GATEWAY_NAMED_MASK & ~3U) | 1U;
}

bool dns_respond(dns_answer *out, span query, arena *a)
{
    const unsigned char *bytes = (const unsigned char *)query.ptr;
    if (query.len <= HEADER || bytes[2] & IS_RESPONSE || bytes[4] != 0 || bytes[5] != 1)
        return false;
    buf name = buf_new(a);
    size_t at = HEADER;
    for (size_t len; (len = bytes[at++]) != 0;) {
        if (len > LONGEST_LABEL || at + len >= query.len || name.len > LONGEST_NAME)
            return false;
        buf_text(&name, name.len ? "." : "");
        for (; len; len--, at++)
            buf_char(&name, (char)(isalnum(bytes[at]) || bytes[at] == '-' ? bytes[at] : '_'));
    }
    span type_and_class = span_slice(query, at, at + 4);
    if (type_and_class.len < 4)
        return false;
    bool wants_address = span_eq(type_and_class, SPAN("\0\1\0\1"));
    uint32_t address = address_for(buf_span(&name));

    buf packet = buf_new(a);
    buf_add(&packet, span_slice(query, 0, 2));
    buf_add(&packet, SPAN("\x85\x80\0\1\0")); /* authoritative, no error, one question */
    buf_char(&packet, (char)wants_address);
    buf_add(&packet, SPAN("\0\0\0\0"));
    buf_add(&packet, span_slice(query, HEADER, at + type_and_class.len));
    if (wants_address) {
        /* The question's name, its type and class, a lifetime of 0, and four bytes. */
        buf_add(&packet, SPAN("\xc0\x0c\0\1\0\1\0\0\0\0\0\4"));
        buf_add(&packet, (span){(const char *)&(uint32_t){htonl(address)}, sizeof address});
    }
    *out = (dns_answer){buf_span(&name), address, buf_span(&packet)};
    return true;
}
