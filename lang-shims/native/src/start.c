/* The shim's start, as the loader brings it into a program. */
#include "lang-shims/native/src/crash.h"
#include "lang-shims/native/src/hook.h"
#include "lang-shims/native/src/record.h"

#include <errno.h>

__attribute__((constructor)) static void start(void)
{
    int saved = errno;
    bool observed = record_start();
    /* Later, a lookup could wait for a lock in a signal handler, or free dlerror's message. */
    hook_resolve_all(observed);
    if (observed)
        crash_start();
    errno = saved;
}
