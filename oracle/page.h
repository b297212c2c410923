/* The markup that a browser would render for a response. Pure. */
#ifndef NYX_ORACLE_PAGE_H
#define NYX_ORACLE_PAGE_H

#include "oracle/lex/http.h"
#include "oracle/oracle.h"

typedef struct {
    span text; /* points into the probe */
    bool xml;  /* SVG or XHTML */
} page;

/* Empty unless `seen`, which may be NULL, is a response whose body is rendered and marked. */
page page_of(const marked_call *seen, arena *a);

#endif
