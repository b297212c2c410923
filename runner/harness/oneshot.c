#include "harness/oneshot.h"

#include "base/clock.h"
#include "base/encoding.h"

bool oneshot_run(observation *out, room *r, const stimulus *input, arena *a, failure *fail)
{
    span bytes = room_inward(r, input->input, a);
    sandbox_command command = room_command(r, &r->plan->argv, &r->plan->env, a);
    if (!span_has(bytes, SPAN("\0")))
        VEC_PUSH(a, &command.env, arena_printf(a, "NYX_PAYLOAD=%.*s", SPAN_FMT(bytes)));
    VEC_PUSH(a, &command.env, arena_printf(a, "NYX_PAYLOAD_B64=%s", base64_encode(a, bytes).ptr));
    VEC_PUSH(a, &command.env, arena_printf(a, "NYX_PAYLOAD_ID=%s", input->id));

    error err;
    if (!process_start(&r->process, r->box, command, &err))
        return failure_set(fail, "load_failed", "%s", room_outward(r, span_of(err.message), a).ptr);
    room_stop(out, r, room_await(r, -1, clock_ms() + r->plan->timeout_ms, input->linger_ms), a);
    channel_drain(out, &r->channel, input->marker, a);
    return true;
}
