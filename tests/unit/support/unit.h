/* What every unit test includes: cmocka, and assertions on spans. */
#ifndef NYX_TESTS_UNIT_H
#define NYX_TESTS_UNIT_H

#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define assert_span_equal(actual, expected)                                                        \
    do {                                                                                           \
        span got_ = (actual);                                                                      \
        span wanted_ = (expected);                                                                 \
        if (!span_eq(got_, wanted_))                                                               \
            fail_msg("got <%.*s>, wanted <%.*s>", SPAN_FMT(got_), SPAN_FMT(wanted_));              \
    } while (0)

#endif
