/*
 * The custom mutator that afl-fuzz loads. It hands on the fuzz loop's hints, and otherwise edits an
 * input word by word, so that markers stay whole.
 */
#include "fuzz/mutator_shm.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { OWN_EDITS = 192, MOST_HINTS = 4096, MAX_STACKED = 3, NUMBER_BYTES = 24 };

typedef struct {
    mutator_shm *shm;
    uint64_t state;
    int edits_left; /* for the present entry of the queue */
    unsigned char text[FUZZ_MAX_INPUT];
    size_t len;
    const unsigned char *other; /* another entry of the queue */
    size_t other_len;
} mutator;

typedef struct {
    size_t start, end;
} range;

void *afl_custom_init(void *afl, unsigned seed);
void afl_custom_deinit(void *data);
uint32_t afl_custom_fuzz_count(void *data, const unsigned char *input, size_t size);
size_t afl_custom_fuzz(void *data, const unsigned char *input, size_t size, unsigned char **out,
                       const unsigned char *other, size_t other_size, size_t most);

static size_t below(mutator *m, size_t limit)
{
    m->state = m->state * 6364136223846793005U + 1442695040888963407U;
    return limit ? (size_t)(m->state >> 33) % limit : 0;
}

/* The word, or the single other byte, at a random place. It is empty at the end. */
static range pick_in(mutator *m, const unsigned char *text, size_t len)
{
    size_t first = m->shm->selector < len ? m->shm->selector : len;
    size_t at = first + below(m, len - first + 1);
    range word = {at, at + (at < len)};
    if (at == len || !isalnum(text[at]))
        return word;
    while (word.start > first && isalnum(text[word.start - 1]))
        word.start--;
    while (word.end < len && isalnum(text[word.end]))
        word.end++;
    return word;
}

static range pick(mutator *m)
{
    return pick_in(m, m->text, m->len);
}

static range pick_several(mutator *m, const unsigned char *text, size_t len)
{
    range one = pick_in(m, text, len);
    range two = pick_in(m, text, len);
    return (range){one.start < two.start ? one.start : two.start,
                   one.end > two.end ? one.end : two.end};
}

/* A word, or the gap before or after it. */
static range pick_place(mutator *m)
{
    range word = pick(m);
    const range places[] = {word, {word.start, word.start}, {word.end, word.end}};
    return places[below(m, 3)];
}

static void put(mutator *m, range place, const void *bytes, size_t size)
{
    if (m->len - (place.end - place.start) + size > sizeof m->text)
        return;
    memmove(m->text + place.start + size, m->text + place.end, m->len - place.end);
    memcpy(m->text + place.start, bytes, size);
    m->len = m->len - (place.end - place.start) + size;
}

static void put_marker(mutator *m)
{
    put(m, pick_place(m), FUZZ_MARKER, sizeof FUZZ_MARKER - 1);
}

static void put_word(mutator *m)
{
    const shm_token *word = &m->shm->words.items[below(m, m->shm->words.count)];
    put(m, pick_place(m), word->bytes, word->len);
}

/* As it is, or escaped for a URL or for the JSON that the input seems to be. */
static void put_attack(mutator *m)
{
    const shm_token *attack = &m->shm->attacks.items[below(m, m->shm->attacks.count)];
    const unsigned char *marker = memmem(m->text, m->len, FUZZ_MARKER, sizeof FUZZ_MARKER - 1);
    range place = pick_place(m);
    if (marker && marker >= m->text + m->shm->selector && below(m, 2))
        place =
            (range){(size_t)(marker - m->text), (size_t)(marker - m->text) + strlen(FUZZ_MARKER)};
    bool quoted = memchr(m->text, '"', place.start) && below(m, 4);
    bool percent = below(m, 8) == 0;
    char text[SHM_TOKEN_BYTES * 6 + 1];
    size_t len = 0;
    for (size_t i = 0; i < attack->len; i++) {
        unsigned char c = (unsigned char)attack->bytes[i];
        if (percent && !isalnum(c))
            len += (size_t)sprintf(text + len, "%%%02X", c);
        else if (quoted && (c == '"' || c == '\\' || c < ' '))
            len += (size_t)sprintf(text + len, "\\u%04x", c);
        else
            text[len++] = (char)c;
    }
    put(m, place, text, len);
}

static void put_sign(mutator *m)
{
    static const char SIGNS[] = " \n\t'\"`\\/.,:;|&=?#@$%<>(){}[]-+*!~^_";
    put(m, pick_place(m), &SIGNS[below(m, sizeof SIGNS - 1)], 1);
}

/* Also inside a word, unless that is a marker. */
static void put_byte(mutator *m)
{
    unsigned char byte = (unsigned char)(below(m, 4) ? ' ' + below(m, 95) : below(m, 256));
    range place = below(m, 2) ? pick(m) : pick_place(m);
    size_t size = place.end - place.start;
    if (size && !memmem(m->text + place.start, size, FUZZ_MARKER, sizeof FUZZ_MARKER - 1)) {
        place.start += below(m, size);
        place.end = place.start + 1;
    }
    put(m, place, &byte, 1);
}

/* Structure needs several pieces at once, none of which shows anything new alone. */
static void put_phrase(mutator *m)
{
    range place = pick_place(m);
    for (size_t pieces = 2 + below(m, 4); pieces; pieces--, place.end = place.start) {
        const shm_token *word = &m->shm->words.items[below(m, m->shm->words.count)];
        if (below(m, 4))
            put(m, place, word->bytes, word->len);
        else
            put(m, place, FUZZ_MARKER, sizeof FUZZ_MARKER - 1);
    }
}

static void put_letters(mutator *m)
{
    char letters[16];
    size_t count = 1 + below(m, 1 + below(m, sizeof letters));
    char first = below(m, 4) ? 'a' : 'A';
    for (size_t i = 0; i < count; i++)
        letters[i] = (char)(first + (char)below(m, 26));
    put(m, pick_place(m), letters, count);
}

/* Near the number that is there, or a new one of any size. */
static void put_number(mutator *m)
{
    range place = pick(m);
    for (int tries = 0; tries < 3 && (place.start == m->len || !isdigit(m->text[place.start]));
         tries++)
        place = pick(m);
    char text[NUMBER_BYTES] = {0};
    size_t size = place.end - place.start;
    memcpy(text, m->text + place.start, size < 16 ? size : 16);
    long long number = strtoll(text, NULL, 10);
    size_t reach = (size_t)4 << below(m, 10);
    if (number && below(m, 4))
        number += (long long)below(m, 2 * reach + 1) - (long long)reach;
    else
        number = (long long)below(m, (size_t)2 << below(m, 24));
    put(m, place, text, (size_t)snprintf(text, sizeof text, "%lld", number));
}

static void take_out(mutator *m)
{
    put(m, below(m, 2) ? pick(m) : pick_several(m, m->text, m->len), "", 0);
}

static void repeat(mutator *m)
{
    unsigned char copy[FUZZ_MAX_INPUT];
    range part = pick_several(m, m->text, m->len);
    memcpy(copy, m->text + part.start, part.end - part.start);
    put(m, (range){part.end, part.end}, copy, part.end - part.start);
}

static void cross(mutator *m)
{
    range part = pick_several(m, m->other, m->other_len);
    if (m->other)
        put(m, pick_place(m), m->other + part.start, part.end - part.start);
}

static void (*const EDITS[])(mutator *m) = {
    put_marker, put_word, put_word,    put_attack, put_attack, put_attack,
    put_sign,   put_sign, put_letters, put_number, put_number, take_out,
    repeat,     cross,    put_byte,    put_byte,   put_phrase,
};

/* A number that gave the length of what followed it, `before` bytes ago, is made to do so again. */
static void mend_length(mutator *m, size_t before)
{
    for (size_t at = m->shm->selector; at < m->len; at++) {
        range digits = {at, at};
        size_t number = 0;
        while (digits.end < m->len && isdigit(m->text[digits.end]) && number < FUZZ_MAX_INPUT)
            number = number * 10 + (size_t)(m->text[digits.end++] - '0');
        size_t slack = before - digits.end - number;
        if (number && before >= digits.end + number && slack <= 2 && m->len >= digits.end + slack) {
            char text[NUMBER_BYTES];
            put(m, digits, text,
                (size_t)snprintf(text, sizeof text, "%zu", m->len - digits.end - slack));
            return;
        }
        at = digits.end;
    }
}

void *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    const char *fd = getenv(SHM_VARIABLE);
    mutator *m = calloc(1, sizeof *m);
    void *shared = mmap(NULL, sizeof(mutator_shm), PROT_READ | PROT_WRITE, MAP_SHARED,
                        fd ? (int)strtol(fd, NULL, 10) : -1, 0);
    if (!m || shared == MAP_FAILED) {
        fputs("this mutator works only under nyx-dyn fuzz\n", stderr);
        abort();
    }
    m->shm = shared;
    m->state = seed;
    return m;
}

void afl_custom_deinit(void *data)
{
    munmap(((mutator *)data)->shm, sizeof(mutator_shm));
    free(data);
}

/* Hints bring further hints, so this leaves room for many. Turns that are left over are skipped. */
uint32_t afl_custom_fuzz_count(void *data, const unsigned char *input, size_t size)
{
    (void)input, (void)size;
    ((mutator *)data)->edits_left = OWN_EDITS;
    return OWN_EDITS + MOST_HINTS;
}

static void edit(mutator *m, const unsigned char *input, size_t size)
{
    m->len = shm_take(m->text, &m->shm->guesses);
    if (m->len)
        return;
    m->len = size < sizeof m->text ? size : sizeof m->text;
    memcpy(m->text, input, m->len);
    for (size_t edits = 1 + below(m, 1 + below(m, MAX_STACKED)); edits; edits--)
        EDITS[below(m, sizeof EDITS / sizeof *EDITS)](m);
    if (below(m, 2))
        mend_length(m, size);
}

static void fill_batch(mutator *m, const unsigned char *input, size_t size)
{
    shm_batch *v = &m->shm->batch;
    size_t end = 0;
    for (v->count = 0; v->count < v->wanted && end + sizeof m->text <= sizeof v->bytes;) {
        edit(m, input, size);
        memcpy(v->bytes + end, m->text, m->len);
        end += m->len;
        v->ends[v->count++] = (uint32_t)end;
    }
}

size_t afl_custom_fuzz(void *data, const unsigned char *input, size_t size, unsigned char **out,
                       const unsigned char *other, size_t other_size, size_t most)
{
    mutator *m = data;
    *out = m->text;
    m->len = shm_take(m->text, &m->shm->hints);
    m->shm->hinted = m->len > 0;
    if (m->len == 0 && m->edits_left > 0) {
        /* With a batch, a turn takes longer, and the rest of the queue waits. */
        if (m->shm->guesses.read == m->shm->guesses.written)
            m->edits_left -= m->shm->batch.wanted ? 2 : 1;
        m->other = other;
        m->other_len = other ? other_size : 0;
        fill_batch(m, input, size);
        edit(m, input, size);
    }
    return m->len < most ? m->len : most;
}
