/* Finding values that one request stores and another uses. */
#ifndef NYX_SEARCH_STORED_H
#define NYX_SEARCH_STORED_H

#include "search/route_inputs.h"

typedef struct {
    size_t writer, reader; /* indexes of surveys */
    const web_field *input;
} stored_flow;

typedef VEC(stored_flow) stored_list;

/* A survey whose base has no route is left out. The list lives in `a`. */
stored_list stored_find(target_run *e, const route_inputs *inputs, size_t count, arena *a);

#endif
