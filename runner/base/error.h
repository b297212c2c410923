/* An error is a sentence for the user: lower case, no full stop, naming the cause. */
#ifndef NYX_BASE_ERROR_H
#define NYX_BASE_ERROR_H

#include <stdbool.h>

typedef struct {
    char message[1024];
} error;

void error_format(error *err, bool with_errno, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline bool error_result(void)
{
    return false;
}

/*
 * Both yield false, for `return error_set(...)`. An argument may be `err->message` itself, which
 * adds context. error_errno appends ": " and errno's text.
 */
#define error_set(err, ...) (error_format((err), false, __VA_ARGS__), error_result())
#define error_errno(err, ...) (error_format((err), true, __VA_ARGS__), error_result())

#endif
