#include "sandbox/etc.h"

#include "base/file.h"
#include "sandbox/gateway.h"
#include "sandbox/syscall_log.h"
#include "sandbox/system.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

etc_files etc_compose(const char *home, arena *a)
{
    struct utsname machine;
    uname(&machine);
    const etc_file all[] = {
        {"/etc/passwd", arena_printf(a, "%s" SYSTEM_USER ":x:%u:%u::%s:/bin/sh\n",
                                     "root:x:0:0:root:/root:/bin/sh\n"
                                     "nobody:x:65534:65534::/nonexistent:/bin/false\n",
                                     getuid(), getgid(), home)},
        {"/etc/group",
         arena_printf(a, "root:x:0:\nnogroup:x:65534:\n" SYSTEM_USER ":x:%u:\n", getgid())},
        {"/etc/hosts",
         arena_printf(a, "127.0.0.1 localhost %s\n::1 localhost\n", machine.nodename)},
        {"/etc/hostname", arena_printf(a, "%s\n", machine.nodename)},
        {"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"},
        {"/etc/resolv.conf", "nameserver " GATEWAY_RESOLVER "\n"},
    };
    etc_files files = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        VEC_PUSH(a, &files, all[i]);
    return files;
}

bool etc_take(const etc_files *files, const notice_call *c, arena *a)
{
    const char *path = files->len ? syscall_log_path_read(&c->notice, a) : NULL;
    for (size_t i = 0; path && i < files->len; i++) {
        if (strcmp(path, files->items[i].path) != 0)
            continue;
        SCOPED_FD fd = memfd_create("etc", MFD_CLOEXEC);
        bool written = fd >= 0 && fd_write_all(fd, span_of(files->items[i].text)) &&
                       lseek(fd, 0, SEEK_SET) == 0;
        notice_answer(c, written ? notice_give_fd(c, fd, true) : -errno);
        return true;
    }
    return false;
}
