/* Whether a sink call is past what the oracles read, so that a flaw in it could go unseen. Pure. */
#ifndef NYX_ORACLE_UNREAD_H
#define NYX_ORACLE_UNREAD_H

#include "oracle/oracle.h"

/*
 * Why a part that the input may have reached is not read, as a clause about "it", the call; or NULL
 * if none is left out. Gaps take their ids from these words.
 */
const char *unread_reason(const marked_call *seen, arena *a);

#endif
