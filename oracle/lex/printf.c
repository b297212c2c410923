#include "oracle/lex/printf.h"

#include "oracle/lex/token.h"

static const char DIGITS[] = "0123456789";
/* Longest first. */
static const char *const LENGTHS[] = {"hh", "ll", "h", "l", "L", "q", "j", "z", "Z", "t"};

/* "2$", which picks an argument. */
static void skip_position(scanner *s)
{
    size_t start = s->at;
    scan_any(s, DIGITS);
    if (s->at == start || !scan_take(s, SPAN("$")))
        s->at = start;
}

/* A width or a precision. Says whether it comes from an argument. */
static bool skip_amount(scanner *s)
{
    bool star = scan_take(s, SPAN("*"));
    if (star)
        skip_position(s);
    else
        scan_any(s, DIGITS);
    return star;
}

static void skip_length(scanner *s)
{
    if (scan_take(s, SPAN("wf")) || scan_take(s, SPAN("w"))) {
        scan_any(s, DIGITS);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(LENGTHS); i++)
        if (scan_take(s, span_of(LENGTHS[i])))
            return;
}

span_list printf_conversions(span format, arena *a)
{
    span_list found = {0};
    scanner s = {.text = span_cut(&format, '\0')};
    while (scan_past(&s, SPAN("%"))) {
        size_t start = s.at - 1;
        skip_position(&s);
        scan_any(&s, "-+ #0'I");
        bool takes = skip_amount(&s);
        if (scan_take(&s, SPAN(".")))
            takes |= skip_amount(&s);
        skip_length(&s);
        takes |= byte_among(scan_peek(&s, 0), "diouxXbBeEfFgGaAcCsSpn");
        scan_skip(&s, 1);
        if (takes)
            VEC_PUSH(a, &found, span_slice(s.text, start, s.at));
    }
    return found;
}
