/* XPath expressions as tokens. Pure. */
#ifndef NYX_ORACLE_LEX_XPATH_H
#define NYX_ORACLE_LEX_XPATH_H

#include "oracle/lex/token.h"

/* Never fails. The tokens belong to `a`. */
token_list xpath_lex(span text, arena *a);

#endif
