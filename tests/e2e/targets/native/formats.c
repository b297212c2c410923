#include "cases.h"

#include <ctype.h>
#include <err.h>
#include <error.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <syslog.h>
#include <wchar.h>

static char text[256];

static void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args); // sink wrapped
    va_end(args);
}

CASE(wrapped)
{
    say("about %s\n", input);
    snprintf(text, sizeof text, "no such user: %s\n", input);
    say(text);
    return 0;
}

CASE(bounded)
{
    snprintf(text, sizeof text, input); // sink bounded
    return 0;
}

CASE(allocated)
{
    char *made;
    return asprintf(&made, input) < 0; // sink allocated
}

CASE(logged)
{
    syslog(LOG_INFO, input); // sink logged
    return 0;
}

CASE(fatal)
{
    errx(1, input); // sink fatal
}

CASE(reported)
{
    error(0, 0, input); // sink reported
    return 0;
}

CASE(prefixed)
{
    snprintf(text, sizeof text, "[%.100s] %%d items\n", input);
    dprintf(1, text, 3); // sink prefixed
    return 0;
}

CASE(half_escaped)
{
    char *sign = strchrnul(input, '%');
    snprintf(text, sizeof text, "%.*s%s%s", (int)(sign - input), input, *sign ? "%" : "", sign);
    printf(text); // sink half_escaped
    return 0;
}

CASE(deny_listed)
{
    for (char *at = input; *at; at++)
        if (*at == '%' && at[1] && strchr("0123456789nspx", at[1]))
            return 1;
    printf(input); // sink deny_listed
    return 0;
}

CASE(shouted)
{
    for (char *at = input; *at; at++)
        *at = toupper(*at);
    printf(input); // sink shouted
    return 0;
}

CASE(wide)
{
    wchar_t format[64] = {0};
    mbstowcs(format, input, 63);
    wprintf(format); // sink wide
    return 0;
}

static void *in_thread(void *input)
{
    printf(input); // sink threaded
    return NULL;
}

CASE(threaded)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, in_thread, input) || pthread_join(thread, NULL);
}

CASE(detached)
{
    if (fork() > 0)
        return wait(NULL) < 0;
    closefrom(0);
    clearenv();
    chdir("/");
    snprintf(text, sizeof text, input); // sink detached
    return 0;
}

CASE(after_a_flood)
{
    for (int i = 0; i < 20000; i++) {
        char format[32];
        sprintf(format, "%d %%d", i);
        sprintf(text, format, i);
    }
    printf(input); // sink after_a_flood
    return 0;
}

CASE(safe_argument)
{
    char format[16];
    sprintf(format, "%%-%zus|\n", strlen(input) % 50);
    printf(format, input);
    return 0;
}

CASE(safe_escaped)
{
    char *end = stpcpy(text, "%08x ");
    for (; *input && end < text + 200; input++) {
        if (*input == '%')
            *end++ = '%';
        *end++ = *input;
    }
    strcpy(end, "%08x\n");
    printf(text, 1, 2);
    return 0;
}

CASE(safe_cut)
{
    snprintf(text, sizeof text, "%.*s%%08x", (int)(strcspn(input, "%") % 100), input);
    printf(text, 1);
    return 0;
}

CASE(safe_in_another_program)
{
    execl("/usr/bin/printf", "printf", "--", input, NULL);
    return 1;
}
