#include "cases.h"

#include <fcntl.h>
#include <fstream>
#include <spawn.h>
#include <string>
#include <sys/wait.h>

namespace shop {
struct Tools {
    int run(const std::string &name)
    {
        auto start = [&](const std::string &command) {
            return system(command.c_str()); // sink member
        };
        return start("echo " + name);
    }
};
}

CASE(member)
{
    return shop::Tools().run(input) != 0;
}

CASE(listed)
{
    std::string command = std::string("echo \"") + input + "\"";
    if (vfork() == 0)
        _exit(execlp("sh", "sh", "-e", "-u", "-f", "-C", "-c", command.c_str(), NULL)); // sink listed
    return wait(NULL) < 0;
}

CASE(spawned)
{
    std::string command = std::string("echo ") + input;
    char *args[] = {(char *)"sh", (char *)"-c", command.data(), NULL};
    pid_t child;
    posix_spawnp(&child, "sh", NULL, NULL, args, environ); // sink spawned
    return wait(NULL) < 0;
}

CASE(streamed)
{
    std::ifstream page(std::string("pages/") + input); // sink streamed
    return !page;
}

CASE(opened)
{
    std::string path = std::string("pages/") + input;
    return open(path.c_str(), O_RDONLY) < 0; // sink opened
}

CASE(safe_exception)
{
    return std::string("ab").at(std::stoul(input)) == 0;
}
