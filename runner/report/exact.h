/*
 * Bytes in JSON, there and back. JSON cannot hold bytes that are not UTF-8, so a member that has
 * some is followed by KEY_b64, which has them exactly. Faults in reading go to the document.
 */
#ifndef NYX_REPORT_EXACT_H
#define NYX_REPORT_EXACT_H

#include "base/json_writer.h"
#include "model/document.h"

void exact_put(json_writer *w, const char *key, span data);
void exact_put_text(json_writer *w, const char *key, const char *text); /* NULL is null */
void exact_put_list(json_writer *w, const char *key, const span_list *list);
void exact_put_texts(json_writer *w, const char *key, const string_list *list);
/* As sixteen hexadecimal digits, since many readers round large numbers. */
void exact_put_hash(json_writer *w, const char *key, uint64_t hash);

/* The member, or NULL if it is null. */
const json *exact_member(const json *object, const char *key);

/* One that is absent or null reads as empty, NULL or 0. */
span exact_get(document *doc, const json *object, const char *key);
const char *exact_get_text(document *doc, const json *object, const char *key);
span_list exact_get_list(document *doc, const json *object, const char *key);
string_list exact_get_texts(document *doc, const json *object, const char *key);
uint64_t exact_get_hash(document *doc, const json *object, const char *key);
uint64_t exact_get_count(document *doc, const json *object, const char *key, uint64_t most);
bool exact_get_flag(document *doc, const json *object, const char *key);

/* The same for text that must be there. It is "" after a fault. */
const char *exact_require_text(document *doc, const json *object, const char *key);

#endif
