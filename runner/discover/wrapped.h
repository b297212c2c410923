/* Whether source code only wraps an expression so that it can be run, as `return (X);` does. */
#ifndef NYX_DISCOVER_WRAPPED_H
#define NYX_DISCOVER_WRAPPED_H

#include "base/span.h"

/*
 * True if `word` stands once in `source`, alone or in parentheses, as a whole statement, a
 * function's body or what it returns. An operand, an argument or a part of a literal is none.
 */
bool wrapped_whole(span source, span grammar, span word);

#endif
