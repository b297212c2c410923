/* Writes the records of probe_vectors.json with the helper. */
#include "nyx_probe.h"

int main(void)
{
    __nyx_probe("none");
    __nyx_probe("os.system", nyx_string("ls x"), nyx_bytes("h\0\xff", 3), nyx_int(-7));
    __nyx_probe("empty", nyx_string(NULL), nyx_bytes(NULL, 0), nyx_int(0));
    __nyx_probe("escapes", nyx_string("\"\\/\b\f\n\r\t\x01\x1f\x7f<>&'"));
    __nyx_probe("nul", nyx_text("a\0b", 3));
    __nyx_probe("unicode", nyx_string("\u00e9\u20ac\u2028\U0001f600"));
    __nyx_probe("not utf-8", nyx_string("\xc0\x80\xed\xa0\x80\xfe"));
    __nyx_probe("limits", nyx_int(INT64_MAX), nyx_int(INT64_MIN), nyx_int(9007199254740993));
    __nyx_probe("a \"quoted\" callee\n", nyx_string("x"));
    return 0;
}
