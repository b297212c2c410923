#include "exec/budget.h"

#include "base/clock.h"

enum {
    QUICK_MS = 50,
    BUDGET_TIMEOUTS = 20,
    LEAST_BUDGET_MS = 60000,
    TIGHT_SHARE = 10, /* of the budget */
    TURN_SHARE = 4,   /* of what is left of --time */
};

budget budget_new(const run_options *options, unsigned timeout_ms)
{
    int64_t now = clock_ms();
    int64_t usual = (int64_t)timeout_ms * BUDGET_TIMEOUTS;
    usual = usual > LEAST_BUDGET_MS ? usual : LEAST_BUDGET_MS;
    return (budget){
        .options = options,
        .allowed_ms = options->budget_ms ? options->budget_ms : usual,
        .turn_ends = options->deadline_ms ? now + (options->deadline_ms - now) / TURN_SHARE : 0,
    };
}

int64_t budget_charge(budget *b, int64_t took_ms)
{
    int64_t slow_ms = took_ms > QUICK_MS ? took_ms - QUICK_MS : 0;
    b->slow_ms += slow_ms;
    return slow_ms;
}

bool budget_is_tight(const budget *b, int64_t slow_ms)
{
    return slow_ms > b->allowed_ms / TIGHT_SHARE;
}

budget_state budget_check(budget *b, int64_t slow_ms)
{
    const run_options *options = b->options;
    if (options->give_way && !b->gave_way &&
        (budget_is_tight(b, b->slow_ms) || (b->turn_ends && clock_ms() >= b->turn_ends))) {
        b->gave_way = true;
        options->give_way(options->queue);
    }
    if (options->deadline_ms)
        return clock_ms() >= options->deadline_ms ? BUDGET_RUN_OVER : BUDGET_LEFT;
    return slow_ms > b->allowed_ms ? BUDGET_SPENT : BUDGET_LEFT;
}

gap budget_gap(const budget *b, budget_state state, arena *a)
{
    if (state == BUDGET_RUN_OVER)
        return (gap){GAP_LIMIT, "time", .reason = "--time was up before it had all its inputs",
                     .remedy = "Raise --time, or split the run with --shard."};
    return (gap){
        GAP_LIMIT, "budget",
        .reason = arena_printf(a, "it is slow, and did not get through its inputs in %.3g s",
                               (double)b->allowed_ms / 1000),
        .remedy = "Raise its \"timeout_ms\", which the budget follows, or give the run a --time, "
                  "which replaces the budget."};
}
