/* Answers the system calls that are safe on the sandbox's own files and processes, and no others.
 */
#ifndef NYX_SANDBOX_BROKER_H
#define NYX_SANDBOX_BROKER_H

#include "base/arena.h"

/* Answers one call that waits on `listener`. `writable` holds the real paths of the own folders. */
void broker_serve(int listener, const string_list *writable);

#endif
