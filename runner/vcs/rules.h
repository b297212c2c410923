/* The .gitignore files, before libgit2 reads them. */
#ifndef NYX_VCS_RULES_H
#define NYX_VCS_RULES_H

#include <stdbool.h>

/*
 * Whether the one in `folder` is a pipe or a device. Git would open it all the same, and might wait
 * for ever, so vcs_ignores must not be asked about anything in that folder.
 */
bool vcs_has_special_rules(const char *folder);

#endif
