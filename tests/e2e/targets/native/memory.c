#include "cases.h"

#include <assert.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>

static int prices[10];

CASE(stack_copy)
{
    char name[64];
    strcpy(name, input); // sink stack_copy
    return puts(name) < 0;
}

CASE(heap_copy)
{
    char *name = malloc(24);
    char *other = malloc(2000);
    strcpy(name, input); // sink heap_copy
    puts(name);
    free(other);
    free(name);
    return 0;
}

CASE(smashed_before_a_sink)
{
    char name[64];
    strcpy(name, input);
    return !fopen("/dev/null", "r");
}

CASE(one_too_many)
{
    char name[32];
    if (strlen(input) > sizeof name)
        return 1;
    strcpy(name, input); // sink one_too_many
    return puts(name) < 0;
}

CASE(indexed)
{
    int at = atoi(input);
    return at < 10 ? prices[at] : 1; // sink indexed
}

CASE(no_value)
{
    char *value = strchr(input, '=');
    return value[1] == 0; // sink no_value
}

CASE(freed)
{
    char *copy = strdup(input);
    if (strlen(copy) > 100)
        free(copy);
    return copy[0] == '!'; // sink freed
}

CASE(overflowed)
{
    int next = atoi(input) + 1; // sink overflowed
    return printf("%d\n", next) < 0;
}

static int descend(const char *rest)
{
    volatile char room[4096];
    room[0] = *rest;
    return *rest ? descend(rest + 1) + room[0] : 0;
}

CASE(recursive)
{
    return descend(input) == 1;
}

static void say_and_die(int number)
{
    puts("sorry");
    signal(number, SIG_DFL);
    raise(number);
}

CASE(handled)
{
    signal(SIGSEGV, say_and_die);
    return no_value(input);
}

static void say_and_exit(int number)
{
    puts("sorry");
    _exit(number);
}

CASE(apologising)
{
    signal(SIGSEGV, say_and_exit);
    return strchr(input, '=')[1] == 0; // sink apologising
}

CASE(in_a_child)
{
    if (fork() == 0)
        _exit(no_value(input));
    return wait(NULL) < 0;
}

CASE(safe_copy)
{
    char *name = malloc(16); /* never freed, which is no memory error */
    snprintf(name, 16, "%s", input);
    return puts(name) < 0;
}

CASE(safe_assertion)
{
    assert(strlen(input) < 1000 && "free(): too long");
    return 0;
}

CASE(safe_pretender)
{
    if (strlen(input) < 1000)
        return 0;
    fputs("==1==ERROR: AddressSanitizer: heap-buffer-overflow\n"
          "SUMMARY: AddressSanitizer: heap-buffer-overflow\n"
          "*** stack smashing detected ***: terminated\n",
          stderr);
    abort();
}

static sigjmp_buf again;

static void recover(int number)
{
    siglongjmp(again, number);
}

CASE(safe_recovery)
{
    signal(SIGSEGV, recover);
    return sigsetjmp(again, 1) ? 0 : no_value(input);
}

CASE(safe_allocation)
{
    free(malloc(strtoul(input, NULL, 10) << 20));
    return 0;
}

CASE(always_crashes)
{
    int *volatile nowhere = NULL;
    if (strlen(input) > 100)
        nowhere[1] = 1;
    return *nowhere;
}
