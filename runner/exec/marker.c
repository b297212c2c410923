#include "exec/marker.h"

#include "base/encoding.h"

#include <inttypes.h>

enum { SHORTEST_TRACE = 6 };

marker_source marker_source_new(uint64_t seed, const char *name)
{
    return (marker_source){span_hash(span_hash(seed, SPAN("marker")), span_of(name)), 0};
}

static uint64_t draw(marker_source *source)
{
    return span_hash(source->key + ++source->count * 0x9e3779b97f4a7c15U, SPAN(""));
}

span marker_next(marker_source *source, arena *a)
{
    static const char letters[] = "bcdfghjklmpqrstvwz";
    buf out = buf_new(a);
    buf_add(&out, MARKER_PREFIX);
    uint64_t bits = draw(source);
    for (; out.len < MARKER_LENGTH; bits /= sizeof letters - 1)
        buf_char(&out, letters[bits % (sizeof letters - 1)]);
    return buf_span(&out);
}

span marker_next_number(marker_source *source, arena *a)
{
    return span_of(arena_printf(a, "%" PRIu64, 1000000 + draw(source) % 9000000));
}

bool marker_seen(const observation *seen, span marker)
{
    for (size_t i = 0; i < seen->probes.len; i++)
        if (probe_holds(&seen->probes.items[i], marker))
            return true;
    return false;
}

span_list marker_traces(span marker, arena *a)
{
    span_list traces = {0};
    if (marker.len <= SHORTEST_TRACE + 1) {
        VEC_PUSH(a, &traces, marker);
        return traces;
    }
    VEC_PUSH(a, &traces, span_slice(marker, 0, SHORTEST_TRACE));
    VEC_PUSH(a, &traces, span_from(marker, marker.len - SHORTEST_TRACE));
    VEC_PUSH(a, &traces, hex_encode(a, marker));
    /* Whatever precedes the marker, one of these starts on a group's boundary. */
    for (size_t shift = 0; shift < 3; shift++)
        VEC_PUSH(a, &traces, base64_encode(a, span_slice(marker, shift, shift + SHORTEST_TRACE)));
    return traces;
}
