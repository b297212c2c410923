/* Joins what a shim reported with what the kernel showed, so that one call stays one record. */
#ifndef NYX_OBSERVE_OVERLAP_H
#define NYX_OBSERVE_OVERLAP_H

#include "observe/scene.h"

typedef VEC(probe) probe_list;

/* Adds to `seen`, in order, each of `calls` that none of its records accounts for. */
void overlap_merge(observation *seen, const probe_list *calls, const scene *s, arena *a);

#endif
