#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(error *err, bool with_errno, const char *format, ...)
{
    int cause = errno;
    error fresh;
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    if (with_errno) {
        char text[128];
        size_t used = strlen(fresh.message);
        snprintf(fresh.message + used, sizeof fresh.message - used, ": %s",
                 strerror_r(cause, text, sizeof text));
    }
    *err = fresh;
    errno = cause;
}
