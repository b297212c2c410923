#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char line[200] = {0}, command[256];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    if (line[0] == '{')
        if (line[1] == '}')
            if (line[2] == '~') {
                snprintf(command, sizeof command, "echo %s", line + 3);
                return system(command) != 0;
            }
    return 0;
}
