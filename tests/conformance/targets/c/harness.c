#include "nyx_probe.h"

#include <stdio.h>

int main(void)
{
    char statement[512];
    snprintf(statement, sizeof statement, "SELECT 1 WHERE name = '%s'", getenv("NYX_PAYLOAD"));
    __nyx_probe("sql", nyx_string(statement)); // sink
    return 0;
}
