#include "engine/checkup.h"

#include "base/clock.h"
#include "harness/room.h"
#include "observe/tls.h"

enum { VERSION_TIMEOUT_MS = 10000 };

static check check_sandbox(const host *machine, sandbox_mode mode, arena *a)
{
    check result = {.name = sandbox_mode_name(mode), .detail = "starts"};
    error err;
    result.works = sandbox_choose(&mode, machine->scratch, &err);
    if (result.works)
        sandbox_limitations(&result.notes, mode, a);
    else
        result.detail = arena_string(a, span_of(err.message));
    return result;
}

/* The first line that the runtime prints of its version, inside the sandbox. */
static bool ask_version(const char **out, const launch *plan, arena *a, error *err)
{
    const language *lang = plan->target->language;
    string_list argv = {0};
    VEC_PUSH(a, &argv, plan->argv.items[0]);
    for (size_t i = 0; i < lang->version.len; i++)
        VEC_PUSH(a, &argv, lang->version.items[i]);

    room r;
    failure fail;
    if (!room_open(&r, plan, &fail))
        return error_set(err, "%s", fail.cause.message);
    bool ok = process_start(&r.process, r.box, room_command(&r, &argv, &plan->build_env, a), err);
    if (ok) {
        observation seen = {0};
        room_stop(&seen, &r, process_wait(&r.process, -1, 0, clock_ms() + VERSION_TIMEOUT_MS), a);
        *out = arena_string(a, span_cut(&(span){r.process.tail, r.process.tail_len}, '\n'));
        ok = seen.end == END_RETURNED || error_set(err, "%s", seen.error);
    }
    room_close(&r);
    return ok;
}

static check check_language(host *machine, const language *lang, bool sandboxed, arena *a)
{
    check result = {.name = lang->name};
    const char *here = target_real_path(a, ".");
    target probe_target = {.name = lang->name, .language = lang, .project = here ? here : "/"};
    probe_target.cwd = probe_target.project;
    launch plan;
    error err;
    if (!launch_plan(&plan, machine, &probe_target, VERSION_TIMEOUT_MS, &err) || plan.unavailable) {
        result.detail = arena_printf(a, "%s; %s", plan.unavailable ? plan.unavailable : err.message,
                                     lang->install);
        return result;
    }
    const char *version = "not tried, for want of a sandbox";
    result.works = !sandboxed || ask_version(&version, &plan, a, &err);
    result.detail = result.works ? arena_printf(a, "%s (%s)", version, plan.argv.items[0])
                                 : arena_printf(a, "%s does not start in the sandbox: %s",
                                                plan.argv.items[0], err.message);
    return result;
}

checkup checkup_run(const language_set *languages, arena *a)
{
    checkup all = {0};
    host machine;
    error err;
    bool sandboxed = host_open(&machine, languages, SANDBOX_AUTO, &err);
    if (machine.scratch) {
        VEC_PUSH(a, &all.sandboxes, check_sandbox(&machine, SANDBOX_NAMESPACES, a));
        VEC_PUSH(a, &all.sandboxes, check_sandbox(&machine, SANDBOX_LANDLOCK, a));
        for (size_t i = 0; i < languages->languages.len; i++)
            VEC_PUSH(a, &all.languages,
                     check_language(&machine, &languages->languages.items[i], sandboxed, a));
    } else {
        VEC_PUSH(a, &all.sandboxes,
                 (check){.name = "scratch", .detail = arena_string(a, span_of(err.message))});
    }
    host_close(&machine);
    check tracer = {.name = "tls-trace", .works = tls_check(&err), .detail = "eBPF probes attach"};
    if (!tracer.works)
        tracer.detail = arena_string(a, span_of(err.message));
    VEC_PUSH(a, &all.observers, tracer);
    return all;
}
