/* The conversions in a printf format, as glibc reads it. */
#ifndef NYX_ORACLE_LEX_PRINTF_H
#define NYX_ORACLE_LEX_PRINTF_H

#include "base/arena.h"

/*
 * Each directive that takes an argument, from its percent sign on. They point into `format`.
 * "%%", "%m" and a directive that is unknown or cut short take none, unless they hold a star.
 */
span_list printf_conversions(span format, arena *a);

#endif
