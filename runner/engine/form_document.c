/* The documents that a function's source seems to read, with a slot in one of their fields. */
#include "engine/form.h"

#include "base/buf.h"
#include "oracle/lex/token.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_KEYS = 12,
    MAX_NEAR_KEYS = 6, /* the first keys, which alone get the rarer formats */
    MEMBER_REACH = 600,
};

typedef struct {
    const char *name;
    size_t at;
    bool chained; /* looked up in what the key before it gave */
} key;

typedef VEC(key) key_list;

/* What precedes a name that is looked up, and the bytes that may follow it. */
static const struct {
    const char *opening, *ends;
    bool quoted;
} LOOKUPS[] = {
    {"[", "]", true},          {"get(", ",)", true},      {"fetch(", ",)", true},
    {"dig(", ",)", true},      {"find(", ",)", true},     {"findtext(", ",)", true},
    {"findall(", ",)", true},  {"iter(", ")", true},      {"ByTagName(", ")", true},
    {"Attribute(", ")", true}, {"getString(", ")", true}, {"[:", "]", false},
    {"fetch(:", ",)", false},  {"dig(:", ",)", false},
};

/* Calls whose result has the document's fields as members. */
static const char *const PARSERS[] = {"JSON.parse(", "json_decode(", "simplexml_load_",
                                      "SimpleXMLElement("};

/* Members that are the language's own, though no parenthesis follows. */
static const char BUILT_IN[] = "each map select first last length size to_s to_i strip";

static bool is_at(span source, size_t at, const char *any)
{
    return at < source.len && source.ptr[at] && strchr(any, source.ptr[at]);
}

/* The name at `at`, in quotes if `quoted`, if one of `ends` follows. `end` is then after it. */
static span name_at(size_t *end, span source, size_t at, bool quoted, const char *ends)
{
    if (quoted && !is_at(source, at, "\"'"))
        return (span){0};
    size_t start = at + quoted;
    size_t stop = form_word_end(source, start);
    if (!is_at(source, stop + quoted, ends) || (quoted && source.ptr[stop] != source.ptr[at]))
        return (span){0};
    *end = stop + quoted;
    return span_slice(source, start, stop);
}

static span looked_up_at(size_t *end, span source, size_t at)
{
    span name = {0};
    for (size_t i = 0; i < COUNT_OF(LOOKUPS) && !name.len; i++) {
        const char *opening = LOOKUPS[i].opening;
        if (source.ptr[at] == opening[0] && span_starts(span_from(source, at), span_of(opening)))
            name = name_at(end, source, at + strlen(opening), LOOKUPS[i].quoted, LOOKUPS[i].ends);
    }
    return name;
}

/* As in `order.id` or `$order->id`, but no call. */
static span member_at(size_t *end, span source, size_t at)
{
    size_t start =
        at + (span_starts(span_from(source, at), SPAN("->")) ? 2 : source.ptr[at] == '.');
    size_t stop = form_word_end(source, start);
    if (start == at || stop == start || !isalpha((unsigned char)source.ptr[start]) ||
        is_at(source, stop, "(") || word_among(span_slice(source, start, stop), BUILT_IN))
        return (span){0};
    *end = stop;
    return span_slice(source, start, stop);
}

static size_t first_parser(span source)
{
    size_t first = SPAN_NONE;
    for (size_t i = 0; i < COUNT_OF(PARSERS); i++) {
        size_t at = span_find(span_slice(source, 0, first), span_of(PARSERS[i]), 0);
        first = at < first ? at : first;
    }
    return first;
}

/* In the order of the source. */
static key_list looked_up_keys(source_text *from, arena *a)
{
    span source = from->text;
    key_list keys = {0};
    size_t parser = first_parser(source);
    size_t last_end = SPAN_NONE;
    bool digging = false;
    for (size_t at = 0; at < source.len; at++) {
        size_t end = at;
        span name = looked_up_at(&end, source, at);
        if (!name.len && at > parser && at - parser < MEMBER_REACH)
            name = member_at(&end, source, at);
        bool further = digging && at == last_end && span_starts(span_from(source, at), SPAN(", "));
        if (further) {
            bool symbol = is_at(source, at + 2, ":");
            name = name_at(&end, source, at + 2 + symbol, !symbol, ",)");
        }
        if (!name.len)
            continue;
        digging = further || span_starts(span_from(source, at), SPAN("dig("));
        bool known = false;
        for (size_t i = 0; i < keys.len; i++)
            known |= span_is(name, keys.items[i].name);
        if (!known && !form_has_room(from, at, keys.len, MAX_KEYS))
            break;
        /* Between two look-ups of a chain stand at most a bracket and a dot. */
        if (!known)
            VEC_PUSH(a, &keys, (key){arena_string(a, name), at, keys.len && at <= last_end + 2});
        last_end = end;
        at = end - 1;
    }
    return keys;
}

/* Whether `source` has one of the `words`, which bars separate, in either case. */
static bool mentions(span source, const char *words)
{
    for (span rest = span_of(words); rest.len;)
        if (span_has_fold(source, span_cut(&rest, '|')))
            return true;
    return false;
}

/* The keys from `first` to `last` lie one inside another, and the slot in the last. */
typedef struct {
    const key_list *keys;
    size_t first, last;
} key_path;

static bool is_beside(key_path p, size_t index)
{
    return index < p.first || index > p.last;
}

static form query_form(key_path p, arena *a)
{
    buf text = buf_new(a);
    for (size_t i = 0; i < p.keys->len; i++)
        if (is_beside(p, i))
            buf_printf(&text, "%s=1&", p.keys->items[i].name);
    buf_printf(&text, "%s=", p.keys->items[p.last].name);
    return (form){buf_span(&text), SPAN(""), SLOT_PERCENT, .fallback = true};
}

static form json_form(key_path p, arena *a)
{
    buf before = buf_new(a);
    buf after = buf_new(a);
    buf_char(&after, '"');
    for (size_t level = p.first; level <= p.last; level++) {
        buf_char(&before, '{');
        for (size_t i = 0; i < p.keys->len; i++)
            if (is_beside(p, i))
                buf_printf(&before, "\"%s\":\"1\",", p.keys->items[i].name);
        buf_printf(&before, "\"%s\":", p.keys->items[level].name);
        buf_char(&after, '}');
    }
    buf_char(&before, '"');
    return (form){buf_span(&before), buf_span(&after), SLOT_JSON_STRING, .fallback = true};
}

/* The object with the last key is the one element of an array. */
static form listed_form(key_path p, arena *a)
{
    form f = json_form((key_path){p.keys, p.last, p.last}, a);
    bool inner = p.first < p.last;
    const char *owner = inner ? arena_printf(a, "{\"%s\":", p.keys->items[p.last - 1].name) : "";
    f.before = span_of(arena_printf(a, "%s[%.*s", owner, SPAN_FMT(f.before)));
    f.after = span_of(inner ? "\"}]}" : "\"}]");
    return f;
}

/* The last key is an element, or else an attribute of the one before it, or of the root. */
static form xml_form(key_path p, bool attribute, arena *a)
{
    const key *keys = p.keys->items;
    buf before = buf_new(a);
    buf after = buf_new(a);
    size_t elements_end = p.last + !attribute;
    buf_text(&before, "<root");
    for (size_t i = p.first; i < elements_end; i++)
        buf_printf(&before, "><%s", keys[i].name);
    buf_text(&before, attribute ? arena_printf(a, " %s=\"", keys[p.last].name) : ">");
    buf_text(&after, attribute ? "\">" : "");
    for (size_t i = elements_end; i-- > p.first;)
        buf_printf(&after, "</%s>", keys[i].name);
    for (size_t i = 0; i < p.keys->len; i++)
        if (is_beside(p, i) && isalpha((unsigned char)keys[i].name[0]))
            buf_printf(&after, "<%s>1</%s>", keys[i].name, keys[i].name);
    buf_text(&after, "</root>");
    return (form){buf_span(&before), buf_span(&after), SLOT_XML, .fallback = true};
}

/* INI, or TOML if the values are `quoted`. Any key before the last names the section. */
static form settings_form(key_path p, bool quoted, arena *a)
{
    const char *quote = quoted ? "\"" : "";
    buf text = buf_new(a);
    for (size_t i = p.first; i < p.last; i++)
        buf_printf(&text, "%c%s", i == p.first ? '[' : '.', p.keys->items[i].name);
    buf_text(&text, text.len ? "]\n" : "");
    for (size_t i = 0; i < p.keys->len; i++)
        if (is_beside(p, i))
            buf_printf(&text, "%s=%s1%s\n", p.keys->items[i].name, quote, quote);
    buf_printf(&text, "%s=%s", p.keys->items[p.last].name, quote);
    return (form){buf_span(&text), span_of(quoted ? "\"\n" : "\n"),
                  quoted ? SLOT_JSON_STRING : SLOT_FIELD, .fallback = true};
}

static form url_form(key_path p, arena *a)
{
    form f = query_form(p, a);
    f.before = span_of(arena_printf(a, "http://example.test/?%.*s", SPAN_FMT(f.before)));
    return f;
}

typedef struct {
    bool json, xml, ini, toml, url, base64, token;
} formats;

static formats formats_of(span source)
{
    bool base64 = mentions(source, "base64|b64|atob(");
    return (formats){
        .json = mentions(source, "json|yaml"),
        .xml = mentions(source, "xml|DOMDocument|DOMParser|Nokogiri"),
        .ini = mentions(source, "configparser|parse_ini|ini.parse"),
        .toml = mentions(source, "toml"),
        .url = mentions(source, "parse_url|urlparse|urlsplit|URI.parse|URI(|new URL(|url.parse"),
        .base64 = base64,
        .token = mentions(source, "jwt") || (base64 && mentions(source, "(\".\"|('.'|(\"\\\\.\"")),
    };
}

static void add_rarer(form_list *out, key_path p, formats read, arena *a)
{
    form object = json_form(p, a);
    if (read.json)
        form_add(out, object, a);
    if (read.json && p.first + 1 >= p.last)
        form_add(out, listed_form(p, a), a);
    object.base64 = true;
    if (read.json && read.base64)
        form_add(out, object, a);
    object.base64 = false;
    object.pack = PACK_TOKEN;
    if (read.token && p.first == p.last)
        form_add(out, object, a);
    for (int attribute = 0; read.xml && attribute < 2; attribute++)
        form_add(out, xml_form(p, attribute, a), a);
    if (read.ini && p.first + 1 == p.last)
        form_add(out, settings_form(p, false, a), a);
    if (read.toml)
        form_add(out, settings_form(p, true, a), a);
    if (read.url && p.first == p.last)
        form_add(out, url_form(p, a), a);
}

/* Forms that need no key, each with the words that suggest it. */
static const struct {
    const char *words, *after;
    packing pack;
    bool binary; /* so it may also come in base64 */
} KEYLESS[] = {
    {"fromhex|unhex|hex2bin|parseHex|decodeHex|'hex'|\"hex\"|H*", "", PACK_HEX, false},
    {"inflate|zlib", "", PACK_DEFLATE, true},
    {"inflate|zlib|gzuncompress", "", PACK_ZLIB, true},
    {"gzip|gunzip|gzdecode", "", PACK_GZIP, true},
    {"zipfile|ZipInputStream|Zip::|zip'|zip\"|yauzl|unzipper", "", PACK_ZIP, true},
    {"tarfile|TarArchive|TarReader|'tar|\"tar", "", PACK_TAR, true},
    {"\"Basic|'Basic|^Basic", ":1", PACK_BASIC, false},
};

static void add_keyless(form_list *out, span source, formats read, arena *a)
{
    for (size_t i = 0; i < COUNT_OF(KEYLESS); i++) {
        if (!mentions(source, KEYLESS[i].words))
            continue;
        form f = {.after = span_of(KEYLESS[i].after), .pack = KEYLESS[i].pack, .fallback = true};
        form_add(out, f, a);
        f.base64 = true;
        if (KEYLESS[i].binary && read.base64)
            form_add(out, f, a);
    }
}

void form_add_keys(form_list *out, source_text *from, arena *a)
{
    span source = from->text;
    const key_list keys = looked_up_keys(from, a);
    formats read = formats_of(source);
    for (size_t i = 0; i < keys.len; i++) {
        form_add(out, query_form((key_path){&keys, i, i}, a), a);
        form_add(out, json_form((key_path){&keys, i, i}, a), a);
    }
    for (size_t i = 0, chain = 0;
         i < keys.len && form_has_room(from, keys.items[i].at, i, MAX_NEAR_KEYS); i++) {
        chain = keys.items[i].chained ? chain : i;
        add_rarer(out, (key_path){&keys, i, i}, read, a);
        /* The code may also have kept the outer value in a variable. */
        if (i)
            add_rarer(out, (key_path){&keys, i - 1, i}, read, a);
        if (chain + 1 < i)
            add_rarer(out, (key_path){&keys, chain, i}, read, a);
    }
    add_keyless(out, source, read, a);
}
