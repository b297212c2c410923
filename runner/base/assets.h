/* The shims and the curated corpus, compiled in so that the program works from anywhere. */
#ifndef NYX_BASE_ASSETS_H
#define NYX_BASE_ASSETS_H

#include "base/span.h"

typedef struct {
    const char *name; /* the path in the source tree, such as corpus/curated/sql-injection.json */
    const char *start, *end;
} asset;

/* Ended by an entry with none. tools/embed.sh generates it. */
extern const asset assets[];

static inline span asset_content(const asset *file)
{
    return (span){file->start, (size_t)((uintptr_t)file->end - (uintptr_t)file->start)};
}

#endif
