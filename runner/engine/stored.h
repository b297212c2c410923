/* Finding values that one request stores and another uses. */
#ifndef NYX_ENGINE_STORED_H
#define NYX_ENGINE_STORED_H

#include "engine/survey.h"

typedef struct {
    size_t writer, reader; /* indexes of surveys */
    const web_field *input;
} stored_flow;

typedef VEC(stored_flow) stored_list;

/* A survey whose base has no route is left out. The list lives in `a`. */
stored_list stored_find(exam *e, const survey *surveys, size_t count, arena *a);

#endif
