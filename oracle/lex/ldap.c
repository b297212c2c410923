/* The filters of RFC 4515, and the older escapes such as "\*" that libraries still accept. */
#include "oracle/lex/ldap.h"

token_list ldap_lex(span text, arena *a)
{
    scanner s = {.text = text, .arena = a};
    bool in_value = false;
    while (scan_more(&s)) {
        const char *syntax = in_value ? "()*" : "()*&|!=<>~:";
        char c = scan_peek(&s, 0);
        token t = {.kind = TOKEN_PUNCT, .start = s.at};
        if (byte_among(c, syntax)) {
            s.at++;
            in_value = c == '=' || (c == '*' && in_value);
        } else {
            t.kind = in_value ? TOKEN_QUOTED : TOKEN_WORD;
            while (scan_more(&s) && !byte_among(scan_peek(&s, 0), syntax))
                scan_skip(&s, scan_peek(&s, 0) == '\\' ? 2 : 1);
        }
        scan_emit(&s, t);
    }
    return s.tokens;
}
