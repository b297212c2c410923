#include "run/checkup.h"

#include "base/suggest.h"
#include "exec/selftest.h"
#include "observe/tls/tls.h"

#include <string.h>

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

static bool ask_version(const char **out, const launch *plan, arena *a, error *err)
{
    target_sandbox r;
    failure fail;
    if (!target_sandbox_open(&r, plan, &fail))
        return error_set(err, "%s", fail.cause.message);
    bool ok = selftest_ask_version(out, &r, a, err);
    target_sandbox_close(&r);
    return ok;
}

static void check_shim(check *result, const launch *plan, const char *version, arena *a)
{
    const language *lang = plan->target->language;
    for (selftest_part part = 0; part < SELFTEST_PARTS; part++) {
        dead_list dead = selftest_run(plan, part, a);
        string_list names = {0}; /* of those that share a cause */
        for (size_t i = 0; i < dead.len; i++) {
            const char *cause = dead.items[i].cause;
            VEC_PUSH(a, &names, dead.items[i].name);
            if (i + 1 < dead.len && strcmp(dead.items[i + 1].cause, cause) == 0)
                continue;
            VEC_PUSH(a, &result->notes,
                     arena_printf(a, "Not working: %s (%s).", suggest_all(a, &names), cause));
            names.len = 0;
        }
    }
    result->faulty = result->notes.len > 0;
    if (!language_is_tested(lang, span_of(version)))
        VEC_PUSH(a, &result->notes,
                 arena_printf(a, "Each run first repeats this self-test. Tested versions: %s.",
                              suggest_all(a, &lang->tested)));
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
    if (sandboxed && result.works)
        check_shim(&result, &plan, version, a);
    return result;
}

checkup checkup_run(const language_set *languages, const string_list *only, arena *a)
{
    checkup all = {0};
    host machine;
    error err;
    bool sandboxed = host_open(&machine, languages, SANDBOX_AUTO, &err);
    if (machine.scratch) {
        VEC_PUSH(a, &all.sandboxes, check_sandbox(&machine, SANDBOX_NAMESPACES, a));
        VEC_PUSH(a, &all.sandboxes, check_sandbox(&machine, SANDBOX_LANDLOCK, a));
        for (size_t i = 0; i < languages->languages.len; i++)
            if (only->len == 0 || string_list_has(only, languages->names.items[i]))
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
