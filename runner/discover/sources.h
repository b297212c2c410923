/* A project's own source files, by language. */
#ifndef NYX_DISCOVER_SOURCES_H
#define NYX_DISCOVER_SOURCES_H

#include "discover/missed.h"
#include "model/language.h"

/* Paths are relative to the project, and sorted folder by folder. */
typedef struct {
    string_list files, tests;
    bool installed; /* one of its dependency folders is there */
} language_sources;

typedef struct {
    language_sources *by_language; /* in the order of the set */
    missed_list missed;            /* source that no worker can be given */
    string_list settings;          /* files that may say how it is deployed */
    string_list notes;             /* sentences, where what was left out may surprise */
} source_set;

/*
 * Vendored code, hidden folders and what Git ignores are left out. `spare` names a folder that may
 * be created, for a project that is in no repository.
 */
bool sources_list(source_set *out, const char *project, const language_set *languages,
                  const char *spare, arena *a, error *err);

#endif
