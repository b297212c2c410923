/* The lines that an alert points at, and whether a sink call belongs to them. Pure: no I/O. */
#ifndef NYX_VERIFY_SPOT_H
#define NYX_VERIFY_SPOT_H

#include "gate/source.h"
#include "model/probe.h"

/* A stretch of a string in the source, between its quotes, escapes and fields. */
typedef struct {
    span text;
    bool open_ended; /* a value is put in right after it */
} piece;

typedef struct {
    span file;
    line_range region, function;
    span heading;             /* the start of the line that names the function */
    span code;                /* the text of the region */
    VEC(unsigned) call_lines; /* where the calls around the region open and close */
    VEC(piece) pieces;
    span anchor;          /* the longest piece that tells this text from others; may be empty */
    bool anchor_is_local; /* it does so only within the function */
    bool sole_answer;     /* no other statement of the function sends a page */
    bool sole_redirect;   /* nor a redirect */
} spot;

/* Closest first. Only the closest link that any call has counts for an alert. */
typedef enum {
    LINK_START,   /* the sink is called on the region's first line */
    LINK_REGION,  /* or on a later one */
    LINK_AROUND,  /* the region is an argument of the sink's call */
    LINK_CALL,    /* it calls a function that calls the sink */
    LINK_TEXT,    /* it builds the text that a sink elsewhere receives */
    LINK_HANDLER, /* a response is placed at its handler, and only the region can have made it */
    LINK_NONE,
} link_kind;

typedef struct {
    frame_list frames; /* the project's own, innermost first */
    span text;
    built_list built;
    bool is_sql, is_page, is_redirect;
} sink_call;

/* Lives in `a`, and borrows only `file`. */
spot spot_read(const source_file *s, span file, line_range region, arena *a);

link_kind spot_link(const spot *s, const sink_call *call);

/* Whether `input`, which bent `text` from `start` on, went in where the spot leaves room for it. */
bool spot_admitted(const spot *s, span text, size_t start, span input);

/* Whether the shim saw the spot build the stretch of `text` in which `start` lies. */
bool spot_built(const spot *s, const built_list *built, span text, size_t start);

/* Whether `name` is a word of the spot's code. */
bool spot_mentions(const spot *s, span name);

#endif
