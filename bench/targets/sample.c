/* sample read|shell TEXT: about the least that a program can do and still reach a sink. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    if (strcmp(argv[1], "read") == 0) {
        char path[256];
        snprintf(path, sizeof path, "notes/%s", argv[2]);
        return puts(fopen(path, "r") ? "found" : "missing") < 0;
    }
    if (fork() == 0)
        _exit(execl("/bin/sh", "sh", "-c", "echo \"$1\"", "sh", argv[2], NULL));
    return wait(NULL) < 0;
}
