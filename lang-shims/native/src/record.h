/* Writing to the probe channel, with no lock, no heap and no descriptor that the program could see.
 */
#ifndef NYX_NATIVE_RECORD_H
#define NYX_NATIVE_RECORD_H

#include "lang-shims/native/helper/nyx_probe.h"

#include <stdbool.h>

/* Says whether this program is observed: it has a channel, and is not one of the system's. */
bool record_start(void);
bool record_ready(void);

/* Whether `path` is the channel's. */
bool record_is_channel(const char *path);

/* Records a call with its callers. `args` ends with NYX_END. */
void record_call(const char *callee, const nyx_arg *args, bool with_cwd);

/* Records a fatal signal with where it struck, and what glibc said before. */
void record_signal(int number, const char *message);

#endif
