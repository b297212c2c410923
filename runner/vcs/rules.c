#include "vcs/rules.h"

#include "base/path.h"

#include <sys/stat.h>

bool vcs_has_special_rules(const char *folder)
{
    SCOPED_ARENA a = {0};
    struct stat found;
    return stat(path_join(&a, folder, ".gitignore"), &found) == 0 && !S_ISREG(found.st_mode) &&
           !S_ISDIR(found.st_mode);
}
