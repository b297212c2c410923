#include "exec/transport/converse.h"

#include "base/buf.h"
#include "base/file.h"

#include <sys/ioctl.h>

#define END_OF_FILE "\004"

bool converse_types_input(const dialogue *d)
{
    for (size_t i = 0; i < d->turns.len; i++)
        if (d->turns.items[i].kind == TURN_TYPE && span_has(d->turns.items[i].text, INPUT_HOLE))
            return true;
    return false;
}

static wait_result take_turn(conversation *c, process *p, const turn *t, span input,
                             int64_t deadline, arena *a)
{
    span text = span_replace(a, t->text, INPUT_HOLE, input);
    switch (t->kind) {
    case TURN_WAIT:
        return process_expect(p, p->terminal ? span_replace(a, text, SPAN("\r"), SPAN("")) : text,
                              deadline);
    case TURN_TYPE:
        return process_write(p, p->input, text, deadline);
    case TURN_RESIZE:
        ioctl(p->input, TIOCSWINSZ, &(struct winsize){t->size.rows, t->size.cols, 0, 0});
        break;
    case TURN_SIGNAL:
        c->signals |= (uint64_t)1 << t->signal;
        sandbox_signal(p->box, t->signal);
        break;
    }
    return WAIT_READY;
}

conversation converse(process *p, const dialogue *d, span input, span unasked, int64_t deadline,
                      arena *a)
{
    conversation c = {.waited = WAIT_READY};
    if (unasked.ptr) {
        c.waited = process_write(p, p->input, unasked, deadline);
        if (c.waited == WAIT_READY)
            c.waited = process_write(p, p->input, SPAN("\n"), deadline);
    }
    for (size_t i = 0; i < d->turns.len && c.waited == WAIT_READY; i++) {
        c.waited = take_turn(&c, p, &d->turns.items[i], input, deadline, a);
        c.stuck = c.waited == WAIT_READY ? NULL : &d->turns.items[i];
    }
    if (!p->terminal)
        fd_close(&p->input);
    else if (d->turns.len == 0 && unasked.ptr && c.waited == WAIT_READY)
        c.waited = process_write(p, p->input, SPAN(END_OF_FILE), deadline);
    return c;
}
