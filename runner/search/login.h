/* Whether the manifest's login logs in. A wrong password is often answered with 200 or 302. */
#ifndef NYX_SEARCH_LOGIN_H
#define NYX_SEARCH_LOGIN_H

#include "exec/target_run.h"

/* Asks for the routes with and without it. False, with the run in doubt, if it does not. */
bool login_check(target_run *e, const web_route *const *routes, size_t count);

#endif
