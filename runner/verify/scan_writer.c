/* The scanner's text is copied around the verdicts and never rebuilt, so nothing in it changes. */
#include "verify/scan.h"

#include "report/report.h"
#include "verify/json_view.h"

static const char KEY[] = "nyx-dyn";

/* The stretch of a result that gives way to its verdict, and what goes on either side of that. */
typedef struct {
    span replaced;
    const char *before, *after;
} splice;

/* Just after an object's last member, or after its brace if it has none. */
static span end_of_members(span object)
{
    span members = span_trim(span_slice(object, 0, object.len - 1));
    return (span){members.ptr + members.len, 0};
}

static splice plan_splice(span result, arena *a)
{
    span properties = view_get(result, "properties");
    span earlier = view_get(properties, KEY);
    if (earlier.len)
        return (splice){earlier, "", ""};
    if (view_type(properties) == JSON_NULL)
        return (splice){properties, arena_printf(a, "{\"%s\": ", KEY), "}"};
    span end = end_of_members(properties.len ? properties : result);
    const char *comma = end.ptr[-1] == '{' ? "" : ", ";
    if (properties.len)
        return (splice){end, arena_printf(a, "%s\"%s\": ", comma, KEY), ""};
    return (splice){end, arena_printf(a, "%s\"properties\": {\"%s\": ", comma, KEY), "}"};
}

void scan_annotate(buf *out, const scan *log, const run_result *run)
{
    SCOPED_ARENA a = {0};
    size_t done = 0;
    for (size_t i = 0; i < log->count; i++, arena_reset(&a)) {
        splice change = plan_splice(log->results[i].object, &a);
        size_t at = (size_t)(change.replaced.ptr - log->text.ptr);
        buf verdict = buf_new(&a);
        report_verdict(&verdict, &run->targets[i], run);
        buf_add(out, span_slice(log->text, done, at));
        buf_text(out, change.before);
        buf_add(out, buf_span(&verdict));
        buf_text(out, change.after);
        done = at + change.replaced.len;
    }
    buf_add(out, span_from(log->text, done));
}
