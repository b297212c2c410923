#include "sandbox/segments.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

static long create(segments *own, key_t key, size_t size)
{
    int id = shmget(IPC_PRIVATE, size, S_IRUSR | S_IWUSR);
    if (id < 0)
        return -errno;
    void *attached = shmat(id, NULL, SHM_RDONLY);
    shmctl(id, IPC_RMID, NULL);
    if ((intptr_t)attached == -1)
        return -ENOMEM;
    madvise(attached, size, MADV_DONTFORK);
    own->items[own->len++] = (segment){key, id, size, attached};
    return id;
}

static long get(segments *own, key_t key, size_t size, int flags, size_t room)
{
    for (size_t i = 0; i < own->len; i++) {
        const segment *s = &own->items[i];
        if (key != IPC_PRIVATE && s->key == key)
            return (flags & IPC_CREAT) && (flags & IPC_EXCL) ? -EEXIST
                   : size > s->size                          ? -EINVAL
                                                             : s->id;
        room -= s->size;
    }
    if (key != IPC_PRIVATE && !(flags & IPC_CREAT))
        return -ENOENT;
    return own->len == SEGMENTS_MAX || size > room ? -ENOSPC : create(own, key, size);
}

/* The id is in a register, and the supervisor's attachment keeps it from becoming another's. */
static long use(segments *own, int id, bool attaches, int command)
{
    size_t i = 0;
    while (i < own->len && own->items[i].id != id)
        i++;
    if (i == own->len)
        return -EINVAL;
    if (attaches || command == IPC_STAT)
        return NOTICE_LET_THROUGH;
    if (command != IPC_RMID)
        return -EPERM;
    shmdt(own->items[i].attached);
    own->items[i] = own->items[--own->len];
    return 0;
}

bool segments_take(segments *own, const notice_call *c, int64_t limit)
{
    int number = c->notice.data.nr;
    const __u64 *args = c->notice.data.args;
    if (number == SCMP_SYS(shmget))
        notice_answer(c, get(own, (key_t)args[0], args[1], (int)args[2], (size_t)limit));
    else if (number == SCMP_SYS(shmat) || number == SCMP_SYS(shmctl))
        notice_answer(c, use(own, (int)args[0], number == SCMP_SYS(shmat), (int)args[1]));
    else
        return false;
    return true;
}
