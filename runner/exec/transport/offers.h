/*
 * The values that an answer offers to later requests. Where one lies is written as text:
 * "json items.0.id", or "link /boards/{}/cards/" and "link /view?id=" for what follows that in its
 * Location or in the first of its links that starts so.
 */
#ifndef NYX_EXEC_TRANSPORT_OFFERS_H
#define NYX_EXEC_TRANSPORT_OFFERS_H

#include "model/observation.h"

/* An answer, as far as offers go. */
typedef struct {
    span body, location;
} offering;

offering offering_of(const observation *seen, arena *a);

/* The places of the strings and numbers in its JSON. Of a list, only the first item's count. */
string_list offers_in_json(offering answer, arena *a);

/* The place of `field`'s value in a link to `path`, which has {name} for its variable parts. */
const char *offers_link(const char *path, const web_field *field, arena *a);

/* Gives `field` the value at its source's place. False if there is none. */
bool offers_take(web_field *field, offering answer, arena *a);

/* The latest good answer of each route that is a source. Start from `{0}`. */
typedef struct {
    arena arena;
    VEC(struct kept_answer) routes;
} offer_book;

/* From now on the route's answers are kept. Returns the latest, which may be empty. */
offering offer_book_get(offer_book *book, const char *route);
void offer_book_note(offer_book *book, const char *route, const observation *seen);
void offer_book_free(offer_book *book);

#endif
