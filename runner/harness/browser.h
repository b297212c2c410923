/* Drives an `app` target's worker as a client would: logged in, and with the cookies it was given.
 */
#ifndef NYX_HARNESS_BROWSER_H
#define NYX_HARNESS_BROWSER_H

#include "harness/worker.h"

/* Start from `{0}`. */
typedef struct {
    arena arena;
    field_list standing; /* the manifest's headers, and what the login gave */
    const char *route;   /* what it last logged in for; NULL for a new worker */
} browser;

/* For a new worker, and at the end. */
void browser_forget(browser *b);

/*
 * Sends the input where its `param`, a slot, says. If the slot has a second request, `out` is that
 * one's observation. False if the login is refused.
 */
bool browser_run(observation *out, browser *b, worker *w, room *r, const stimulus *input, arena *a,
                 failure *fail);

/* Adds the cookies that the observed response sets, replacing those of the same name. */
void browser_take_cookies(field_list *jar, const observation *seen, arena *a);

#endif
