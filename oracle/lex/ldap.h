/* LDAP search filters as tokens. Pure. */
#ifndef NYX_ORACLE_LEX_LDAP_H
#define NYX_ORACLE_LEX_LDAP_H

#include "oracle/lex/token.h"

/*
 * Never fails. An attribute's name is a word, and each stretch of a value between its wildcards
 * is quoted. The tokens belong to `a`.
 */
token_list ldap_lex(span text, arena *a);

#endif
