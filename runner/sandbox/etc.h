/* The files in /etc that say who a sandbox's user is, and how it finds hosts. */
#ifndef NYX_SANDBOX_ETC_H
#define NYX_SANDBOX_ETC_H

#include "sandbox/notice.h"

typedef struct {
    const char *path, *text;
} etc_file;

typedef VEC(etc_file) etc_files;

/* For the calling process's user and host name. */
etc_files etc_compose(const char *home, arena *a);

/*
 * Under Landlock nothing can be mounted over the host's files, so a call that opens one for reading
 * is given a stand-in. False for any other call.
 */
bool etc_take(const etc_files *files, const notice_call *c, arena *a);

#endif
