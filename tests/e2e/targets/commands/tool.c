/* tool ACTION [TEXT]. Without TEXT it is read from TEXT in the environment, or standard input. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ON(name) if (strcmp(argv[1], name) == 0)

static char *with(const char *format, const char *text)
{
    char *whole;
    return asprintf(&whole, format, text) < 0 ? "" : whole;
}

static int run(char *const *words)
{
    if (fork() == 0)
        _exit(execvp(words[0], words));
    return wait(NULL) < 0;
}

static const char *base(const char *text)
{
    return strrchr(text, '/') ? strrchr(text, '/') + 1 : text;
}

int main(int argc, char **argv)
{
    static char line[4096];
    char *text = argc > 2 ? argv[2] : getenv("TEXT");
    ON("from-file") text = fgets(line, sizeof line, fopen(argv[2], "r"));
    if (!text && !(text = fgets(line, sizeof line, stdin)))
        text = line;

    ON("shell") return system(with("echo hello %s", text)) != 0;
    ON("from-file") return system(with("echo hello %s", text)) != 0;
    ON("shell-cat") return system(with("cat notes/%s", text)) != 0;
    ON("two-shells") return system(with("echo one %s", text)) & system(with("echo two '%s'", text));
    ON("argv") return run((char *[]){"printf", "%s\n", text, NULL});
    ON("git") return run((char *[]){"git", "ls-remote", text, "HEAD", NULL});
    ON("git-guarded") return run((char *[]){"git", "ls-remote", "--", text, "HEAD", NULL});
    ON("cat") return run((char *[]){"cat", "--", with("notes/%s", text), NULL});
    ON("read") return open(with("notes/%s", text), O_RDONLY) < 0;
    ON("read-at") return openat(open("notes", O_RDONLY), text, O_RDONLY) < 0;
    ON("read-base") return open(with("notes/%s", base(text)), O_RDONLY) < 0;
    ON("two-reads") return open(with("notes/%s", text), 0) & open(with("images/%s", text), 0);
    ON("one-of-two")
    return open(with("notes/%s", base(text)), 0) & open(with("images/%s", text), 0);
    ON("if-exists")
    return access(with("notes/%s", text), F_OK) || open(with("notes/%s", text), 0) < 0;
    ON("stat") return stat(with("notes/%s", text), &(struct stat){0}) > 0;
    ON("unlink") return unlink(with("notes/%s", text)) != 0;
    ON("mkdir") return mkdir(with("notes/%s", text), 0755) != 0;
    ON("rename") return rename("missing", with("notes/%s", text)) != 0;
    ON("beneath")
    {
        unsigned long long how[] = {O_RDONLY, 0, 8};
        syscall(437, open("notes", O_RDONLY), text, how, sizeof how);
    }
    ON("runtime")
    {
        setlocale(LC_ALL, "");
        tzset();
        return run((char *[]){"true", NULL});
    }
    ON("catalogue") return open(with("notes/%s/messages", getenv("LANG")), O_RDONLY) < 0;
    ON("connect")
    {
        struct sockaddr_in to = {AF_INET, htons(9), {htonl(INADDR_LOOPBACK)}};
        return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to) != 0;
    }
    ON("crash") if (strlen(text) > 100) raise(SIGSEGV);
    ON("flood") for (int i = 0; i < 5000; i++) access(with("%03000d", NULL), F_OK);
    ON("forks") for (int i = 0; i < 400; i++) if (fork() == 0) _exit(sleep(20));
    ON("memory")
    for (int i = 0; i < 150; i++)
        memset(malloc(10 << 20), 1, 10 << 20), usleep(i > 100 ? 50000 : 0);
    ON("disk")
    {
        static char block[1 << 20];
        for (int fd = creat("big", 0644), i = 0; i < 300 && write(fd, block, sizeof block) > 0;)
            i++;
    }
    ON("deaf")
    {
        for (int number = 1; number < NSIG; number++)
            signal(number, SIG_IGN);
        sleep(20);
    }
    return 0;
}
