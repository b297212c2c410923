/* HTML as a browser's tokenizer reads it. Pure. */
#ifndef NYX_ORACLE_LEX_HTML_H
#define NYX_ORACLE_LEX_HTML_H

#include "oracle/lex/token.h"

/* Plain text gives no token, and nor does a tag that the document ends in. */
typedef enum {
    HTML_TAG,     /* a start tag's "<" and name; its attributes follow */
    HTML_NAME,    /* an attribute's name */
    HTML_VALUE,   /* an attribute's value, without its quotes */
    HTML_RAW,     /* the content of script, style, title, textarea and the like */
    HTML_IGNORED, /* a comment, a doctype, a CDATA section or an end tag */
} html_kind;

typedef struct {
    html_kind kind;
    size_t start, end;
    span element;   /* the name of the tag that it belongs to */
    size_t tag;     /* the index of that tag's token */
    span attribute; /* a value's name */
    span closer;    /* a value's quote, or what ends an ignored stretch */
    bool dropped;   /* an earlier attribute of the tag has the same name */
    bool foreign;   /* raw content in SVG or XML, where character references still work */
} html_token;

typedef VEC(html_token) html_tokens;

/* Never fails. Tokens belong to `a` and point into `text`. `xml` is for SVG and XHTML documents. */
html_tokens html_lex(span text, bool xml, arena *a);

/* The token that holds `offset`, or NULL if that is in plain text. */
const html_token *html_token_at(const html_tokens *tokens, size_t offset);

/* The value, not decoded, of an attribute of the tag whose token has the index `tag`. */
span html_attribute(span text, const html_tokens *tokens, size_t tag, const char *name);

/* Whether `name` is one of the space-separated `names`, ignoring case. */
bool html_named(span name, const char *names);

/* An attribute's value with its numeric references, and the named ones of ASCII, replaced. */
span html_decode(span value, arena *a);

#endif
