/* What a scanner's rule claims, as the bug classes whose proof would bear it out. */
#ifndef NYX_VERIFY_CLAIM_H
#define NYX_VERIFY_CLAIM_H

#include "model/probe.h"

/* A bit for each class. */
typedef uint32_t class_set;

/* Start from `{0}`. */
typedef struct {
    class_set classes;
    uint16_t cwe;  /* the first that gave a class, or else the first; 0 if there is none */
    bool specific; /* some CWE says more than "bad input" */
} claim;

/* Takes "external/cwe/cwe-078", "CWE-78: Improper ..." and the like, and ignores other tags. */
void claim_add_tag(claim *c, span tag);
void claim_add_cwe(claim *c, size_t cwe);

/* Where no CWE says what the flaw is, the words of the rule's name or message may. */
void claim_add_words(claim *c, span text);

/* The names point to static text. */
string_list claim_class_names(class_set classes, arena *a);
class_set claim_classes_named(const string_list *names);
bool claim_has_class(class_set classes, const char *name);

/* Whether a call of this kind is one that such a rule is about. */
bool claim_has_sink(class_set classes, sink_kind kind);

#endif
