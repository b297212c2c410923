/* Payloads: each an attack with its harmless twin. */
#ifndef NYX_MODEL_CORPUS_H
#define NYX_MODEL_CORPUS_H

#include "model/language.h"

enum { CORPUS_SCHEMA = 1, CORPUS_MAX_INPUT = 64 * 1024 };

#define NATIVE_LANGUAGE "native"
#define MARKER_HOLE SPAN("{marker}")

typedef enum {
    PREDICATE_ARG_CONTAINS,
    PREDICATE_ARG_EQUALS,
    PREDICATE_ANY_ARG_CONTAINS,
    PREDICATE_CALLEE_EQUALS,
    PREDICATE_MIN_ARGS,
} predicate_kind;

typedef struct {
    predicate_kind kind;
    size_t number; /* the argument's index, or the least count */
    span text;     /* may hold {marker} */
} predicate;

typedef VEC(predicate) predicate_list;

typedef struct {
    const char *id, *class_name;
    span attack, control;
    predicate_list predicates; /* if there are none, the class's oracle judges */
    string_list languages;     /* empty means all; NATIVE_LANGUAGE is a program in no other */
    bool base64;               /* the whole input is encoded, once the marker is in it */
    unsigned variant;          /* how the other parameters are filled */
    bool scout;                /* tried even where no harmless input shows a sink of its class */
} payload;

typedef VEC(payload) payload_list;

/*
 * Appends the payloads of "curated", of a file, or of each .json file in a folder.
 * `classes` are the valid names of bug classes. Everything lives in `a`.
 */
bool corpus_load(payload_list *out, const char *source, const language_set *languages,
                 const string_list *classes, arena *a, error *err);

#endif
