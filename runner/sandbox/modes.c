/* Which sandbox starts on this machine, and what it cannot promise there. */
#include "sandbox/sandbox.h"

#include "sandbox/identity.h"
#include "sandbox/landlock.h"

#include <linux/capability.h>
#include <string.h>
#include <unistd.h>

const char *sandbox_mode_name(sandbox_mode mode)
{
    static const char *const names[] = {[SANDBOX_AUTO] = "auto",
                                        [SANDBOX_NAMESPACES] = "namespaces",
                                        [SANDBOX_LANDLOCK] = "landlock",
                                        [SANDBOX_NONE] = "none"};
    return names[mode];
}

static bool starts(sandbox_mode mode, const scratch *s, error *err)
{
    sandbox *box;
    if (sandbox_open(&box, &(sandbox_spec){.mode = mode, .scratch = s}, err)) {
        sandbox_close(box);
        return true;
    }
    bool blocked = mode == SANDBOX_NAMESPACES && !strstr(err->message, "not on PATH");
    return error_set(err, "the %s sandbox cannot start: %s%s", sandbox_mode_name(mode),
                     err->message,
                     blocked ? " (it needs user namespaces, which a container's seccomp profile, "
                               "AppArmor or a sysctl may forbid)"
                             : "");
}

bool sandbox_choose(sandbox_mode *mode, const scratch *s, error *err)
{
    if (*mode != SANDBOX_AUTO)
        return *mode == SANDBOX_NONE || starts(*mode, s, err);
    error first;
    if (starts(SANDBOX_NAMESPACES, s, &first))
        *mode = SANDBOX_NAMESPACES;
    else if (starts(SANDBOX_LANDLOCK, s, err))
        *mode = SANDBOX_LANDLOCK;
    else
        return error_set(err, "%s; %s", first.message, err->message);
    return true;
}

void sandbox_limitations(string_list *out, sandbox_mode mode, arena *a)
{
    bool landlock = mode == SANDBOX_LANDLOCK;
    bool root = getuid() == 0;
    bool spare = identity_can_change() && (landlock || identity_is_root_with(CAP_SYS_ADMIN));
    const struct {
        bool applies;
        const char *sentence;
    } rows[] = {
        {mode == SANDBOX_NONE,
         "There is no sandbox: the target can reach every file, socket and process that you can."},
        {landlock, "The landlock sandbox does not hide the names of host files, or the command "
                   "lines of host processes."},
        {landlock, "The landlock sandbox measures disk use at intervals, so a target can pass the "
                   "limit briefly before it is ended."},
        {landlock && !root, "In the landlock sandbox the process limit is shared with your other "
                            "processes, and so with other targets."},
        {landlock && landlock_abi() < LANDLOCK_ABI_REFER,
         "This kernel's Landlock refuses to move a file from one folder to another."},
        {mode != SANDBOX_NONE && root && !spare,
         "Root cannot take another user id here, so processes are only counted at intervals and a "
         "target can pass the limit briefly before it is ended."},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].applies)
            string_list_add(a, out, rows[i].sentence);
}
