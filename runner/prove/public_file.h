/* Tells a climb in a URL's path that stays within what a static file server gives to anyone. */
#ifndef NYX_PROVE_PUBLIC_FILE_H
#define NYX_PROVE_PUBLIC_FILE_H

#include "prove/judge.h"

/*
 * Whether the application makes the hit's call, on the same file, when it is asked for the attack's
 * URL with the climb taken out. `/docs/../a` then gains nothing over `/a`. May run that request.
 */
bool public_file(target_run *e, const attempt *try, const hit *found, arena *a);

#endif
