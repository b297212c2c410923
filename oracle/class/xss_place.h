/* What a browser makes of the place in a page where a marker stands. Pure. */
#ifndef NYX_ORACLE_CLASS_XSS_PLACE_H
#define NYX_ORACLE_CLASS_XSS_PLACE_H

#include "oracle/lex/html.h"
#include "oracle/page.h"

typedef enum {
    PLACE_DATA,    /* text, a comment, or an attribute that does nothing */
    PLACE_LINK,    /* a URL that would be run if its scheme were javascript */
    PLACE_ELEMENT, /* the name of a start tag */
    PLACE_SOURCE,  /* the URL that a script is loaded from */
    PLACE_HANDLER, /* this and the rest are JavaScript */
    PLACE_SCRIPT_URL,
    PLACE_SCRIPT,
    PLACE_KINDS,
} place_kind;

typedef struct {
    place_kind kind;
    span document;           /* the page, or a frame's srcdoc in it */
    size_t at;               /* the marker's offset in `document` */
    const html_token *token; /* NULL in plain text */
    span content;            /* the URL or the code, decoded */
    bool too_deep;           /* a frame that was not entered */
} place;

typedef VEC(place) place_list;

/* The marker's places in the page that `seen`, which may be NULL, shows. They belong to `a`. */
place_list places_of(const marked_call *seen, arena *a);

/* Appends the inputs that leave each of the marker's places. It is the class's `build`. */
void xss_attacks(span_list *out, const marked_call *harmless, arena *a);

#endif
