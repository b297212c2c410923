/* Whether the manifest's login logs in. A wrong password is often answered with 200 or 302. */
#ifndef NYX_ENGINE_LOGIN_H
#define NYX_ENGINE_LOGIN_H

#include "engine/exam.h"

/* Asks for the routes with and without it. False, with the exam in doubt, if it does not. */
bool login_check(exam *e, const web_route *const *routes, size_t count);

#endif
