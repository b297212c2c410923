/* The limit of any warm worker: sends inputs to a program, reads a record for each, prints the
 * rate. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { WARM_UP = 2000, INPUTS = 15000 };

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    int down[2];
    int up[2];
    if (argc < 2 || pipe(down) != 0 || pipe(up) != 0)
        return 2;
    if (fork() == 0) {
        dup2(down[0], STDIN_FILENO);
        dup2(up[1], STDOUT_FILENO);
        close(down[1]);
        execv(argv[1], argv + 1);
        _exit(127);
    }
    close(up[1]);
    double started = 0;
    for (int i = -WARM_UP; i < INPUTS; i++) {
        char text[4096];
        size_t size = (size_t)snprintf(text, sizeof text, "%d' OR nyxbcdfgh --", i);
        if (i == 0)
            started = seconds();
        if (write(down[1], text, size) < 0 || read(up[0], text, sizeof text) <= 0)
            return 1;
    }
    printf("%.0f\n", INPUTS / (seconds() - started));
    return 0;
}
