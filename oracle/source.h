/* The SQL or code that a sink call runs, itself or through an interpreter that it starts. */
#ifndef NYX_ORACLE_SOURCE_H
#define NYX_ORACLE_SOURCE_H

#include "oracle/oracle.h"
#include "oracle/process.h"

/*
 * The first program of `kind`, SINK_SQL or SINK_CODE, that holds the marker. Its text is empty if
 * there is none, or if `seen` is NULL.
 */
inline_program source_with_marker(const marked_call *seen, sink_kind kind, arena *a);

#endif
