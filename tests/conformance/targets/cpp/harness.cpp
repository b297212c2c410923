#include "nyx_probe.h"

int main()
{
    const char *given = getenv("NYX_PAYLOAD");
    std::string name = given ? given : "";
    __nyx_probe("sql", nyx_string("SELECT 1 WHERE name = '" + name + "'")); // sink
}
