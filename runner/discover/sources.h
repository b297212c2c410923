/* A project's own source files, by language. */
#ifndef NYX_DISCOVER_SOURCES_H
#define NYX_DISCOVER_SOURCES_H

#include "model/language.h"

/* Paths are relative to the project, and sorted folder by folder. */
typedef struct {
    string_list files, tests;
    bool installed; /* one of its dependency folders is there */
} language_sources;

/*
 * Fills `out`, which has an item for each of `languages`. Vendored code, hidden folders, links and
 * what Git ignores are left out; `notes` gets a sentence where that may surprise. `spare` names a
 * folder that may be created, for a project that is in no repository.
 */
bool sources_list(language_sources *out, string_list *notes, const char *project,
                  const language_set *languages, const char *spare, arena *a, error *err);

#endif
