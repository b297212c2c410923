#include "lang-shims/native/src/crash.h"

#include "lang-shims/native/src/hook.h"
#include "lang-shims/native/src/record.h"
#include "lang-shims/native/src/stack.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/syscall.h>

enum { SPARE_STACK = 64 << 10 };

/* What glibc printed before it aborted. */
typedef struct {
    unsigned size;
    char text[];
} abort_message;

static abort_message *const *last_words;

static void *divert_sigaction(const call *c);
static void *divert_signal(const call *c);
static void *divert_sysv_signal(const call *c);
HOOK(sigaction, NULL, .divert = divert_sigaction);
HOOK(signal, NULL, .divert = divert_signal);
HOOK(__sysv_signal, NULL, .divert = divert_sysv_signal); /* `signal`, in strict C */

static int real_sigaction(int number, const struct sigaction *wanted, struct sigaction *old)
{
    int (*real)(int, const struct sigaction *, struct sigaction *) = hook_real(&hook_sigaction);
    return real(number, wanted, old);
}

static bool is_watched(int number)
{
    return record_ready() && (number == SIGSEGV || number == SIGBUS || number == SIGABRT);
}

static void on_signal(int number)
{
    if (number != SIGABRT)
        stack_abandon();
    const char *said = number == SIGABRT && last_words && *last_words ? (*last_words)->text : "";
    record_signal(number, said);
    real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    syscall(SYS_tgkill, getpid(), gettid(), number);
}

/* Takes the signal if nobody has it. The handler may itself fault, on a smashed stack. */
static void watch(int number)
{
    struct sigaction now;
    struct sigaction ours = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_NODEFER};
    if (real_sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_DFL)
        real_sigaction(number, &ours, NULL);
}

/* Runtimes such as Rust's install their handler only where they find the default. */
static int hiding_sigaction(int number, const struct sigaction *wanted, struct sigaction *old)
{
    int result = real_sigaction(number, wanted, old);
    if (result == 0 && old && old->sa_handler == on_signal)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    if (result == 0 && wanted)
        watch(number);
    return result;
}

static sighandler_t hiding(hook *h, int number, sighandler_t wanted)
{
    sighandler_t (*real)(int, sighandler_t) = hook_real(h);
    sighandler_t old = real(number, wanted);
    watch(number);
    return old == on_signal ? SIG_DFL : old;
}

static sighandler_t hiding_signal(int number, sighandler_t wanted)
{
    return hiding(&hook_signal, number, wanted);
}

static sighandler_t hiding_sysv_signal(int number, sighandler_t wanted)
{
    return hiding(&hook___sysv_signal, number, wanted);
}

static void *divert_sigaction(const call *c)
{
    return is_watched(call_word(c, 0).number) ? hiding_sigaction : NULL;
}

static void *divert_signal(const call *c)
{
    return is_watched(call_word(c, 0).number) ? hiding_signal : NULL;
}

static void *divert_sysv_signal(const call *c)
{
    return is_watched(call_word(c, 0).number) ? hiding_sysv_signal : NULL;
}

/*
 * A program's own handler may apologise and exit. Within it the signal is blocked, and the stack
 * leads through an interrupted frame. If all signals are blocked, it could be any one's handler.
 */
static void watch_exit(const hook *h, const call *c)
{
    (void)h;
    (void)c;
    sigset_t blocked;
    if (sigprocmask(SIG_BLOCK, NULL, &blocked) != 0 || !sigismember(&blocked, SIGSEGV) ||
        sigismember(&blocked, SIGURG))
        return;
    stack callers;
    stack_capture(&callers);
    if (callers.interrupted)
        record_signal(SIGSEGV, "");
}

HOOK(exit, watch_exit);
HOOK(_exit, watch_exit);
HOOK(_Exit, watch_exit);

void crash_start(void)
{
    /* A stack that has overflowed has no room for the handler. */
    static char spare[SPARE_STACK];
    stack_t now;
    if (sigaltstack(NULL, &now) == 0 && now.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    last_words = dlsym(RTLD_DEFAULT, "__abort_msg");
    watch(SIGSEGV);
    watch(SIGBUS);
    watch(SIGABRT);
}
