/*
 * The kernel's half of --tls-trace. A call's arguments are noted on entry and its bytes are copied
 * on return, by the count that it really moved, so a partial or repeated write is seen once.
 */
#include "bpf/tls_event.h"

#include <asm/ptrace.h>
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

/* The kernel lends its helpers for reading memory only under a licence that suits its own. */
char LICENSE[] SEC("license") = "Dual MIT/GPL";

enum { PIECE = 256 << 10, SET_SERVER_NAME = 55 /* SSL_CTRL_SET_TLSEXT_HOSTNAME */ };

/* Calls nest when TLS runs inside TLS, so the stack pointer tells them apart. */
typedef struct {
    __u64 thread, stack;
} call_key;

typedef struct {
    __u64 connection, bytes, third, fourth;
} call_arguments;

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, TLS_MAX_WATCHES);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(tls_slot));
} slots SEC(".maps");

/* A thread that is killed in a call leaves its entry behind, until that is the oldest. */
struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, 16384);
    __uint(key_size, sizeof(call_key));
    __uint(value_size, sizeof(call_arguments));
} calls SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, TLS_RING_BYTES);
} events SEC(".maps");

/* The slot that watches this process, or -1. Not static, so that it is verified only once. */
__noinline int slot_index(void)
{
    for (__u32 i = 0; i < TLS_MAX_WATCHES; i++) {
        __u32 key = i;
        const tls_slot *slot = bpf_map_lookup_elem(&slots, &key);
        struct bpf_pidns_info inside;
        if (!slot || !slot->watch)
            break;
        if (bpf_get_ns_current_pid_tgid(slot->device, slot->inode, &inside, sizeof inside) == 0)
            return inside.tgid == 1 ? -1 : (int)i;
    }
    return -1;
}

static __always_inline tls_slot *own_slot(void)
{
    int index = slot_index();
    return bpf_map_lookup_elem(&slots, &index);
}

static __always_inline int emit_in(__u64 room, __u32 watch, __u32 kind, __u64 connection,
                                   __u64 bytes, __u64 size)
{
    tls_event *event = bpf_ringbuf_reserve(&events, sizeof *event + room, 0);
    if (!event)
        return 0;
    *event = (tls_event){connection, (__u32)(bpf_get_current_pid_tgid() >> 32), watch, kind,
                         (__u32)size};
    /* The compiler must not drop the test below, which shows the verifier the bound. */
    asm volatile("" : "+r"(size));
    if (size > room || bpf_probe_read_user(event + 1, (__u32)size, (const void *)bytes) != 0) {
        bpf_ringbuf_discard(event, 0);
        return 0;
    }
    bpf_ringbuf_submit(event, 0);
    return 1;
}

/* Whether the event is in the ring. Room there is reserved only by sizes fixed in advance. */
__noinline int emit(__u32 watch, __u32 kind, __u64 connection, __u64 bytes, __u64 size)
{
    if (size <= 256)
        return emit_in(256, watch, kind, connection, bytes, size);
    if (size <= 2 << 10)
        return emit_in(2 << 10, watch, kind, connection, bytes, size);
    if (size <= 16 << 10)
        return emit_in(16 << 10, watch, kind, connection, bytes, size);
    if (size <= 64 << 10)
        return emit_in(64 << 10, watch, kind, connection, bytes, size);
    return emit_in(PIECE, watch, kind, connection, bytes, size);
}

static __always_inline void emit_all(tls_slot *slot, __u32 kind, __u64 connection, __u64 bytes,
                                     __u64 size)
{
    for (int i = 0; i < TLS_RING_BYTES / PIECE; i++) {
        __u64 piece = size < PIECE ? size : PIECE;
        if (!emit((__u32)slot->watch, kind, connection, bytes, piece))
            break;
        if (piece == size)
            return;
        bytes += piece;
        size -= piece;
    }
    __sync_fetch_and_add(&slot->drops, 1);
}

SEC("uprobe")
int on_entry(struct pt_regs *registers)
{
    __u64 call = bpf_get_attach_cookie(registers);
    if (call == TLS_CALL_CONTROL && (int)PT_REGS_PARM2(registers) != SET_SERVER_NAME)
        return 0;
    tls_slot *slot = own_slot();
    call_arguments noted = {PT_REGS_PARM1(registers), PT_REGS_PARM2(registers),
                            PT_REGS_PARM3(registers), PT_REGS_PARM4(registers)};
    if (!slot || !noted.connection)
        return 0;
    call_key key = {bpf_get_current_pid_tgid(), call == TLS_CALL_FLUSH ? 0 : PT_REGS_SP(registers)};
    if (call == TLS_CALL_FREE)
        emit_all(slot, TLS_FREED, noted.connection, 0, 0);
    else
        bpf_map_update_elem(&calls, &key, &noted, BPF_ANY);
    return 0;
}

/* Read on return like everything else: only then is its page sure to be in memory. */
static __always_inline void emit_name(const tls_slot *slot, __u64 call, const call_arguments *noted)
{
    char text[TLS_MAX_NAME];
    __u64 name = noted->third, size = noted->fourth;
    if (call == TLS_CALL_CONTROL) {
        name = noted->fourth;
        size = (__u64)bpf_probe_read_user_str(text, sizeof text, (const void *)name) - 1;
    }
    if (noted->connection && size < TLS_MAX_NAME)
        emit((__u32)slot->watch, TLS_NAMED, noted->connection, name, size);
}

static __always_inline __u64 stack_at_entry(const struct pt_regs *registers)
{
#ifdef __TARGET_ARCH_x86
    return PT_REGS_SP(registers) - sizeof(__u64); /* the return address has been popped */
#else
    return PT_REGS_SP(registers);
#endif
}

SEC("uretprobe")
int on_return(struct pt_regs *registers)
{
    tls_slot *slot = own_slot();
    if (!slot)
        return 0;
    __u64 call = bpf_get_attach_cookie(registers);
    call_key flush = {bpf_get_current_pid_tgid(), 0};
    if (call == TLS_CALL_FLUSH) {
        bpf_map_delete_elem(&calls, &flush);
        return 0;
    }

    int result = (int)PT_REGS_RC(registers);
    call_key key = {flush.thread, stack_at_entry(registers)};
    const call_arguments *found = bpf_map_lookup_elem(&calls, &key);
    call_arguments noted = found ? *found : (call_arguments){0};
    bpf_map_delete_elem(&calls, &key);
    if (call == TLS_CALL_CONTROL || call == TLS_CALL_NAME) {
        emit_name(slot, call, &noted);
        return 0;
    }
    const call_arguments *flushing = bpf_map_lookup_elem(&calls, &flush);
    if (result <= 0 || (flushing && flushing->connection == noted.connection))
        return 0;

    __u64 size = (__u64)result;
    int counted_apart = call == TLS_CALL_WRITE_EX || call == TLS_CALL_READ_EX;
    int written = call == TLS_CALL_WRITE || call == TLS_CALL_WRITE_EX;
    if (!noted.connection ||
        (counted_apart && bpf_probe_read_user(&size, sizeof size, (const void *)noted.fourth) != 0))
        __sync_fetch_and_add(&slot->drops, 1);
    else if (size)
        emit_all(slot, written ? TLS_SENT : TLS_RECEIVED, noted.connection, noted.bytes, size);
    return 0;
}
