/* Secret exfiltration: a decoy leaves for a host that is not allowed, whatever the input is. */
#include "oracle/oracle.h"

/* No attack is worth trying: prove/exfiltration.c looks at every input. */
static bool watches(const marked_call *harmless, arena *a)
{
    (void)harmless;
    (void)a;
    return false;
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    (void)baseline_call;
    (void)a;
    if (attack->probe->kind != SINK_LEAK)
        return false;
    span text = probe_text(attack->probe, 0);
    *out = (evidence){text, 0, text.len, "is handled by code that sends a decoy secret away"};
    return true;
}

const oracle oracle_exfiltration = {
    .name = "secret-exfiltration",
    .cwe = 200,
    .title = "Secret exfiltration",
    .description = "The code sends a secret to a host that is not allowed to have it.",
    .severity = "7.5",
    .advice = "Send a credential only to the service that it is for, and keep the environment out "
              "of logs and reports. If the host may have it, list the host in \"allow_hosts\".",
    .blind = SINK_LEAK,
    .watches = watches,
    .judge = judge,
};
