/* The predicates that a custom payload may give in place of its class's oracle. */
#ifndef NYX_ORACLE_PREDICATE_H
#define NYX_ORACLE_PREDICATE_H

#include "model/corpus.h"
#include "oracle/oracle.h"

/* Whether the one call meets them all, with {marker} standing for the marked call's. */
bool predicates_hold(evidence *out, const predicate_list *all, const marked_call *seen, arena *a);

#endif
