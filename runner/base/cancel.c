#include "base/cancel.h"

#include "base/span.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

static int event = -1;
static atomic_int caught;

static void on_signal(int number)
{
    int saved = errno;
    int none = 0;
    atomic_compare_exchange_strong(&caught, &none, number);
    eventfd_write(event, 1);
    errno = saved;
}

bool cancel_install(error *err)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (event < 0)
        return error_errno(err, "cannot watch for signals");
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction old;
        sigaction(signals[i], &action, &old);
        if (signals[i] == SIGHUP && old.sa_handler == SIG_IGN) /* under nohup */
            sigaction(SIGHUP, &old, NULL);
    }
    return true;
}

int cancel_fd(void)
{
    return event;
}

int cancel_signal(void)
{
    return caught;
}
