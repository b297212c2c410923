/* The words that a bundle's writer and its reader share. */
#ifndef NYX_REPORT_BUNDLE_NAMES_H
#define NYX_REPORT_BUNDLE_NAMES_H

#include "model/bundle.h"

#define BUNDLE_KIND "nyx-dyn bundle"
#define BUNDLE_PROJECT "{nyx:project}"
#define BUNDLE_HOME "{nyx:home}"

static const char *const BUNDLE_PREDICATES[] = {
    [PREDICATE_ARG_CONTAINS] = "arg_contains",
    [PREDICATE_ARG_EQUALS] = "arg_equals",
    [PREDICATE_ANY_ARG_CONTAINS] = "any_arg_contains",
    [PREDICATE_CALLEE_EQUALS] = "callee_equals",
    [PREDICATE_MIN_ARGS] = "min_args",
};

static const struct {
    const char *key;
    size_t offset;
} BUNDLE_HASHES[] = {
    {"route", offsetof(fingerprint, route)},
    {"sink", offsetof(fingerprint, sink)},
    {"file", offsetof(fingerprint, file)},
    {"function", offsetof(fingerprint, function)},
    {"text", offsetof(fingerprint, text)},
    {"callers", offsetof(fingerprint, callers)},
    {"before", offsetof(fingerprint, before)},
    {"after", offsetof(fingerprint, after)},
    {"argument", offsetof(fingerprint, argument_shape)},
};

static inline uint64_t *bundle_hash(fingerprint *print, size_t index)
{
    return (uint64_t *)((char *)print + BUNDLE_HASHES[index].offset);
}

#endif
