/* Sink calls made up from a template, for the tests of oracles. */
#ifndef NYX_TESTS_JUDGING_H
#define NYX_TESTS_JUDGING_H

#include "oracle/oracle.h"

/* In the strings below, "@@" stands for the marker, which differs between attack and baseline call.
 */
typedef struct {
    const char *grammar;
    const char *sink;     /* the argument, with "{}" for each place that the input reaches */
    const char *input;    /* the attack */
    const char *received; /* what the target's filter makes of it; NULL if nothing changes */
    const char *injected; /* the part that the evidence must mark; NULL if it is no finding */
} judged_call;

/* A call with one argument, in the directory /app. */
marked_call made_up_attack(sink_kind kind, const char *grammar, const char *text, const char *input,
                           arena *a);
marked_call made_up_baseline(sink_kind kind, const char *grammar, const char *text,
                             const char *input, arena *a);

/* Fails the test unless each call, with the bare marker as its baseline call, is judged as it says.
 */
void assert_judged(const oracle *class, sink_kind kind, const judged_call *calls, size_t count);

/* Fails the test unless the class builds `attack` from the bare marker in `sink`. */
void assert_builds(const oracle *class, sink_kind kind, const char *grammar, const char *sink,
                   const char *attack);

/* One of `count` choices, from a generator that gives the same sequence on every machine. */
size_t seeded_choice(uint64_t *state, size_t count);

#endif
