#include "exec/chance.h"

#include "base/buf.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    DAY_S = 24 * 3600,
    DAYS_AHEAD = 32, /* as for a date of expiry */
    NEAR_S = 600,
    EPOCH_DIGITS = 10,
    LONGEST_EPOCH = 19, /* in nanoseconds */
};

static size_t digits_at(span text, size_t at)
{
    size_t end = at;
    while (end < text.len && isdigit((unsigned char)text.ptr[end]))
        end++;
    return end - at;
}

static bool sign_at(span text, size_t at, const char *signs)
{
    return at < text.len && text.ptr[at] && strchr(signs, text.ptr[at]);
}

static int64_t number_at(span text, size_t at, size_t digits)
{
    int64_t number = 0;
    for (size_t i = 0; i < digits; i++)
        number = number * 10 + (text.ptr[at + i] - '0');
    return number;
}

static size_t past_fraction(span text, size_t at)
{
    size_t digits = sign_at(text, at, ".,") ? digits_at(text, at + 1) : 0;
    return digits ? at + 1 + digits : at;
}

/* Reads two digits, which one of `signs` may come before. */
static bool take_pair(int *out, span text, size_t *at, const char *signs)
{
    size_t start = *at + sign_at(text, *at, signs);
    if (digits_at(text, start) < 2)
        return false;
    *out = (int)number_at(text, start, 2);
    *at = start + 2;
    return true;
}

static bool is_near(int64_t moment, time_t now)
{
    return moment > now - (int64_t)2 * DAY_S && moment < now + (int64_t)DAYS_AHEAD * DAY_S;
}

/* Each of the next three gives the length of what starts `text`, or 0. */
static size_t epoch_length(span text, time_t now)
{
    size_t digits = digits_at(text, 0);
    return digits >= EPOCH_DIGITS && digits <= LONGEST_EPOCH &&
                   is_near(number_at(text, 0, EPOCH_DIGITS), now)
               ? past_fraction(text, digits)
               : 0;
}

/* From the year down, as far as it goes. A day alone counts only if it may be today. */
static size_t date_length(span text, time_t now)
{
    struct tm date = {0};
    size_t at = 4;
    if (digits_at(text, 0) < at || !take_pair(&date.tm_mon, text, &at, "-/_") ||
        !take_pair(&date.tm_mday, text, &at, "-/_") || date.tm_mon > 12 || date.tm_mday > 31)
        return 0;
    date.tm_year = (int)number_at(text, 0, 4) - 1900;
    date.tm_mon--;
    time_t day = timegm(&date);
    size_t day_end = at;
    int unit;
    if (!take_pair(&unit, text, &at, "T _-") || !take_pair(&unit, text, &at, ":._-"))
        return !digits_at(text, day_end) && llabs(now - day - DAY_S / 2) <= DAY_S ? day_end : 0;
    take_pair(&unit, text, &at, ":._-");
    at += sign_at(text, at, "-_") && digits_at(text, at + 1) >= 3;
    return is_near(day, now) ? past_fraction(text, at + digits_at(text, at)) : 0;
}

/* In UTC, or in this machine's zone. */
static size_t clock_length(span text, time_t now)
{
    int parts[3];
    size_t at = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if ((i && !sign_at(text, at, ":")) || !take_pair(&parts[i], text, &at, ":"))
            return 0;
    struct tm local = {0};
    localtime_r(&now, &local);
    int64_t ago = now - (parts[0] * 3600 + parts[1] * 60 + parts[2]);
    return ago % DAY_S <= NEAR_S || (ago + local.tm_gmtoff) % DAY_S <= NEAR_S
               ? past_fraction(text, at)
               : 0;
}

span chance_without_times(span text, time_t now, arena *a)
{
    buf out = buf_new(a);
    size_t from = 0;
    for (size_t at = 0; at < text.len; at++) {
        span rest = span_from(text, at);
        size_t digits = digits_at(rest, 0);
        size_t length = digits ? epoch_length(rest, now) : 0;
        length = length || !digits ? length : date_length(rest, now);
        length = length || !digits ? length : clock_length(rest, now);
        if (length) {
            buf_add(&out, span_slice(text, from, at));
            buf_text(&out, "<time>");
            from = at + length;
        }
        at += length ? length - 1 : digits;
    }
    if (from == 0)
        return text;
    buf_add(&out, span_from(text, from));
    return (span){buf_string(&out), out.len};
}

static size_t apart_at(span text, size_t at, const span_list *apart)
{
    for (size_t i = 0; i < apart->len; i++)
        if (span_starts(span_from(text, at), apart->items[i]) && apart->items[i].len)
            return apart->items[i].len;
    return 0;
}

/* An execution's record has a stand-in for a pid, which the digits of a random name may equal. */
static size_t word_end(span text, size_t at, const span_list *apart)
{
    while (at < text.len && !apart_at(text, at, apart)) {
        if (span_starts(span_from(text, at), SPAN("<pid>")))
            at += strlen("<pid>");
        else if (isalnum((unsigned char)text.ptr[at]) || sign_at(text, at, "_-"))
            at++;
        else
            break;
    }
    return at;
}

chance_words chance_split(span text, const span_list *apart, arena *a)
{
    chance_words words = {0};
    size_t previous = 0;
    for (size_t at = 0, end; at < text.len; at = end) {
        end = word_end(text, at, apart);
        if (end == at) {
            size_t skipped = apart_at(text, at, apart);
            end += skipped ? skipped : 1;
            previous = skipped ? end : previous;
            continue;
        }
        span word = span_slice(text, at, end);
        uint64_t before = span_hash(1, span_slice(text, previous, at));
        if (!sign_at(text, at - 1, "<$") || !isalpha((unsigned char)word.ptr[0]))
            VEC_PUSH(a, &words, (chance_word){word, span_hash(0, word), before});
        previous = at;
    }
    return words;
}

span chance_replace(span text, const chance_words *words, size_t *places, size_t count, arena *a)
{
    buf out = buf_new(a);
    size_t *moved = ARENA_NEW(a, size_t, count);
    size_t from = 0;
    for (size_t i = 0; i <= words->len; i++) {
        bool last = i == words->len;
        size_t start = last ? text.len : (size_t)(words->items[i].text.ptr - text.ptr);
        bool joined = i && !last && start == from + 1 && sign_at(text, from, "/+.:");
        for (size_t j = 0; j < count; j++)
            if (places[j] >= from)
                moved[j] = out.len + (joined ? 0 : (places[j] < start ? places[j] : start) - from);
        buf_add(&out, span_slice(text, from, joined ? from : start));
        buf_text(&out, joined || last ? "" : CHANCE_WORD);
        from = last ? from : start + words->items[i].text.len;
    }
    for (size_t j = 0; j < count; j++)
        places[j] = moved[j];
    return (span){buf_string(&out), out.len};
}
