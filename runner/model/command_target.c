#include "model/command_target.h"

#include "base/buf.h"
#include "model/secret.h"
#include "model/secret_settings.h"

bool target_from_command(target *out, const string_list *argv, const language_set *languages,
                         arena *a, error *err)
{
    const char *here = target_real_path(a, ".");
    if (!here)
        return error_errno(err, "cannot find the current folder");
    buf name = buf_new(a);
    for (size_t i = 0; i < argv->len; i++)
        buf_printf(&name, "%s%s", i ? " " : "", argv->items[i]);
    *out = (target){
        .name = buf_string(&name),
        .kind = TARGET_COMMAND,
        .language = language_of_command(languages, argv->items[0]),
        .project = here,
        .cwd = here,
        .argv = *argv,
    };
    secret_add_words(argv);
    out->name = secret_redact_name(out, span_of(out->name), a).ptr;
    return true;
}
