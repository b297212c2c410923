#include "verify/claim.h"

#include <ctype.h>
#include <string.h>

#define KIND(name) (1U << SINK_##name)

enum {
    COMMAND = 1 << 0,
    ARGUMENT = 1 << 1,
    SQL = 1 << 2,
    CODE = 1 << 3,
    PATH = 1 << 4,
    PROTOTYPE = 1 << 5,
    SSRF = 1 << 6,
    XSS = 1 << 7,
    TEMPLATE = 1 << 8,
    DECODING = 1 << 9,
    XXE = 1 << 10,
    XPATH = 1 << 11,
    LDAP = 1 << 12,
    HEADER = 1 << 13,
    REDIRECT = 1 << 14,
    FORMAT = 1 << 15,
    MEMORY = 1 << 16,
};

static const struct {
    class_set bit;
    uint32_t kinds;
    const char *name;
} CLASSES[] = {
    {COMMAND, KIND(SHELL) | KIND(ARGV), "command-injection"},
    {ARGUMENT, KIND(SHELL) | KIND(ARGV), "argument-injection"},
    {SQL, KIND(SQL), "sql-injection"},
    {CODE, KIND(CODE) | KIND(MODULE), "code-injection"},
    {PATH, KIND(PATH), "path-traversal"},
    {PROTOTYPE, KIND(PROTOTYPE), "prototype-pollution"},
    {SSRF, KIND(NETWORK) | KIND(REQUEST), "ssrf"},
    {XSS, KIND(RESPONSE), "xss"},
    {TEMPLATE, KIND(TEMPLATE), "template-injection"},
    {DECODING, KIND(DECODE) | KIND(RESOLVE), "deserialization"},
    {XXE, KIND(XML) | KIND(ENTITY), "xxe"},
    {XPATH, KIND(XPATH), "xpath-injection"},
    {LDAP, KIND(LDAP), "ldap-injection"},
    {HEADER, KIND(REQUEST) | KIND(RESPONSE), "header-injection"},
    {REDIRECT, KIND(RESPONSE), "open-redirect"},
    {FORMAT, KIND(FORMAT), "format-string"},
    {MEMORY, KIND(CRASH), "memory-error"},
};

/* Scanners label loosely: Bandit files eval under 78 and urlopen under 22, for instance. */
static const struct {
    class_set classes;
    uint16_t cwes[8];
} WEAKNESSES[] = {
    {COMMAND | ARGUMENT | CODE, {77, 78}},
    {COMMAND | ARGUMENT, {88}},
    {SQL, {89, 564}},
    {CODE | TEMPLATE | DECODING | COMMAND, {94}},
    {CODE | TEMPLATE, {95, 96, 917, 1336}},
    {CODE | PATH, {98, 470, 706}},
    {PATH | SSRF, {22}},
    {PATH, {23, 35, 36, 73, 99}},
    {PROTOTYPE, {915, 1321}},
    {SSRF, {918}},
    {SSRF | PATH, {939}},
    {XSS | TEMPLATE, {79, 80, 83}},
    {DECODING, {502}},
    {XXE, {611, 827}},
    {XPATH, {91, 643}},
    {LDAP, {90}},
    {HEADER, {93, 113}},
    {REDIRECT, {601}},
    {FORMAT, {134}},
    {MEMORY, {119, 120, 121, 122, 125, 416, 787}},
};

/* These fit any injection. */
static const uint16_t GENERAL[] = {20, 74, 116, 707};

static const struct {
    const char *phrase;
    uint16_t cwe;
} PHRASES[] = {
    {"command injection", 78},
    {"shell injection", 78},
    {"argument injection", 88},
    {"sql injection", 89},
    {"sqli", 89},
    {"code injection", 94},
    {"eval", 95},
    {"template injection", 1336},
    {"ssti", 1336},
    {"traversal", 23},
    {"path injection", 23},
    {"prototype pollution", 1321},
    {"ssrf", 918},
    {"xss", 79},
    {"cross site scripting", 79},
    {"deserialization", 502},
    {"pickle", 502},
    {"yaml load", 502},
    {"xxe", 611},
    {"untrusted xml", 611},
    {"xpath injection", 643},
    {"ldap injection", 90},
    {"header injection", 113},
    {"open redirect", 601},
};

static class_set classes_of(size_t cwe)
{
    for (size_t i = 0; i < COUNT_OF(WEAKNESSES); i++)
        for (size_t j = 0; j < COUNT_OF(WEAKNESSES[i].cwes); j++)
            if (WEAKNESSES[i].cwes[j] == cwe)
                return WEAKNESSES[i].classes;
    return 0;
}

void claim_add_cwe(claim *c, size_t cwe)
{
    if (cwe == 0 || cwe > UINT16_MAX)
        return;
    class_set classes = classes_of(cwe);
    if (!c->cwe || (classes && !c->classes))
        c->cwe = (uint16_t)cwe;
    c->classes |= classes;
    bool general = false;
    for (size_t i = 0; i < COUNT_OF(GENERAL); i++)
        general |= GENERAL[i] == cwe;
    c->specific |= !general;
}

void claim_add_tag(claim *c, span tag)
{
    size_t at = span_find_fold(tag, SPAN("cwe-"), 0);
    if (at == SPAN_NONE || (at && isalnum((unsigned char)tag.ptr[at - 1])))
        return;
    size_t cwe = 0;
    for (at += 4; at < tag.len && isdigit((unsigned char)tag.ptr[at]) && cwe <= UINT16_MAX; at++)
        cwe = cwe * 10 + (size_t)(tag.ptr[at] - '0');
    claim_add_cwe(c, cwe);
}

/* A space in `phrase` stands for any one byte that parts words, as in "py/sql-injection". */
static bool starts_with_phrase(span text, const char *phrase)
{
    size_t at = 0;
    for (; phrase[at] && at < text.len; at++) {
        unsigned char c = (unsigned char)text.ptr[at];
        if (phrase[at] != (isalnum(c) ? tolower(c) : ' '))
            return false;
    }
    return !phrase[at] && (at == text.len || !isalnum((unsigned char)text.ptr[at]));
}

void claim_add_words(claim *c, span text)
{
    for (size_t at = 0; at < text.len && !c->specific && !c->classes; at++) {
        if (at && isalnum((unsigned char)text.ptr[at - 1]))
            continue;
        for (size_t i = 0; i < COUNT_OF(PHRASES); i++)
            if (starts_with_phrase(span_from(text, at), PHRASES[i].phrase))
                c->classes |= classes_of(PHRASES[i].cwe);
    }
}

string_list claim_class_names(class_set classes, arena *a)
{
    string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        if (classes & CLASSES[i].bit)
            VEC_PUSH(a, &names, CLASSES[i].name);
    return names;
}

class_set claim_classes_named(const string_list *names)
{
    class_set classes = 0;
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        classes |= string_list_has(names, CLASSES[i].name) ? CLASSES[i].bit : 0;
    return classes;
}

bool claim_has_class(class_set classes, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        if ((classes & CLASSES[i].bit) && strcmp(CLASSES[i].name, name) == 0)
            return true;
    return false;
}

bool claim_has_sink(class_set classes, sink_kind kind)
{
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        if ((classes & CLASSES[i].bit) && (CLASSES[i].kinds >> kind & 1))
            return true;
    return false;
}
