/* The sink tables: what each callee does with its arguments. */
#ifndef NYX_MODEL_SINK_H
#define NYX_MODEL_SINK_H

#include "model/document.h"
#include "model/probe.h"

typedef struct {
    span callee;
    span language; /* whose table it is in; empty for the common one */
    sink_kind kind;
    bool either;    /* a process sink that takes a command string or an argument list */
    bool directory; /* SINK_EXISTS asks for a directory */
    span grammar;
} sink;

/* Sorted by callee. */
typedef VEC(sink) sink_table;

/* Adds the rows of a sinks.json. Faults go to `doc`. */
void sink_table_add(sink_table *table, document *doc, span language);

/* The row in `language`'s table, else in the common one, else in any; or NULL. */
const sink *sink_find(const sink_table *table, span callee, span language);

/* SINK_UNKNOWN if `name` is no kind. */
sink_kind sink_kind_named(span name);

/* The sink that a manifest's "returns" stands for, or NULL; and all the valid values. */
const sink *sink_for_return(const char *name);
string_list sink_return_names(arena *a);

#endif
