/* The strings that a function's file spells out. */
#ifndef NYX_EXEC_LITERALS_H
#define NYX_EXEC_LITERALS_H

#include "model/target.h"

/* Those of one word, from that line of `file` on and then from its top. Empty if it is unreadable.
 */
string_list literals_near(const target *t, span file, unsigned line, arena *a);

#endif
