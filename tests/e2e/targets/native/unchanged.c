/* Exits with 0 only if nothing that a program can see of the shim differs from what it expects. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(truth) ((truth) ? (void)0 : (puts(#truth), exit(1)))

static char format[] = "%d %d %d %d %d %d %d %.1f %.1f %.1Lf %m";
static char text[128];

int warn(int level);

static void *keep_printing(void *unused)
{
    char own[32];
    for (char number[] = "%d";;)
        snprintf(own, sizeof own, number, 1);
    return unused;
}

static void on_signal(int number)
{
    close(open("/dev/null", O_RDONLY));
    text[0] = number;
}

int main(void)
{
    errno = ENOENT;
    sprintf(text, format, 1, 2, 3, 4, 5, 6, 7, 0.5, 1.5, 2.5L);
    EXPECT(strcmp(text, "1 2 3 4 5 6 7 0.5 1.5 2.5 No such file or directory") == 0);
    EXPECT(errno == ENOENT);

    EXPECT(warn(3) == 3);

    struct stat made;
    int first_free = dup(1);
    close(first_free);
    EXPECT(open("made", O_CREAT | O_RDONLY, 0600) == first_free);
    EXPECT(fstat(first_free, &made) == 0 && (made.st_mode & 0777) == 0600);
    EXPECT(!fopen("missing", "r") && errno == ENOENT);
    EXPECT(system(NULL) != 0);

    EXPECT(!dlerror() && !dlopen("missing.so", RTLD_NOW));
    const char *why = dlerror();
    EXPECT(sprintf(text, "%.10s", why) == 10 && strcmp(text, "missing.so") == 0);
    EXPECT(!dlsym(RTLD_DEFAULT, "PQexec"));
    EXPECT(dlsym(RTLD_NEXT, "getpid") == (void *)getpid);

    struct sigaction old;
    EXPECT(sigaction(SIGSEGV, NULL, &old) == 0 && old.sa_handler == SIG_DFL);
    EXPECT(signal(SIGABRT, on_signal) == SIG_DFL);
    EXPECT(raise(SIGABRT) == 0 && text[0] == SIGABRT);
    EXPECT(signal(SIGABRT, SIG_DFL) == on_signal);

    pthread_t thread;
    pthread_create(&thread, NULL, keep_printing, NULL);
    for (int i = 0, status; i < 4; i++) {
        if (fork() == 0) {
            fopen("missing", "r");
            abort();
        }
        EXPECT(wait(&status) > 0 && WTERMSIG(status) == SIGABRT);
    }
    return 0;
}
