/* The tokens that the SQL and programming-language lexers share, and a cursor to make them. */
#ifndef NYX_ORACLE_LEX_TOKEN_H
#define NYX_ORACLE_LEX_TOKEN_H

#include "base/arena.h"

typedef enum {
    TOKEN_WORD,    /* a name, a number or a constant such as `null` */
    TOKEN_KEYWORD, /* a word that makes syntax */
    TOKEN_PUNCT,   /* one byte of an operator or a bracket */
    TOKEN_QUOTED,  /* a string, a quoted name, or a stretch of a string between its fields */
    TOKEN_REGEX,
    TOKEN_COMMENT, /* with the line break that ends it, if one does */
} token_kind;

/* Space gives no token. */
typedef struct {
    token_kind kind;
    size_t start, end; /* with prefix and delimiters */
    span closer;       /* what ends a string, regex or comment; points into the text or is static */
    bool unclosed;     /* the text or the line ended first, where that is an error */
    bool has_fields;   /* a string in which code can be embedded */
    bool calls;        /* opens the arguments of a call */
} token;

typedef VEC(token) token_list;

static inline span token_text(span text, const token *t)
{
    return span_slice(text, t->start, t->end);
}

/* Whether the token's inside is data or ignored, not syntax. */
static inline bool token_encloses(const token *t)
{
    return t->kind == TOKEN_QUOTED || t->kind == TOKEN_REGEX || t->kind == TOKEN_COMMENT;
}

/* Whether `t`, which may be NULL, is punctuation and one of the bytes in `any`. */
bool token_is_punct(span text, const token *t, const char *any);

/* The index of the first token that ends after `offset`, or the list's length. */
size_t token_index(const token_list *tokens, size_t offset);

/* The nearest token before `index` that is no comment, or NULL. */
const token *token_before(const token_list *tokens, size_t index);

/* Whether a string, regex or comment that began before `start` ends in the bytes up to `end`. */
bool tokens_left_enclosure(const token_list *tokens, size_t start, size_t end);

/* Whether everything that is opened is closed, brackets in their order. */
bool tokens_balanced(span text, const token_list *tokens, arena *a);

/* Whether `word` is one of the space-separated `words`, which may be NULL. */
bool word_among(span word, const char *words);

/* A lexer's place in its text. Tokens belong to `arena`. */
typedef struct {
    span text;
    size_t at;
    token_list tokens;
    arena *arena;
} scanner;

static inline bool scan_more(const scanner *s)
{
    return s->at < s->text.len;
}

/* The byte `ahead` of the cursor, or NUL past the end. */
static inline char scan_peek(const scanner *s, size_t ahead)
{
    if (s->at + ahead >= s->text.len)
        return '\0';
    return s->text.ptr[s->at + ahead];
}

/* Whether `c` is one of the bytes in `any`. NUL never is. */
bool byte_among(char c, const char *any);
/* Letters, digits, the underscore and all that is not ASCII. */
bool byte_in_word(char c);

/* Moves on by `count` bytes, or to the end. */
void scan_skip(scanner *s, size_t count);
/* Moves past `expected` if it is next. */
bool scan_take(scanner *s, span expected);
/* Moves past the bytes that are in `any`. */
void scan_any(scanner *s, const char *any);

/* Moves past word bytes and those in `also`. */
void scan_word(scanner *s, const char *also);
/* Moves past the next `closer`, or to the end if there is none. */
bool scan_past(scanner *s, span closer);
/* Moves past the next of the bytes in `breaks`, or to the end. */
void scan_line(scanner *s, const char *breaks);
/* Whether a `(` is next, after a word or one of the punctuation in `callee_ends`. */
bool scan_at_call(const scanner *s, const char *callee_ends);
/* The tokens of `text`, for a lexer that keeps no state: `next` must move the cursor on. */
token_list scan_tokens(span text, void (*next)(scanner *s), arena *a);
/* Adds `t`, ending at the cursor. */
void scan_emit(scanner *s, token t);

#endif
