/* Secret exfiltration: a decoy leaves for a host that is not allowed, whatever the input is. */
#include "oracle/oracle.h"

/* No attack is worth trying: engine/exfiltration.c looks at every input. */
static bool watches(const sighting *harmless, arena *a)
{
    (void)harmless;
    (void)a;
    return false;
}

static bool judge(evidence *out, const sighting *attack, const sighting *twin, arena *a)
{
    (void)twin;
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
    .advice = "Send a credential only to the service that it is for, and keep the environment out "
              "of logs and reports. If the host may have it, list the host in \"allow_hosts\".",
    .blind = SINK_LEAK,
    .watches = watches,
    .judge = judge,
};
