#include "observe/system/stores.h"

bool stores_take(store_signs *out, const system_call *call, arena *a)
{
    if (call->facts.kind == CALL_SEND) {
        VEC_PUSH(a, &out->sent,
                 (sending){call->args.items[0], call->args.items[1], call->args.len > 2});
        return true;
    }
    /* SQLite looks for a journal before it reads a file, in whatever program it is built into. */
    if (call->facts.kind == CALL_ASK && call->args.len)
        out->sqlite |= span_ends(call->args.items[0], SPAN("-journal"));
    return false;
}
